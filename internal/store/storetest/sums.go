package storetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (contract) LifetimesAreThoseThatTouchTheSpan(f *fixture) {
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
	same(f, "open runs", must(f.s.OpenRuns(f.Context()))(f), 3)
	total := 0
	for _, open := range must(f.s.OpenRunsByWorkflow(f.Context()))(f) {
		total += open
	}
	same(f, "open runs by workflow", total, 3)
}

func (contract) FailedRunsAreCountedByWorkflowAfterATimeOfEach(f *fixture) {
	end := func(key state.Key, name string, status model.WorkflowStatus, removal state.Removal) {
		f.apply(with(Start(key), func(c *state.Change) {
			c.After.Name, c.After.Status, c.After.EndTime, c.After.Removal = name, status, 100-int64(key), removal
		}))
	}
	end(1, "a", model.WorkflowFailed, state.Archived)
	end(2, "a", model.WorkflowTimedOut, state.Present)
	end(3, "a", model.WorkflowFailed, state.Present)
	end(4, "b", model.WorkflowFailed, state.Present)
	end(5, "b", model.WorkflowFailed, state.Present)
	end(6, "c", model.WorkflowFailed, state.Present)
	end(7, "d", model.WorkflowTerminated, state.Present)
	got := must(f.s.FailedRuns(f.Context(), map[string]int64{"b": 95, "c": 94}))(f)
	same(f, "failed runs", got, []store.FailedRuns{{Workflow: "a", Count: 2, Newest: 2}, {Workflow: "b", Count: 1, Newest: 4}})
}

func (contract) OverdueTagsAreReadBackAndNoOthers(f *fixture) {
	f.apply(with(Start(1), func(c *state.Change) {
		c.Tags = []state.TagWrite{{Tag: state.Tag{Name: state.OverdueTag(92), Text: "a", Number: 7}}, {Tag: state.Tag{Name: "skills.x", Text: "a"}}}
	}))
	var got []string
	f.ok(f.s.Overdue(f.Context(), func(workflow string, at state.TaskAddress, since int64) {
		got = append(got, fmt.Sprintln(workflow, int64(at.Run), at.N, since))
	}))
	same(f, "overdue", got, []string{"a 1 92 7\n"})
}

func (contract) EntriesAreTalliedBySubjectOrElseByTopic(f *fixture) {
	long := strings.Repeat("long", 50)
	change := &state.Change{Key: 1}
	for i, labels := range []state.Labels{
		{Subject: long, Topic: "t"}, {Subject: long}, {Subject: long}, {Topic: "t"}, {Subject: "unasked"}, {Topic: "t", Status: "DONE"},
	} {
		labels.Status = cmp.Or(labels.Status, "FAILED")
		entry := state.Entry{EntryRef: state.EntryRef{Kind: "k", ID: fmt.Sprint(i)}, Time: int64(i + 1)}
		change.Entries = append(change.Entries, state.EntryWrite{Entry: entry, Labels: labels})
	}
	f.apply(change)
	same(f, "tallies", must(f.s.TallyEntries(f.Context(), "k", "FAILED", map[string]int64{long: 1, "t": 0, "none": 0}))(f), map[string]store.EntryTally{
		long: {Count: 2, Newest: state.EntryRef{Kind: "k", ID: "2"}}, "t": {Count: 1, Newest: state.EntryRef{Kind: "k", ID: "3"}},
	})
}

func (contract) BacklogsTellReadyWorkFromDelayedAndHeld(f *fixture) {
	ready := func(since int64) state.Work { return state.Work{Queue: "eu:ship", Ready: true, Since: since} }
	f.apply(Start(1, state.Work{Due: 9}, ready(10), ready(30), ready(20), state.Work{Queue: "eu:ship", Since: 5}), Start(2, state.Work{Queue: "ship"}))
	f.claim("eu:ship", 1)
	got := must(f.s.Backlogs(f.Context()))(f)
	slices.SortFunc(got, func(a, b store.Backlog) int { return cmp.Compare(a.Queue, b.Queue) })
	same(f, "backlogs", got, []store.Backlog{
		{Queue: "eu:ship", QueueSize: store.QueueSize{Waiting: 3, Claimed: 1}, Ready: 2, Since: 20},
		{Queue: "ship", QueueSize: store.QueueSize{Waiting: 1}},
	})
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

// BenchmarkFailedRuns sums up the 50,000 failed runs of a store that FillSQL has filled.
func BenchmarkFailedRuns(b *testing.B, s store.Store) {
	for b.Loop() {
		if found, err := s.FailedRuns(b.Context(), nil); err != nil || len(found) != 101 {
			b.Fatal(err, len(found))
		}
	}
}
