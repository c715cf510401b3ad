package explain

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// pollerMillis is how long a poll counts as a sign that a queue has workers.
const pollerMillis = 10_000

// queues explains tasks that wait to be handed out. It asks the store once about each task type and limit.
type queues struct {
	ctx context.Context
	Explainer
	now int64

	pause func(taskType string) (*state.Entry, error)
	polls func(taskType string) ([]model.PollData, error)
	use   func(limit state.Limit) (store.LimitUse, error)
	// drained takes a task type and a domain.
	drained func(queue [2]string) ([]string, error)
}

func newQueues(ctx context.Context, x Explainer) *queues {
	now := x.Store.Now()
	return &queues{
		ctx: ctx, Explainer: x, now: now,
		pause: remembering(func(taskType string) (*state.Entry, error) { return x.Store.Entry(ctx, state.PauseOf(taskType)) }),
		polls: remembering(func(taskType string) ([]model.PollData, error) { return x.Engine.Queues.PollData(ctx, taskType) }),
		use:   remembering(func(limit state.Limit) (store.LimitUse, error) { return x.Store.LimitUse(ctx, limit, now) }),
		drained: remembering(func(queue [2]string) ([]string, error) {
			if x.OnlyDrained == nil {
				return nil, nil
			}
			return x.OnlyDrained(ctx, queue[0], queue[1])
		}),
	}
}

func remembering[K comparable, V any](read func(K) (V, error)) func(K) (V, error) {
	known := map[K]V{}
	return func(key K) (value V, err error) {
		value, found := known[key]
		if !found {
			value, err = read(key)
			known[key] = value
		}
		return value, err
	}
}

func (q *queues) waitInQueue(t *state.Task, queue string, limit state.Limit) (wait, error) {
	pause, err := q.pause(t.Type)
	switch {
	case err != nil:
		return wait{}, err
	case len(pause.Body) > 0:
		return because(model.CauseQueuePaused, "the queue of %s was paused %s ago", t.Type, span(q.now-pause.Time)), nil
	case t.Delayed:
		return q.backoff(t), nil
	}
	use, err := q.use(limit)
	waited := span(q.now - max(t.ScheduledTime, t.ReadyAt))
	switch {
	case err != nil:
		return wait{}, err
	case limit.Concurrent > 0 && use.Claimed >= limit.Concurrent:
		return because(model.CauseLimit, "the concurrentExecLimit of %s is %d, and workers hold %d", limit.Name, limit.Concurrent, use.Claimed), nil
	case limit.PerWindow > 0 && use.HandedOut >= limit.PerWindow:
		return because(model.CauseLimit, "the rate limit of %s is %d in %s, and is used up",
			limit.Name, limit.PerWindow, span(limit.WindowMillis)).ending(use.OldestHandout + limit.WindowMillis), nil
	case strings.HasPrefix(queue, kind.OwnQueue):
		return because(model.CauseQueued, "it has waited %s for the server to make its call", waited), nil
	}
	if drained, err := q.drained([2]string{t.Type, t.Domain}); err != nil || len(drained) > 0 {
		return because(model.CauseDrained, "every worker that polls for %s is drained: %.300s", subject(t), strings.Join(drained, ", ")), err
	}
	polls, err := q.polls(t.Type)
	last := slice.Find(polls, func(poll model.PollData) bool { return poll.Domain == t.Domain })
	switch {
	case last.LastPollTime == 0:
		return because(model.CauseNoPoller, "no worker has ever polled for %s", subject(t)), err
	case q.now-last.LastPollTime > pollerMillis:
		return because(model.CauseNoPoller, "no worker has polled for %s for %s; the last was %q", subject(t), span(q.now-last.LastPollTime), last.WorkerID), nil
	}
	return because(model.CauseQueued, "it has waited %s for its turn; the worker %q polled for %s %s ago",
		waited, last.WorkerID, subject(t), span(q.now-last.LastPollTime)), nil
}

func subject(t *state.Task) string {
	if t.Domain == "" {
		return t.Type
	}
	return t.Type + " in the domain " + t.Domain
}
