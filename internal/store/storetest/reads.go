package storetest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// Selections compares random selections with what state.Select itself says of them.
func (contract) Selections(f *fixture) {
	random := rand.New(rand.NewPCG(3, 4))
	passes := []string{"", "00000001", "0000000a", "0000000100000002"}
	start := Start(1, make([]state.Work, 80)...)
	var all []*state.Task
	for _, write := range start.Tasks {
		t := write.After
		t.Ref, t.Pass, t.Fork, t.Pending = pick(random, "a", "b", "B"), pick(random, passes...), random.IntN(3), random.IntN(2) == 0
		t.Status = pick(random, model.TaskScheduled, model.TaskInProgress, model.TaskCompleted, model.TaskFailed)
		all = append(all, t)
	}
	f.apply(start, Start(2, Ready("q")))
	for range 300 {
		s := state.Select{
			Numbers: pick(random, nil, nil, nil, nil, nil, []int{}, []int{70, 3, 3, 41, 99, 12}),
			Refs:    pick(random, nil, nil, nil, []string{}, []string{"a"}, []string{"b", "a", "b", "c"}),
			Pass:    pick(random, passes...), InPass: random.IntN(3) == 0, Fork: pick(random, 0, 0, 1),
			Open: random.IntN(3) == 0, Pending: random.IntN(3) == 0, Newest: random.IntN(2) == 0,
			Statuses: pick(random, nil, nil, nil, []model.TaskStatus{model.TaskScheduled, model.TaskFailed}),
			After:    pick(random, 0, 0, 3, 30), Limit: pick(random, 0, 1, 4),
		}
		want := s.Arrange(slices.DeleteFunc(slices.Clone(all), func(t *state.Task) bool { return !s.Matches(t) }))
		same(f, fmt.Sprintf("%+v", s), numbers(f.tasks(1, s)), numbers(want))
	}
}

func (f *fixture) list(filter store.RunFilter) []state.Key {
	f.Helper()
	refs := must(f.s.ListRuns(f.Context(), filter))(f)
	return mapped(refs, func(ref store.RunRef) state.Key {
		same(f, "the listed id", ref.ID, state.RunID(ref.Key, 7))
		return ref.Key
	})
}

func (contract) ListRuns(f *fixture) {
	for i, alter := range []func(*state.Run){
		func(r *state.Run) { r.CorrelationID, r.StartTime = "c", 9 },
		func(r *state.Run) { r.Version, r.IdempotencyKey = 0, "k" },
		func(r *state.Run) { r.Status, r.CorrelationID = model.WorkflowFailed, "c" },
		func(r *state.Run) { r.Name, r.CorrelationID = "other", "c" },
		func(r *state.Run) { r.Removal = state.Archived },
	} {
		f.apply(with(Start(state.Key(i+1)), func(c *state.Change) { alter(c.After) }))
	}
	check := func(filter store.RunFilter, want ...state.Key) {
		f.Helper()
		filter.Name = "order"
		same(f, "runs", f.list(filter), want)
	}
	check(store.RunFilter{}, 3, 2, 1)
	check(store.RunFilter{Limit: 2}, 3, 2)
	check(store.RunFilter{Version: new(0)}, 2)
	check(store.RunFilter{Statuses: []model.WorkflowStatus{model.WorkflowRunning, model.WorkflowPaused}}, 2, 1)
	check(store.RunFilter{CorrelationID: "c"}, 3, 1)
	check(store.RunFilter{IdempotencyKey: "k"}, 2)
	check(store.RunFilter{CorrelationID: "c", IdempotencyKey: "k"})
	check(store.RunFilter{StartedFrom: 2, StartedTo: 3}, 3, 2)
	same(f, "runs of any name", f.list(store.RunFilter{CorrelationID: "c"}), []state.Key{4, 3, 1})
	same(f, "runs of no name", f.list(store.RunFilter{}), nil)
}

func (f *fixture) documents(kind store.Kind, name string) []store.Document {
	f.Helper()
	return must(f.s.Documents(f.Context(), kind, name))(f)
}

func (contract) Documents(f *fixture) {
	def := func(name string, version int, body string) store.Document {
		return store.Document{Kind: store.WorkflowDefs, Name: name, Version: version, Body: []byte(body)}
	}
	secret := store.Document{Kind: store.Secrets, Name: "a", Body: []byte{0, 255}}
	f.ok(f.s.WriteDocuments(f.Context(), 1,
		[]store.Document{def("a", 10, "old"), def("a", 2, "x"), def("a", 10, "new"), def("Z", 1, "z"), def("b", 1, "b"), secret}, nil))
	f.fails(f.s.WriteDocuments(f.Context(), 1, []store.Document{def("c", 1, "c")}, nil), store.ErrStaleMetadata)
	f.ok(f.s.WriteDocuments(f.Context(), 2, nil, []store.Document{def("b", 1, ""), def("missing", 1, "")}))

	want := []store.Document{def("Z", 1, "z"), def("a", 2, "x"), def("a", 10, "new")}
	same(f, "the kind", must(f.s.AllDocuments(f.Context(), store.WorkflowDefs))(f), want)
	same(f, "the versions", f.documents(store.WorkflowDefs, "a"), want[1:])
	same(f, "the secret", f.documents(store.Secrets, "a"), []store.Document{secret})
	same(f, "the revision", must(f.s.MetaRevision(f.Context()))(f), 3)
}

func (contract) CanceledCaller(f *fixture) {
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	_, err := f.s.Commit(ctx, &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{Start(1)}})
	f.fails(err, context.Canceled)
	_, err = f.s.SearchRuns(ctx, store.Search[state.Run]{Size: 1})
	f.fails(err, context.Canceled)
	f.s.Listen(ctx, func(string) {})
	f.apply(Start(1))
}

// An attempt counts as retried wherever its successor lies, since the first few are indexed otherwise than the rest.
func (contract) GroupsKnowRetriedAttempts(f *fixture) {
	for next := 2; next <= 12; next++ {
		start := Start(state.Key(next), make([]state.Work, 12)...)
		for _, n := range []int{max(next-3, 1), next} {
			t := start.Tasks[n-1].After
			t.Ref, t.Status = "charge", model.TaskFailed
		}
		f.apply(start)
		groups := slices.DeleteFunc(must(f.s.GroupTasks(f.Context(), start.After, 9))(f), func(g store.TaskGroup) bool { return g.Ref != "charge" })
		same(f, fmt.Sprint("retried, with the retry at ", next), mapped(groups, func(g store.TaskGroup) bool { return g.Retried }), []bool{true, false})
	}
}
