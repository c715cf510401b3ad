package queue

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// depot plays the committer and the store. ready counts each queue's tasks.
type depot struct {
	*Queues
	ready map[string]int
}

type stopped struct{ Clock }

func (stopped) Now() int64 { return 0 }

func newDepot(ready map[string]int) *depot {
	d := &depot{newQueues(false), ready}
	d.clock = stopped{}
	return d
}

func (d *depot) ask(count int, reporting bool, queues ...string) *waitingPoll {
	var claims []store.Claim
	for _, name := range queues {
		claims = append(claims, store.Claim{Queue: name})
	}
	p := newPoll(count, recheckMillis, claims...)
	p.reporting = reporting
	d.waiting.add(p, false, time.Hour.Milliseconds())
	return p
}

// commit makes a new task in each of some queues, and reports whether there was anything to claim.
func (d *depot) commit(fresh ...string) bool {
	var changes []*state.Change
	for _, name := range fresh {
		d.ready[name]++
		changes = append(changes, &state.Change{Tasks: []state.TaskWrite{{Work: &state.Work{Queue: name, Ready: true}}}})
	}
	b, _ := d.Gather(changes, false, 0)
	claimed := make([]store.Claimed, len(b.Claims()))
	for i, claim := range b.Claims() {
		for range min(claim.Count, d.ready[claim.Queue]) {
			d.ready[claim.Queue]--
			claimed[i].Tasks = append(claimed[i].Tasks, &state.Task{Type: claim.Queue})
		}
	}
	d.Answer(b, claimed, changes, false, 0)
	return !b.Empty()
}

func typesOf(p *waitingPoll) map[string]int {
	types := map[string]int{}
	for _, t := range p.tasks {
		types[t.Type]++
	}
	return types
}

func TestSlotsAreSpreadOverQueuesAndNeverExceeded(t *testing.T) {
	for slots := 1; slots < 10; slots++ {
		d := newDepot(map[string]int{"a": 100, "b": 100, "c": 100})
		for range 3 {
			p := d.ask(slots, false, "a", "b", "c")
			if d.commit(); !p.answered || len(p.tasks) != slots {
				t.Fatalf("%d slots got %v", slots, typesOf(p))
			}
		}
		if max(d.ready["a"], d.ready["b"], d.ready["c"]) > 100-max(slots-1, 1) {
			t.Errorf("with %d slots a queue was neglected: %v are left", slots, d.ready)
		}
	}
}

func TestOneSlotFindsTheOneQueueWithWork(t *testing.T) {
	d := newDepot(map[string]int{"c": 1})
	p := d.ask(1, false, "a", "b", "c")
	d.waiting.leave(p, false, 0)
	for d.commit() {
		continue
	}
	if !p.answered || typesOf(p)["c"] != 1 {
		t.Errorf("got %v", typesOf(p))
	}
}

func TestAReportingPollCollectsSuccessorsAndCausesNoTransaction(t *testing.T) {
	d := newDepot(map[string]int{})
	p := d.ask(3, true, "a", "b", "c")
	idle := d.ask(5, false, "b")
	d.commit()
	if d.commit() {
		t.Error("it looked before any result was written")
	}
	d.commit("c")
	d.commit("b")
	d.waiting.leave(p, false, 0)
	if got := typesOf(p); !p.answered || !maps.Equal(got, map[string]int{"b": 1, "c": 1}) || idle.answered {
		t.Errorf("got %v, and the idle poll %v", got, typesOf(idle))
	}
}

func TestAReplyHoldsOnlyTheLastClaimOfAnAttempt(t *testing.T) {
	reopened := &state.Task{N: 1, PollCount: 1, TaskDetail: state.TaskDetail{Resets: 1}}
	requeued, other := &state.Task{N: 2, PollCount: 2}, &state.Task{N: 3, PollCount: 1}
	p := newPoll(5, recheckMillis)
	p.collect([]*state.Task{{N: 1, PollCount: 1}, {N: 2, PollCount: 1}, other})
	p.collect([]*state.Task{reopened, requeued})
	if !slices.Equal(p.tasks, []*state.Task{other, reopened, requeued}) {
		t.Errorf("the reply holds %d tasks: %v", len(p.tasks), p.tasks)
	}
}

func TestSuccessorsDoNotStarveABacklog(t *testing.T) {
	d := newDepot(map[string]int{"old": 1})
	for range maxPassedOver + 1 {
		d.ask(1, true, "loop", "old")
		d.commit("loop")
	}
	if d.ready["old"] != 0 {
		t.Error("the old task is still waiting")
	}
}

func TestAFailedBatchKeepsWhatAnEarlierOneClaimed(t *testing.T) {
	d := newDepot(map[string]int{})
	p := d.ask(4, true, "a", "b")
	d.commit("a")
	b, _ := d.Gather([]*state.Change{{Tasks: []state.TaskWrite{{Work: &state.Work{Queue: "b", Ready: true}}}}}, false, 0)
	d.Fail(b, errors.New("lost"))
	if !p.answered || p.err != nil || len(p.tasks) != 1 {
		t.Errorf("answered: %t, with %v and %v", p.answered, typesOf(p), p.err)
	}
	if d.ask(1, false, "b"); !d.commit() {
		t.Error("the next poll did not look in a queue whose claim had failed")
	}
}
