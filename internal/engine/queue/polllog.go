package queue

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// pollFlushMillis is how often the latest polls of one kind are stored. The first is stored at once.
const pollFlushMillis = 2000

type pollKey struct{ taskType, domain string }

// pollLog remembers who asked for what last.
type pollLog struct {
	mu    sync.Mutex
	polls map[pollKey]*seenPoll
	// dirty lists the polls that are newer than the store's; flushAt is when they are next stored.
	dirty   []*seenPoll
	flushAt int64
}

type seenPoll struct {
	store.Poll
	dirty bool
}

// note calls wake if the next flush has come nearer.
func (l *pollLog) note(poll store.Poll, wake func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := pollKey{poll.TaskType, poll.Domain}
	seen := l.polls[key]
	if seen == nil {
		seen = new(seenPoll)
		l.polls[key] = seen
	}
	if seen.Time < poll.Time-pollFlushMillis {
		l.flushAt = poll.Time
		wake()
	} else if l.flushAt == 0 {
		l.flushAt = poll.Time + pollFlushMillis
		wake()
	}
	seen.Poll = poll
	if !seen.dirty {
		seen.dirty, l.dirty = true, append(l.dirty, seen)
	}
}

func (l *pollLog) unflushed(now int64) (polls []store.Poll, next int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flushAt == 0 || now < l.flushAt {
		return nil, l.flushAt
	}
	for _, seen := range l.dirty {
		seen.dirty, polls = false, append(polls, seen.Poll)
	}
	l.dirty, l.flushAt = nil, 0
	return polls, 0
}

// ForgetPolls leaves old polls to the store.
func (qs *Queues) ForgetPolls(before int64) {
	l := &qs.log
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.polls, func(_ pollKey, seen *seenPoll) bool { return !seen.dirty && seen.Time < before })
}

// PolledSince reports whether a worker has asked any node for a type of task in a domain.
func (qs *Queues) PolledSince(ctx context.Context, taskType, domain string, since int64) (bool, error) {
	key := pollKey{taskType, domain}
	l := &qs.log
	l.mu.Lock()
	seen := l.polls[key] != nil && l.polls[key].Time >= since
	l.mu.Unlock()
	if seen {
		return true, nil
	}
	stored, err := qs.store.Polls(ctx, key.taskType)
	return slices.ContainsFunc(stored, func(poll store.Poll) bool { return poll.Domain == key.domain && poll.Time >= since }), err
}

// PollData lists the last polls of one task type, or of all if it is empty.
func (qs *Queues) PollData(ctx context.Context, taskType string) ([]model.PollData, error) {
	polls, err := qs.store.Polls(ctx, taskType)
	if err != nil {
		return nil, err
	}
	l := &qs.log
	l.mu.Lock()
	for key, seen := range l.polls {
		if taskType == "" || key.taskType == taskType {
			polls = append(polls, seen.Poll)
		}
	}
	l.mu.Unlock()
	slices.SortStableFunc(polls, func(a, b store.Poll) int {
		return cmp.Or(cmp.Compare(a.TaskType, b.TaskType), cmp.Compare(a.Domain, b.Domain), cmp.Compare(b.Time, a.Time))
	})
	data := []model.PollData{}
	for _, poll := range slices.CompactFunc(polls, func(a, b store.Poll) bool { return a.TaskType == b.TaskType && a.Domain == b.Domain }) {
		data = append(data, model.PollData{QueueName: poll.TaskType, Domain: poll.Domain, WorkerID: poll.WorkerID, LastPollTime: poll.Time})
	}
	return data, nil
}
