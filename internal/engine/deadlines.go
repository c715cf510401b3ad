package engine

import (
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	// maxDeadlines bounds the deadlines that wait in mailboxes, so that they take a bounded share of each batch.
	maxDeadlines = 8 * duePage
	// maxDeadlinesPerRun keeps a slow run's deadlines from holding up those of other runs, and its own clients' calls.
	maxDeadlinesPerRun = maxJobsPerChange
)

// deadlines counts the deadlines in mailboxes, and keeps those that a run has no room for.
type deadlines struct {
	mu     sync.Mutex
	posted int
	byRun  map[state.Key]*runDeadlines
}

type runDeadlines struct {
	posted  int
	backlog []int
	// waiting holds the backlog's attempts, since the store offers a deadline again whenever its lease ends.
	waiting map[int]bool
}

func (c *deadlines) full() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.posted >= maxDeadlines
}

// admit reports whether a deadline may go to its mailbox now. Otherwise done returns it later.
func (c *deadlines) admit(address state.TaskAddress) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byRun == nil {
		c.byRun = map[state.Key]*runDeadlines{}
	}
	run := c.byRun[address.Run]
	if run == nil {
		run = &runDeadlines{waiting: map[int]bool{}}
		c.byRun[address.Run] = run
	}
	// The run's own deadline may end it, so that one does not queue behind the rest.
	if run.posted < maxDeadlinesPerRun || address.N == 0 {
		run.posted++
		c.posted++
		return true
	}
	if !run.waiting[address.N] {
		run.waiting[address.N], run.backlog = true, append(run.backlog, address.N)
	}
	return false
}

// done returns the attempt whose deadline is to follow one that has been checked, if any.
func (c *deadlines) done(key state.Key) (next int, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	run := c.byRun[key]
	if len(run.backlog) > 0 && run.posted <= maxDeadlinesPerRun {
		next, run.backlog = run.backlog[0], run.backlog[1:]
		delete(run.waiting, next)
		return next, true
	}
	c.posted--
	run.posted--
	if run.posted == 0 {
		delete(c.byRun, key)
	}
	return 0, false
}

func (t *timer) check(address state.TaskAddress) {
	if t.deadlines.admit(address) {
		t.postCheck(address.Run, address.N)
	}
}

func (t *timer) postCheck(key state.Key, n int) {
	t.mailboxes.postInternal(key, &job{command: decider.Check{N: n}, task: n, afresh: true}, nil, func(err error) {
		if !errors.Is(err, fault.ErrNotFound) {
			t.logFailureAt("a deadline", state.TaskAddress{Run: key, N: n}, err)
		}
		if next, found := t.deadlines.done(key); found {
			t.postCheck(key, next)
		}
	})
}
