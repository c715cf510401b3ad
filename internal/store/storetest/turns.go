package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// under returns ready work with a fairness key.
func under(key state.Key, queue string) state.Work {
	return state.Work{Queue: queue, Ready: true, Fair: state.FairKey(key)}
}

// round is a plain round robin for each priority, to hold a store against.
type round [2][]*waiter

type waiter struct {
	key  state.FairKey
	work []state.TaskAddress
}

func (r *round) add(work state.Work, address state.TaskAddress) {
	line := &r[work.Priority]
	at := slices.IndexFunc(*line, func(w *waiter) bool { return w.key == work.Fair && w.key != 0 })
	if at < 0 {
		at, *line = len(*line), append(*line, &waiter{key: work.Fair})
	}
	(*line)[at].work = append((*line)[at].work, address)
}

func (r *round) take(count int) (taken []state.TaskAddress) {
	for _, line := range []*[]*waiter{&r[1], &r[0]} {
		for len(*line) > 0 && len(taken) < count {
			next := (*line)[0]
			taken, next.work, *line = append(taken, next.work[0]), next.work[1:], (*line)[1:]
			if len(next.work) > 0 {
				*line = append(*line, next)
			}
		}
	}
	return taken
}

// withdraw takes out a run's work, unless that would change whose turn it is.
func (r *round) withdraw(run state.Key) bool {
	isOwn := func(a state.TaskAddress) bool { return a.Run == run }
	for i := range r {
		for _, w := range r[i] {
			if isOwn(w.work[0]) && slices.ContainsFunc(w.work, func(a state.TaskAddress) bool { return !isOwn(a) }) {
				return false
			}
		}
	}
	for i := range r {
		r[i] = slices.DeleteFunc(r[i], func(w *waiter) bool {
			w.work = slices.DeleteFunc(w.work, isOwn)
			return len(w.work) == 0
		})
	}
	return true
}

func (contract) KeysTakeTurns(f *fixture) {
	var last state.Key
	for seed, limit := range []state.Limit{{}, {}, {}, {Name: "roomy", Concurrent: 1 << 20}} {
		dice, queue, first := rand.New(rand.NewPCG(uint64(seed), 0)), fmt.Sprint("q", seed), last+1
		var model round
		for step := range 120 {
			f.now++
			f.node = 1 + dice.Int64N(2)
			var batch store.Batch
			if run := first + state.Key(dice.IntN(step+1)); run <= last && dice.IntN(5) == 0 && model.withdraw(run) {
				batch.Changes = append(batch.Changes, with(f.step(run), func(c *state.Change) { c.DropWork = true }))
			}
			for range dice.IntN(3) {
				last++
				work := state.Work{Queue: queue, Ready: true, Since: f.now, Priority: dice.IntN(8) / 7, Limit: limit}
				count := 1
				if kind := dice.IntN(3); kind > 0 {
					work.Fair, count = []state.FairKey{state.FairKey(last), 1<<40 + state.FairKey(dice.IntN(3))}[kind-1], 1+dice.IntN(9)
				}
				batch.Changes = append(batch.Changes, Start(last, slices.Repeat([]state.Work{work}, count)...))
				for n := range count {
					model.add(work, state.TaskAddress{Run: last, N: n + 1})
				}
			}
			for range dice.IntN(3) {
				batch.Claims = append(batch.Claims, store.Claim{Queue: queue, Count: 1 + dice.IntN(2+5*seed)})
			}
			for i, claimed := range f.commit(batch).Claims {
				same(f, fmt.Sprintf("seed %d, step %d", seed, step), mapped(claimed.Tasks, (*state.Task).Address), model.take(batch.Claims[i].Count))
			}
		}
		same(f, "the rest", mapped(f.claim(queue, 9999).Tasks, (*state.Task).Address), model.take(9999))
	}
}

func (contract) ClaimGetsPastManyEndedKeys(f *fixture) {
	const ended = 300
	var starts []*state.Change
	for key := range state.Key(ended) {
		starts = append(starts, Start(key+1, under(key+1, "q")))
	}
	f.apply(starts...)
	f.apply(mapped(starts, func(c *state.Change) *state.Change {
		return with(Step(c.After), func(c *state.Change) { c.DropWork = true })
	})...)
	f.now++
	f.apply(Start(ended+1, under(ended+1, "q")))
	same(f, "the claim", mapped(f.claim("q", 1).Tasks, (*state.Task).Address), []state.TaskAddress{{Run: ended + 1, N: 1}})
}

// A sweep comes with work that is added long after the last one.
func (contract) SweepLeavesTurnsWithWork(f *fixture) {
	for key := range state.Key(3) {
		f.apply(Start(key+1, under(key+1, "q")))
		f.now += 3_600_000
	}
	same(f, "the tasks claimed", len(f.claim("q", 9).Tasks), 3)
}

// Claims delete a key's turn just as other nodes add work under it.
func (contract) RacingClaimsStrandNoKey(f *fixture) {
	const nodes, runs = 4, 40
	var group sync.WaitGroup
	var claimed [nodes]int
	for node := range nodes {
		s := f.handle()
		group.Go(func() {
			for i := range 2 * runs {
				batch := store.Batch{Now: f.now, Node: int64(node + 1), Claims: []store.Claim{{Queue: "q", Count: 1 + i%5}}}
				if i%2 == 0 {
					work := under(state.Key(1+i%3), "q")
					batch.Changes, batch.Claims = []*state.Change{Start(state.Key(1+node*2*runs+i), work, work)}, batch.Claims[:i/2%2]
				}
				outcome, err := s.Commit(f.Context(), &batch)
				if err != nil {
					f.Error(err)
					return
				}
				for _, c := range outcome.Claims {
					claimed[node] += len(c.Tasks)
				}
			}
		})
	}
	group.Wait()
	total := len(f.claim("q", 9999).Tasks)
	for _, count := range claimed {
		total += count
	}
	same(f, "the tasks claimed", total, 2*nodes*runs)
}

// BenchmarkTurns claims ten tasks at a time from 100,000 that wait under so many keys.
func BenchmarkTurns(b *testing.B, s store.Store, keys int) {
	const waiting, perRun, perBatch = 100_000, 2, 1000
	commit := func(batch store.Batch) *store.Outcome {
		batch.Now, batch.Node = time.Now().UnixMilli(), 1
		outcome, err := s.Commit(b.Context(), &batch)
		if err != nil {
			b.Fatal(err)
		}
		return outcome
	}
	for run := 0; run < waiting/perRun; {
		var batch store.Batch
		for ; len(batch.Changes) < perBatch; run++ {
			batch.Changes = append(batch.Changes, Start(state.Key(run+1), slices.Repeat([]state.Work{under(state.Key(run%keys+1), "q")}, perRun)...))
		}
		commit(batch)
	}
	for b.Loop() {
		if claimed := commit(store.Batch{Claims: []store.Claim{{Queue: "q", Count: 10}}}).Claims[0].Tasks; len(claimed) != 10 {
			b.Fatalf("claimed %d tasks: give a -benchtime of at most 9000x", len(claimed))
		}
	}
}
