package queue

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Claim waits for tasks on one of the server's own queues.
func (qs *Queues) Claim(ctx context.Context, claim store.Claim, timeout time.Duration) ([]*state.Task, error) {
	return qs.claim(ctx, claim, timeout, ownRecheckMillis)
}

// claim waits for tasks. It looks at least once, however short the timeout.
func (qs *Queues) claim(ctx context.Context, claim store.Claim, timeout time.Duration, recheck int64) ([]*state.Task, error) {
	if qs.intake.Err() != nil {
		return nil, nil //nolint:nilerr // a draining node has no work to give
	}
	p := &waitingPoll{done: make(chan struct{}, 1), claim: claim, recheck: recheck}
	qs.waiting.add(p, qs.waiting.shared && !qs.store.Hears())
	if timeout <= 0 || !qs.clock.Wait(ctx, p.done, timeout) {
		if !qs.waiting.leave(p, ctx.Err() != nil) {
			return nil, nil
		}
		qs.clock.Wait(context.Background(), p.done, 0)
	}
	if sound := qs.withoutDamaged(p.tasks); len(sound) > 0 || len(p.tasks) == 0 {
		return sound, p.err
	}
	return qs.claim(ctx, claim, timeout, recheck)
}

// withoutDamaged parks the claimed attempts that could not be read, and returns the rest.
func (qs *Queues) withoutDamaged(claimed []*state.Task) []*state.Task {
	return slices.DeleteFunc(slices.Clone(claimed), func(t *state.Task) bool {
		if t.Damaged() {
			qs.host.Park(t, errors.New(t.Reason))
		}
		return t.Damaged()
	})
}

// Release returns claimed tasks that no worker has seen to their queues.
func (qs *Queues) Release(tasks ...*state.Task) {
	for _, t := range tasks {
		qs.host.Release(&decider.Release{Claim: t}, func(error) {})
	}
}
