package storetest

import (
	"fmt"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (f *fixture) erasure(key state.Key) *state.Change {
	return &state.Change{Key: key, Before: f.run(key), Erase: true}
}

func (f *fixture) archiving(key state.Key) *state.Change {
	return with(f.step(key), func(c *state.Change) { c.After.Removal, c.Purge = state.Archived, true })
}

func (contract) OwnPlans(f *fixture) {
	start := func(key state.Key) *state.Change {
		return with(Start(key), func(c *state.Change) {
			c.Plans = []state.PlanSource{{Hash: "own", Source: []byte("source"), Own: true}, {Hash: "shared", Source: []byte("source")}}
		})
	}
	f.apply(start(1), start(2))
	f.apply(f.erasure(1))
	source := must(f.s.Plan(f.Context(), "own"))(f)
	same(f, "the other run's plan", string(source), "source")
	f.apply(f.archiving(2))
	f.notFound(f.s.Plan(f.Context(), "own"))
	must(f.s.Plan(f.Context(), "shared"))(f)
}

func owned(id, remains string, owners ...state.Key) state.EntryWrite {
	write := entry(id, 0, 1, state.Labels{})
	write.Body, write.Owners, write.Remains = []byte("data"), owners, []byte(remains)
	return write
}

// apart returns a Change of entries whose key is no run's.
func apart(writes ...state.EntryWrite) *state.Change { return &state.Change{Key: 999, Entries: writes} }

func (contract) OwnedEntries(f *fixture) {
	want := func(bodies map[string]string) {
		f.Helper()
		for id, body := range bodies {
			same(f, "the entry "+id, string(f.entry(id).Body), body)
		}
	}
	due := owned("due", "", 1)
	due.Due = 5
	f.apply(Start(1), Start(2), Start(3), apart(owned("gone", "", 1), owned("reduced", "mark", 2, 3), owned("kept", "", 3), due))
	f.apply(apart(owned("just before", "mark", 1)), f.erasure(1), f.archiving(2))
	want(map[string]string{"gone": "", "reduced": "mark", "kept": "data", "due": "data", "just before": "mark"})
	same(f, "the reduced entry's version", f.entry("reduced").Version, 1)

	due.Version, due.Due = 1, 0
	f.apply(apart(due, owned("late", "mark", 2), owned("late and gone", "", 3, 1)))
	want(map[string]string{"due": "", "late": "mark", "late and gone": ""})
}

func (contract) RemovalRacesWhatIsWrittenAboutTheRun(f *fixture) {
	for key := state.Key(1); key <= 10; key++ {
		f.apply(Start(key))
		erasure, name := f.erasure(key), fmt.Sprint(key)
		var racers atomic.Int64
		f.race(func(f *fixture) {
			n := racers.Add(1)
			if n == 2 {
				f.apply(erasure)
				return
			}
			write := with(apart(owned(fmt.Sprint(key, "/", n), "", key)), func(c *state.Change) { c.Key = 1000*key + state.Key(n) })
			f.commit(store.Batch{Changes: []*state.Change{write}, Logs: []state.Log{{Run: key, TaskID: name}}})
		})
		same(f, "the removed run's log", f.logs(name), nil)
		for n := range racers.Load() {
			same(f, "the version of its entry", f.entry(fmt.Sprint(key, "/", n+1)).Version, 0)
		}
	}
}

func (contract) Park(f *fixture) {
	f.apply(Start(1, Ready("q"), Ready("q"), Ready("q")))
	claimed := f.claim("q", 2).Tasks
	f.apply(f.step(1, End(f.task(1, 2), model.TaskCompleted)))
	for i, want := range []bool{true, false} {
		same(f, "whether it was parked", must(f.s.Park(f.Context(), claimed[i], 5))(f), want)
	}
	same(f, "its status", f.task(1, 1).Status, model.TaskScheduled)
	same(f, "what is left to claim", numbers(f.claim("q", 9).Tasks), []int{3})
	same(f, "what is parked", must(f.s.Parked(f.Context(), 9))(f), []store.Parked{
		{Deadline: &state.TaskAddress{Run: 1, N: 1}, Attempts: store.ParkedAfter, Due: 5 + store.Backoff(store.ParkedAfter)},
	})
}
