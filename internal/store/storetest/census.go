package storetest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

var censusTests = map[string]func(*fixture){
	"lifetimes are those that touch the span": func(f *fixture) {
		lives := []store.Lifetime{
			{Workflow: "a", Status: model.WorkflowCompleted, Start: 1, End: 99},
			{Workflow: "a", Status: model.WorkflowFailed, Start: 2, End: 100},
			{Workflow: "b", Status: model.WorkflowPaused, Start: 3},
			{Workflow: "b", Status: model.WorkflowTimedOut, Start: 150, End: 300},
			{Workflow: "a", Status: model.WorkflowRunning, Start: 200},
			{Workflow: "a", Status: model.WorkflowRunning, Start: 201},
			{Workflow: "a", Status: model.WorkflowTerminated, Start: 202, End: 203},
		}
		for _, life := range lives {
			f.apply(with(Start(state.Key(life.Start)), func(c *state.Change) {
				c.After.Name, c.After.Status, c.After.EndTime = life.Workflow, life.Status, life.End
			}))
		}
		f.apply(with(Start(120), func(c *state.Change) {
			c.After.Status, c.After.EndTime, c.After.Removal = model.WorkflowCompleted, 130, state.Deleted
		}))
		for workflow, want := range map[string][]store.Lifetime{"": lives[1:5], "b": lives[2:4], "\x00": nil} {
			var got []store.Lifetime
			f.ok(f.s.Lifetimes(f.Context(), workflow, 100, 200, func(life store.Lifetime) { got = append(got, life) }))
			slices.SortFunc(got, func(a, b store.Lifetime) int { return cmp.Compare(a.Start, b.Start) })
			same(f, "the lifetimes of "+workflow, got, want)
		}
		open, err := f.s.OpenRuns(f.Context())
		f.ok(err)
		same(f, "open runs", open, 3)
	},

	"backlogs tell ready work from delayed and held": func(f *fixture) {
		ready := func(since int64) state.Work { return state.Work{Queue: "eu:ship", Ready: true, Since: since} }
		f.apply(Start(1, state.Work{Due: 9}, ready(10), ready(30), ready(20), state.Work{Queue: "eu:ship", Since: 5}), Start(2, state.Work{Queue: "ship"}))
		f.claim("eu:ship", 1)
		got, err := f.s.Backlogs(f.Context())
		f.ok(err)
		slices.SortFunc(got, func(a, b store.Backlog) int { return cmp.Compare(a.Queue, b.Queue) })
		same(f, "backlogs", got, []store.Backlog{
			{Queue: "eu:ship", TaskType: "ship", QueueSize: store.QueueSize{Waiting: 3, Held: 1}, Ready: 2, Since: 20},
			{Queue: "ship", TaskType: "ship", QueueSize: store.QueueSize{Waiting: 1}},
		})
	},
}

// BenchmarkLifetimes reads spans of a store that FillSQL has filled. Each span also holds the 50,000 open runs.
func BenchmarkLifetimes(b *testing.B, s store.Store) {
	for _, runs := range []int64{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			for b.Loop() {
				var visited int64
				if err := s.Lifetimes(b.Context(), "", 1_000_000-runs, 1_000_000, func(store.Lifetime) { visited++ }); err != nil || visited < runs {
					b.Fatal(err, visited)
				}
			}
		})
	}
}
