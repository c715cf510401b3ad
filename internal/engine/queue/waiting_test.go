package queue

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/store"
)

func TestWorkIsOfferedToOverduePollsAndThenTheNewest(t *testing.T) {
	for _, c := range []struct {
		overdue string
		tasks   int
		want    string
	}{
		{"", 0, "d"},
		{"", 1, "dc"},
		{"ab", 2, "abd"},
		{"b", 9, "bdca"},
	} {
		qs := newQueues(false)
		for worker := range strings.SplitSeq("abcd", "") {
			p := newPoll(1, recheckMillis, store.Claim{Queue: "pack", WorkerID: worker})
			qs.waiting.add(p, false, 0)
			p.leaving = strings.Contains(c.overdue, worker)
		}
		qs.waiting.byName["pack"].expected = c.tasks
		b, _ := qs.Gather(nil, false, 0)
		var got strings.Builder
		for _, claim := range b.Claims() {
			got.WriteString(claim.WorkerID)
		}
		if got.String() != c.want {
			t.Errorf("with %d tasks and polls %q overdue, the order is %q, want %q", c.tasks, c.overdue, got.String(), c.want)
		}
	}
}

func TestAPollLeavesOnlyOnceItsQueueIsKnownToBeEmpty(t *testing.T) {
	for _, c := range []struct{ shared, deaf, abandoned, looksAtOnce, looksToLeave bool }{
		{},
		{shared: true, looksToLeave: true},
		{shared: true, abandoned: true},
		{shared: true, deaf: true, looksAtOnce: true},
	} {
		qs := newQueues(c.shared)
		looks := func() bool {
			b, _ := qs.Gather(nil, false, 0)
			qs.Answer(b, make([]store.Claimed, len(b.Claims())), nil, false, 0)
			return !b.Empty()
		}
		arrive := func() *waitingPoll {
			p := newPoll(1, recheckMillis, store.Claim{Queue: "pack"})
			qs.waiting.add(p, c.deaf, 0)
			return p
		}
		if arrive(); !looks() {
			t.Fatalf("%+v: the first poll of a queue did not look", c)
		}
		second := arrive()
		atOnce := looks()
		qs.waiting.leave(second, c.abandoned, 0)
		waits := !second.answered
		if toLeave := looks(); atOnce != c.looksAtOnce || toLeave != c.looksToLeave || waits != toLeave || !second.answered {
			t.Errorf("%+v: looked at once: %t, to leave: %t; waited: %t, answered: %t", c, atOnce, toLeave, waits, second.answered)
		}
	}
}

func TestAPollThatComesDuringADrainLeavesAfterOneLook(t *testing.T) {
	qs := newQueues(false)
	qs.ReleasePolls()
	p := newPoll(1, recheckMillis, store.Claim{Queue: "pack"})
	qs.waiting.add(p, false, 0)
	b, _ := qs.Gather(nil, false, 0)
	qs.Answer(b, make([]store.Claimed, 1), nil, false, 0)
	if !p.answered {
		t.Error("the poll is still waiting")
	}
}

func newQueues(shared bool) *Queues {
	return &Queues{waiting: waitingPolls{shared: shared, wake: func() {}, byName: map[string]*queue{}}}
}
