package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/model"
)

// Await waits until a run has ended, through any outage, and decodes its output into output unless that is nil.
// A run that did not complete is a [*RunError]. If ctx ends first, the run goes on.
// The server answers as the run ends, and the calls that wait at once share a few requests.
func (c *Client) Await(ctx context.Context, id string, output any) error {
	if id == "" || !utf8.ValidString(id) {
		return invalid("the id of the run to await is empty, or is not UTF-8")
	}
	end, err := c.awaits.await(ctx, id)
	if errors.Is(err, errAlone) {
		var ends []model.RunEnd
		if ends, err = c.awaitAny(ctx, []string{id}); err == nil {
			end = ends[0]
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("await run %s: %w", id, err)
	case end.Error != nil:
		return fmt.Errorf("await run %s: %w", id, errorOf(end.Error))
	case end.Status != model.WorkflowCompleted:
		return &RunError{WorkflowID: id, Status: end.Status, Reason: end.ReasonForIncompletion}
	case output == nil:
		return nil
	}
	if err := json.Unmarshal(end.Output, output); err != nil {
		return fmt.Errorf("read the output of run %s: %w", id, err)
	}
	return nil
}

// awaitAny returns once at least one of some runs has ended, through any outage.
func (c *Client) awaitAny(ctx context.Context, ids []string) ([]model.RunEnd, error) {
	request := model.AwaitRequest{WorkflowIDs: ids, WaitMillis: int(maxPollWait.Milliseconds())}
	for failures := 0; ; failures++ {
		began := time.Now()
		ends, err := post[[]model.RunEnd](ctx, c, &request, "workflow", "bulk", "await")
		if err != nil && !errors.Is(err, ErrUnavailable) {
			return nil, err
		}
		ends = slices.DeleteFunc(ends, func(end model.RunEnd) bool { return end.Error != nil && errors.Is(errorOf(end.Error), ErrUnavailable) })
		switch {
		case len(ends) > 0:
			return ends, nil
		case time.Since(began) > maxPollWait/2:
			failures = -1
		case !backoff.Sleep(ctx, retries.Jittered(failures)): // the server is away, or is stopping
			return nil, ctx.Err()
		}
	}
}

// Watch waits for up to 5 seconds until one of some runs has changed, and returns the new cursors of those that have.
// It takes each run's last cursor by its id, or at first "". Read a run after getting its cursor, and no change is missed.
func (c *Client) Watch(ctx context.Context, cursors map[string]string) (map[string]string, error) {
	request := model.WatchRequest{Cursors: cursors, WaitMillis: int(maxPollWait.Milliseconds())}
	return fetch[map[string]string](ctx, c, call{method: http.MethodPost, path: path("workflow", "bulk", "watch"), body: request})
}
