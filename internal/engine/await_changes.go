package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// goneCursor is the cursor of a run that does not exist.
const goneCursor = "none"

// AwaitChanges waits until at least one of some runs has another cursor than the caller has seen, and returns the new ones by id.
// It returns none once the timeout has passed, or the node drains. A cursor changes with each step of its run, and with a claim.
func (e *Engine) AwaitChanges(ctx context.Context, ids []string, seen map[string]string, timeout time.Duration) (map[string]string, error) {
	keys, err := e.keysOf(ctx, ids)
	if err != nil {
		return nil, err
	}
	call := &follower{wake: newSignal(), changes: true}
	_, stop := e.followers.follow(call, keys)
	defer stop()
	topics := make([]string, len(keys))
	for i, key := range keys {
		topics[i] = interest{key, true}.topic()
	}
	for began := e.now(); ; {
		changed, err := e.newCursors(ctx, ids, keys, seen)
		now, deadline := e.now(), began+timeout.Milliseconds()
		if len(changed) > 0 || err != nil || now >= deadline || e.intake.Err() != nil {
			return changed, err
		}
		if e.shared {
			e.store.Announce(topics)
		}
		e.runtime.Wait(ctx, call.wake, e.until(min(e.followers.nextLook(began, now), deadline)))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

func (e *Engine) newCursors(ctx context.Context, ids []string, keys []state.Key, seen map[string]string) (map[string]string, error) {
	headers, err := e.Runs.headers(ctx, keys)
	if err != nil {
		return nil, err
	}
	changed := map[string]string{}
	for i, id := range ids {
		cursor := goneCursor
		if run := headers[keys[i]]; run != nil && run.ID == id && run.Removal == state.Present {
			if cursor, err = e.cursorOf(ctx, run); err != nil {
				return nil, err
			}
		}
		if cursor != seen[id] {
			changed[id] = cursor
		}
	}
	return changed, nil
}

// cursorOf adds to the revision what shows a claim, which leaves that alone: how many of the first open attempts are in progress.
func (e *Engine) cursorOf(ctx context.Context, run *state.Run) (string, error) {
	claims := 0
	if !run.Status.Terminal() {
		open, err := e.store.Tasks(ctx, run.Key, state.Select{Open: true, Limit: maxWholeRun})
		if err != nil {
			return "", err
		}
		for _, t := range open {
			if t.Status == model.TaskInProgress {
				claims++
			}
		}
	}
	return fmt.Sprintf("%d.%d", run.Revision, claims), nil
}
