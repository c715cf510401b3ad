package storetest

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const racers = 6

// race runs work on several goroutines, over two handles, each as a node of its own.
func (f *fixture) race(work func(f *fixture)) {
	handles := []store.Store{f.s, f.handle()}
	var group sync.WaitGroup
	for i := range racers {
		group.Go(func() { work(&fixture{T: f.T, s: handles[i%2], now: f.now, node: int64(i + 1)}) })
	}
	group.Wait()
	if f.Failed() {
		f.FailNow()
	}
}

// tally counts distinct things, and fails on seeing one twice.
type tally struct {
	seen  sync.Map
	count atomic.Int64
}

func (t *tally) add(f *fixture, thing any) {
	if _, twice := t.seen.LoadOrStore(thing, true); twice {
		f.Errorf("%v was handed out twice", thing)
	}
	t.count.Add(1)
}

func (contract) RacingClaims(f *fixture) {
	f.apply(Start(1, limited("q", 150, state.Limit{})...))
	var claimed tally
	f.race(func(f *fixture) {
		for tasks := f.claim("q", 4).Tasks; len(tasks) > 0; tasks = f.claim("q", 4).Tasks {
			for _, task := range tasks {
				claimed.add(f, task.N)
			}
		}
	})
	same(f, "claims", claimed.count.Load(), 150)
}

func (contract) RacingLimits(f *fixture) {
	concurrent, rate := state.Limit{Name: "c", Concurrent: 7}, state.Limit{Name: "r", PerWindow: 11, WindowMillis: 1000}
	f.apply(Start(1, limited("c0", 30, concurrent)...), Start(2, limited("c1", 30, concurrent)...),
		Start(3, limited("r0", 30, rate)...), Start(4, limited("r1", 30, rate)...))
	f.race(func(f *fixture) {
		side := string(rune('0' + f.node%2))
		for range 4 {
			f.commit(store.Batch{Claims: []store.Claim{{Queue: "c" + side, Count: 2}, {Queue: "r" + side, Count: 2}}})
		}
	})
	sizes := f.sizes()
	same(f, "held under each limit", []int{sizes["c0"].Claimed + sizes["c1"].Claimed, sizes["r0"].Claimed + sizes["r1"].Claimed}, []int{7, 11})
}

func (contract) RacingStarts(f *fixture) {
	const rounds = 8
	var winners tally
	f.race(func(f *fixture) {
		for round := range int64(rounds) {
			key, name := state.Key(1000*(round+1)+f.node), string(rune('a'+round))
			starts := []*state.Change{
				with(keyed(key, state.UniqueAmongAll), func(c *state.Change) { c.After.IdempotencyKey = name }),
				child(key+100, name),
				Start(state.Key(round + 1)),
			}
			for i, start := range starts {
				if f.commit(store.Batch{Changes: []*state.Change{start}}).Refusals[0] == nil {
					winners.add(f, [2]any{name, i})
				}
			}
		}
	})
	same(f, "winners", winners.count.Load(), 3*rounds)
}

func (contract) RacingPlaces(f *fixture) {
	var admitted tally
	note := func(f *fixture, outcome *store.Outcome) {
		for _, message := range outcome.Admissions {
			admitted.add(f, message.ID.From)
		}
	}
	f.race(func(f *fixture) {
		for i := range int64(4) {
			note(f, f.apply(placed(state.Key(10*f.node+i), racers, state.SlotQueue)))
		}
	})
	same(f, "admitted at once", admitted.count.Load(), racers)
	holders := f.takeDue(1<<40, 100).Messages
	f.race(func(f *fixture) {
		note(f, f.apply(with(f.step(holders[f.node-1].ID.From), func(c *state.Change) { c.FreeSlot = true })))
	})
	same(f, "admitted once those left", admitted.count.Load(), 2*racers)
}

// RacingChanges has all nodes claim, beat and finish the tasks of the same two runs, as a wide fork does.
func (contract) RacingChanges(f *fixture) {
	const width = 15
	f.apply(Start(1, limited("q", width, state.Limit{})...), Start(2, limited("q", width, state.Limit{Name: "n", Concurrent: 99})...))
	everyTask := mapped(append(f.tasks(2, state.Select{}), f.tasks(1, state.Select{})...), (*state.Task).Address)
	f.race(func(f *fixture) {
		for held := f.claim("q", 1).Tasks; len(held) > 0; {
			outcome := f.commit(store.Batch{
				Changes:    []*state.Change{f.step(held[0].Run, End(held[0], model.TaskCompleted))},
				Heartbeats: everyTask[f.node*3:][:4],
			})
			if refusal := outcome.Refusals[0]; refusal == nil {
				held = f.claim("q", 1).Tasks
			} else if !errors.Is(refusal, store.ErrStale) {
				f.Fatal(refusal)
			}
		}
	})
	// A claim passes over work that another node's beat has locked, so some may be left.
	for _, task := range f.claim("q", 2*width).Tasks {
		f.apply(f.step(task.Run, End(task, model.TaskCompleted)))
	}
	same(f, "revisions", []int64{f.run(1).Revision, f.run(2).Revision}, []int64{width + 1, width + 1})
	same(f, "queues", len(f.sizes()), 0)
}

func (contract) RacingDeadlines(f *fixture) {
	for key := range state.Key(40) {
		f.apply(with(Start(key+1, state.Work{Due: 5}), func(c *state.Change) { c.Sent = []state.Envelope{message(c.Key, 1)} }))
	}
	var taken tally
	f.race(func(f *fixture) {
		for more := true; more; {
			due := f.takeDue(1<<40, 3)
			for _, deadline := range due.Deadlines {
				taken.add(f, deadline.TaskAddress)
			}
			for _, message := range due.Messages {
				taken.add(f, message.ID)
			}
			more = len(due.Deadlines)+len(due.Messages) > 0
		}
	})
	same(f, "taken", taken.count.Load(), 80)
}
