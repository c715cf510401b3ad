package storetest

import (
	"fmt"
	"math/rand/v2"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// ClaimsAlongChanges plays the same random rounds twice, on runs and queues of their own. Claims that share a batch with
// Changes must take and leave just what they would in a batch that follows them.
func (contract) ClaimsAlongChanges(f *fixture) {
	const rounds, runs = 40, 3
	play := func(first state.Key, together bool) (history []string) {
		p := player{f, rand.New(rand.NewPCG(11, 12)), first}
		for key := first; key < first+runs; key++ {
			f.apply(Start(key))
		}
		for round := range rounds {
			f.now = int64(1000 + round)
			batch := store.Batch{Claims: []store.Claim{p.claim(), p.claim()}}
			for key := first; key < first+runs; key++ {
				batch.Changes = append(batch.Changes, p.change(key, round > rounds*3/4))
			}
			if !together {
				f.apply(batch.Changes...)
				batch.Changes = nil
			}
			for _, claimed := range f.commit(batch).Claims {
				for _, t := range claimed.Tasks {
					same(f, "the claimed record", t, f.task(t.Run, t.N))
					history = append(history, fmt.Sprint(round, t.Run-first, t.N, t.Version, t.PollCount, t.StartTime))
				}
				history = append(history, fmt.Sprint(round, claimed.Limited))
			}
		}
		for _, address := range f.takeDue(2000, 1000).Deadlines {
			history = append(history, fmt.Sprint("due", address.Run-first, address.N))
		}
		return history
	}
	same(f, "claims and deadlines", play(100, true), play(200, false))
}

// player draws what happens to the runs from its first key on.
type player struct {
	*fixture
	chance *rand.Rand
	first  state.Key
}

func (p player) queue() string { return fmt.Sprint(p.first, "-", p.chance.IntN(2)) }

func (p player) claim() store.Claim {
	return store.Claim{Queue: p.queue(), WorkerID: "worker", Count: p.chance.IntN(3)}
}

func (p player) work(withLimits bool) state.Work {
	work := state.Work{
		Queue: p.queue(), Ready: true, Priority: p.chance.IntN(3), Since: p.chance.Int64N(9),
		Due: 1500 * p.chance.Int64N(3), ClaimMillis: 500 * p.chance.Int64N(2),
	}
	if withLimits && p.chance.IntN(3) == 0 {
		work.Limit = state.Limit{Name: fmt.Sprint(p.first), Concurrent: 1}
	}
	return work
}

// change adds an attempt, and may end one, queue one anew, or withdraw the run's work.
func (p player) change(key state.Key, withLimits bool) *state.Change {
	change := p.step(key)
	change.After.LastTask++
	change.DropWork = p.chance.IntN(20) == 0
	change.Tasks = []state.TaskWrite{Schedule(change.After, change.After.LastTask, p.work(withLimits))}
	open := p.tasks(key, state.Select{Open: true})
	if len(open) == 0 {
		return change
	}
	switch t := open[p.chance.IntN(len(open))]; p.chance.IntN(3) {
	case 0:
		change.Tasks = append(change.Tasks, End(t, model.TaskCompleted))
	case 1:
		again := edit(t, func(t *state.Task) { t.Status = model.TaskScheduled })
		again.Work = new(p.work(withLimits))
		change.Tasks = append(change.Tasks, again)
	}
	return change
}
