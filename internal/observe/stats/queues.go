package stats

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/model"
)

type queueKey struct{ taskType, domain string }

// Queues describes the queues that hold tasks, are paused or were polled since the given time, by type and domain.
// The server's own go by their task type, and those of EVENT tasks have their broker as the domain.
func (r Reader) Queues(ctx context.Context, polledSince int64) ([]model.QueueStats, error) {
	backlogs, err := r.Store.Backlogs(ctx)
	if err != nil {
		return nil, err
	}
	polls, err := r.Store.Polls(ctx, "")
	if err != nil {
		return nil, err
	}
	paused, err := r.Engine.Queues.PausedQueues(ctx)
	if err != nil {
		return nil, err
	}
	now, found := r.Store.Now(), map[queueKey]model.QueueStats{}
	for _, backlog := range backlogs {
		var key queueKey
		key.taskType, key.domain = decider.SplitQueue(backlog.Queue)
		queue := found[key] // a worker's task may be named like one of the server's own
		queue.Waiting, queue.Ready, queue.Held = queue.Waiting+backlog.Waiting, queue.Ready+backlog.Ready, queue.Held+backlog.Claimed
		if backlog.Ready > 0 {
			queue.OldestMillis = max(now-backlog.Since, queue.OldestMillis)
		}
		found[key] = queue
	}
	for _, poll := range polls {
		key := queueKey{poll.TaskType, poll.Domain}
		if queue, busy := found[key]; busy || poll.Time >= polledSince {
			queue.LastPoll = poll.Time
			found[key] = queue
		}
	}
	var queues []model.QueueStats
	listed := map[string]bool{}
	for key, queue := range found {
		queue.TaskType, queue.Domain, listed[key.taskType] = key.taskType, key.domain, true
		_, queue.Paused = slices.BinarySearch(paused, key.taskType)
		queue.State = stateOf(queue, now)
		queues = append(queues, queue)
	}
	for _, taskType := range paused {
		if !listed[taskType] {
			queues = append(queues, model.QueueStats{TaskType: taskType, Paused: true, State: model.QueuePaused})
		}
	}
	slices.SortFunc(queues, func(a, b model.QueueStats) int {
		return cmp.Or(cmp.Compare(a.TaskType, b.TaskType), cmp.Compare(a.Domain, b.Domain))
	})
	return queues, nil
}

// silenceMillis is as long as explain waits before it says NO_POLLER.
const silenceMillis = 10_000

// stateOf allows for workers that hold tasks and are too busy to poll.
func stateOf(queue model.QueueStats, now int64) model.QueueState {
	unpolled := queue.LastPoll == 0 || min(now-queue.LastPoll, queue.OldestMillis) > silenceMillis
	switch {
	case queue.Paused:
		return model.QueuePaused
	case queue.Ready > 0 && queue.Held == 0 && unpolled:
		return model.QueueNoWorker
	case queue.Waiting+queue.Held > 0:
		return model.QueueActive
	}
	return model.QueueIdle
}
