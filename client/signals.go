package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/model"
)

// Pull is a step that waits for a signal with a name, or for any if that is empty. Its output is a [model.PulledMessages].
// [Step.With] sets batchSize, timeoutSeconds and blocking.
func Pull(ref, name string) Step { return System(model.TypePull, ref).With("name", name) }

// Signal sends one signal to a run. The payload is nil, or encodes as a JSON object.
// It fails with [ErrNotFound], [ErrConflict] (the run has ended), [ErrTooMany] or [ErrInvalid] unless the run has taken it.
func (c *Client) Signal(ctx context.Context, workflowID, name string, payload any) error {
	encoded, err := object(payload)
	if err != nil {
		return invalid("the payload of %s: %w", name, err)
	}
	answers, err := c.SendSignals(ctx, model.Signal{RunTarget: model.RunTarget{WorkflowID: workflowID}, Name: name, Payload: encoded})
	if err != nil {
		return err
	}
	refusals := map[model.SignalVerdict]error{
		model.SignalNotFound: ErrNotFound, model.SignalEnded: ErrConflict, model.SignalFull: ErrTooMany, model.SignalInvalid: ErrInvalid,
	}
	if refusal := refusals[answers[0].Verdict]; refusal != nil {
		return fmt.Errorf("signal %s to run %s: %w: %s %s", name, workflowID, refusal, answers[0].Verdict, answers[0].Reason)
	}
	return nil
}

// SendSignals sends up to [model.MaxSignals] signals, and returns the verdict on each. A signal without an id is given a
// random one, so that it arrives once however often it is sent: after an outage, DUPLICATE may stand for ACCEPTED.
func (c *Client) SendSignals(ctx context.Context, signals ...model.Signal) ([]model.SignalAnswer, error) {
	signals = slices.Clone(signals)
	for i := range signals {
		if signals[i].ID == "" {
			signals[i].ID = timeOrderedID()
		}
	}
	answers, err := fetch[[]model.SignalAnswer](ctx, c, call{method: http.MethodPost, path: path("signals"), body: signals})
	if err == nil && len(answers) != len(signals) {
		return nil, fmt.Errorf("the server answered %d signals with %d verdicts", len(signals), len(answers))
	}
	return answers, err
}

// timeOrderedID is cheaper for the server to store than a wholly random one, which would touch another page each time.
func timeOrderedID() string {
	return strconv.FormatInt(time.Now().UnixMilli(), 36) + "-" + rand.Text()[:16]
}
