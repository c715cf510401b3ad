package engine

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
		q := &queue{promising: true, width: c.tasks}
		for worker := range strings.SplitSeq("abcd", "") {
			q.polls = append(q.polls, &parkedPoll{claim: store.Claim{WorkerID: worker, Count: 1}, leaving: strings.Contains(c.overdue, worker)})
		}
		offers, _ := (&queues{active: []*queue{q}}).offers(0)
		var got strings.Builder
		for _, p := range offers[0].polls {
			got.WriteString(p.claim.WorkerID)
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
		committer := newCommitter()
		looks := func() bool {
			r, _ := committer.gather(0)
			for _, o := range r.offers {
				committer.settle(r, make([]store.Claimed, len(o.polls)), 0, c.shared)
			}
			return !r.empty()
		}
		park := func() *parkedPoll {
			p := &parkedPoll{pending: pending{done: newSignal()}, claim: store.Claim{Queue: "pack", Count: 1}, recheck: recheckMillis}
			committer.park(p, c.deaf)
			return p
		}
		if park(); !looks() {
			t.Fatalf("%+v: the first poll of a queue did not look", c)
		}
		second := park()
		atOnce := looks()
		waits := committer.leave(second, c.abandoned, c.shared)
		if toLeave := looks(); atOnce != c.looksAtOnce || toLeave != c.looksToLeave || waits != toLeave || second.answered != waits {
			t.Errorf("%+v: looked at once: %t, to leave: %t; waited: %t, answered: %t", c, atOnce, toLeave, waits, second.answered)
		}
	}
}

func TestAPollThatParksDuringADrainLeavesAfterOneLook(t *testing.T) {
	c := newCommitter()
	c.sendHome()
	p := &parkedPoll{pending: pending{done: newSignal()}, claim: store.Claim{Queue: "pack", Count: 1}}
	c.park(p, false)
	r, _ := c.gather(0)
	if c.settle(r, make([]store.Claimed, 1), 0, false); !p.answered {
		t.Error("the poll is still parked")
	}
}
