package decider

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// waitForWebhook notes on its attempt what a delivery must match. Whoever has such a delivery ends it, with EndWebhookWait.
type waitForWebhook struct{ ordinary }

// act is called when the task starts, and when its timeoutSeconds have passed.
func (waitForWebhook) act(d *Decision, t *state.Task, _ *plan.Node) {
	if t.Webhook == nil {
		matches, err := kind.MatchesOf(d.Open(t.Input))
		if err != nil {
			d.fail(t, model.TaskFailed, err.Error())
			return
		}
		t.Webhook = &state.WebhookWait{
			Paths: matches.Paths, Key: state.MatchKey(d.run.Name, matches.Paths, matches.Values),
			From: d.run.StartTime, Since: d.Now, Deadline: after(d.Now, matches.TimeoutSeconds),
		}
	}
	d.waitUntil(t, t.Webhook.Deadline, "No delivery has matched within the timeoutSeconds")
}

// ErrDeliveryTaken refuses a delivery that another attempt of the run has taken first.
var ErrDeliveryTaken = errors.New("the run has already taken that delivery")

// EndWebhookWait completes a waiting WAIT_FOR_WEBHOOK attempt with a delivery, or else fails it for a Refusal.
// It is a conflict if the attempt no longer waits, or has been reset since.
type EndWebhookWait struct {
	N, Resets int
	Refusal   string

	DeliveryID string
	Received   int64
	Payload    []byte
	// Masked are the keys that the sender hides in the Payload.
	Masked []string
	// Cursor, unless 0, is the run's new one among the state.CursorItems.
	Cursor int64
}

func (e EndWebhookWait) apply(d *Decision) error {
	t := d.attempts.find(e.N)
	if !t.AwaitsWebhook() || t.Resets != e.Resets || d.ended() {
		return fault.Conflict("the task no longer waits")
	}
	if e.Refusal != "" {
		d.fail(d.attempts.edit(t), model.TaskFailed, e.Refusal)
		return nil
	}
	var taken *state.RunItem
	if found := d.items.find(state.RunItemSelect{Kind: state.TakenItems, IDs: []string{e.DeliveryID}}); len(found) > 0 {
		taken = &found[0]
	}
	if !t.Webhook.MayTake(t.N, e.Received, taken) {
		return ErrDeliveryTaken
	}
	t = d.attempts.edit(t)
	// It counts as taken even if it fails the task, so that a retry goes on to the next.
	if taken == nil {
		d.items.put(state.RunItem{Kind: state.TakenItems, ID: e.DeliveryID, Order: int64(d.run.LastTask)})
	}
	if e.Cursor != 0 {
		d.items.put(state.RunItem{Kind: state.CursorItems, ID: t.Webhook.Key, Order: e.Cursor})
	}
	d.maskArrived(e.Payload, e.Masked)
	d.budget.stepBytes = 0
	if flaw := d.atomically(t, func() { d.succeed(t, jsonv.NewDoc(e.Payload)) }); flaw != "" {
		d.fail(t, model.TaskFailed, flaw)
	}
	return nil
}
