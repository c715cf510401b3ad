package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// pollFlushMillis is how often the latest polls of one kind are stored. The first is stored at once.
const pollFlushMillis = 2000

type pollKey struct{ taskType, domain string }

// pollLog remembers who asked for what last. The committer's lock guards it.
type pollLog struct {
	polls map[pollKey]*seenPoll
	// dirty lists the polls that are newer than the store's; flushAt is when they are next stored.
	dirty   []*seenPoll
	flushAt int64
}

type seenPoll struct {
	store.Poll
	dirty bool
}

func (c *committer) notePoll(poll store.Poll) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := pollKey{poll.TaskType, poll.Domain}
	seen := c.polls[key]
	if seen == nil {
		seen = new(seenPoll)
		c.polls[key] = seen
	}
	if seen.Time < poll.Time-pollFlushMillis {
		c.flushAt = poll.Time
		c.wake.fire()
	} else if c.flushAt == 0 {
		c.flushAt = poll.Time + pollFlushMillis
		c.wake.fire()
	}
	seen.Poll = poll
	if !seen.dirty {
		seen.dirty, c.dirty = true, append(c.dirty, seen)
	}
}

func (l *pollLog) unflushed(now int64) (polls []store.Poll, next int64) {
	if l.flushAt == 0 || now < l.flushAt {
		return nil, l.flushAt
	}
	for _, seen := range l.dirty {
		seen.dirty, polls = false, append(polls, seen.Poll)
	}
	l.dirty, l.flushAt = nil, 0
	return polls, 0
}

// forgetPolls leaves old polls to the store.
func (c *committer) forgetPolls(before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.polls, func(_ pollKey, seen *seenPoll) bool { return !seen.dirty && seen.Time < before })
}

func (e *Engine) polledSince(ctx context.Context, key pollKey, since int64) (bool, error) {
	c := &e.committer
	c.mu.Lock()
	seen := c.polls[key] != nil && c.polls[key].Time >= since
	c.mu.Unlock()
	if seen {
		return true, nil
	}
	stored, err := e.Store.Polls(ctx, key.taskType)
	return slices.ContainsFunc(stored, func(poll store.Poll) bool { return poll.Domain == key.domain && poll.Time >= since }), err
}

// PollData implements service.Queues.
func (e *Engine) PollData(ctx context.Context, taskType string) ([]model.PollData, error) {
	polls, err := e.Store.Polls(ctx, taskType)
	if err != nil {
		return nil, err
	}
	c := &e.committer
	c.mu.Lock()
	for key, seen := range c.polls {
		if taskType == "" || key.taskType == taskType {
			polls = append(polls, seen.Poll)
		}
	}
	c.mu.Unlock()
	slices.SortStableFunc(polls, func(a, b store.Poll) int {
		return cmp.Or(cmp.Compare(a.TaskType, b.TaskType), cmp.Compare(a.Domain, b.Domain), cmp.Compare(b.Time, a.Time))
	})
	data := []model.PollData{}
	for _, poll := range slices.CompactFunc(polls, func(a, b store.Poll) bool { return a.TaskType == b.TaskType && a.Domain == b.Domain }) {
		data = append(data, model.PollData{QueueName: poll.TaskType, Domain: poll.Domain, WorkerID: poll.WorkerID, LastPollTime: poll.Time})
	}
	return data, nil
}
