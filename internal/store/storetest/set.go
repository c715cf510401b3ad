package storetest

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// OpenSet is Open for a store.Set.
type OpenSet func(t *testing.T) func() store.Set

// setContract has the tests: RunSet calls each of its exported methods.
type setContract struct{}

// RunSet tests a set of stores.
func RunSet(t *testing.T, open OpenSet) {
	for method, test := range reflect.ValueOf(setContract{}).Methods() {
		t.Run(method.Name, func(t *testing.T) {
			t.Parallel()
			handle := open(t)
			set := handle()
			test.Interface().(func(*setFixture))(&setFixture{&fixture{T: t, s: set.Default(), now: 1000, node: 1}, set, handle})
		})
	}
}

// setFixture is a fixture of the default namespace, with its set.
type setFixture struct {
	*fixture
	set      store.Set
	otherSet func() store.Set
}

func (f *setFixture) in(s store.Store, err error) *fixture {
	f.Helper()
	f.ok(err)
	return &fixture{T: f.T, s: s, now: f.now, node: f.node}
}

// elsewhere returns the namespace as another node has it, if there can be one.
func (f *setFixture) elsewhere(here *fixture, name string) *fixture {
	f.Helper()
	if !here.s.Shared() {
		return here
	}
	return f.in(f.otherSet().Open(f.Context(), name))
}

func ended(key state.Key) *state.Change {
	change := Start(key)
	change.After.Status = model.WorkflowCompleted
	return change
}

func (setContract) NamespacesHaveTheirOwnRows(f *setFixture) {
	ctx, long := f.Context(), strings.Repeat("x", 60)
	same(f.fixture, "the first names", must(f.set.Names(ctx))(f.fixture), nil)
	_, err := f.set.Open(ctx, "a")
	f.fails(err, store.ErrNoNamespace)
	names := []string{long + "-a", long + "_a"}
	all := []*fixture{f.fixture, f.in(f.set.Create(ctx, names[1])), f.in(f.set.Create(ctx, names[0]))}
	same(f.fixture, "the names", must(f.otherSet().Names(ctx))(f.fixture), names)
	for i, space := range all {
		space.judge([]*state.Change{Start(1, Ready("q")), Start(state.Key(10+i), Ready("q"))}, nil, nil)
	}
	for i, space := range all {
		same(space, "the queue", must(space.s.QueueSizes(ctx))(space)["q"].Waiting, 2)
		space.notFound(space.s.Run(ctx, state.Key(10+(i+1)%len(all))))
	}
	f.ok(all[1].s.Close())
	again := f.in(f.set.Create(ctx, names[1]))
	must(again.s.Run(ctx, 11))(again)
}

func (setContract) BadNamesAreRefused(f *setFixture) {
	for name, want := range map[string]error{"default": fault.ErrConflict, "": fault.ErrInvalid, "../a": fault.ErrInvalid, `a"b`: fault.ErrInvalid} {
		_, err := f.set.Create(f.Context(), name)
		f.fails(err, want)
		f.fails(f.set.Drop(f.Context(), name), want)
	}
}

func (setContract) NodesCreateOneStoreTogether(f *setFixture) {
	var nodes sync.WaitGroup
	failures := make([]error, 4)
	for i := range failures {
		set := f.otherSet()
		nodes.Go(func() { _, failures[i] = set.Create(f.Context(), []string{"a", "b"}[i%2]) })
	}
	nodes.Wait()
	f.ok(errors.Join(failures...))
	same(f.fixture, "the names", must(f.set.Names(f.Context()))(f.fixture), []string{"a", "b"})
}

func (setContract) AStaleStoreNeverReachesItsSuccessor(f *setFixture) {
	ctx := f.Context()
	stale := f.elsewhere(f.in(f.set.Create(ctx, "a")), "a")
	stale.judge([]*state.Change{ended(1)}, nil)
	must(stale.s.Run(ctx, 1))(stale)
	calm := stale.s.Calm()
	f.ok(errors.Join(f.set.Drop(ctx, "a"), f.set.Drop(ctx, "a")))
	same(f.fixture, "the names", must(f.set.Names(ctx))(f.fixture), nil)
	stale.awaitEnd(calm)
	successor := f.in(f.set.Create(ctx, "a"))
	successor.notFound(successor.s.Run(ctx, 1))
	successor.judge([]*state.Change{ended(2)}, nil)
	_, err := stale.s.Run(ctx, 2)
	f.fails(err, store.ErrNoNamespace)
	_, err = stale.s.Commit(ctx, &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{Start(3)}})
	f.fails(err, store.ErrNoNamespace)
	f.ok(stale.s.Close())
	successor.notFound(successor.s.Run(ctx, 3))
}

func (setContract) ANamespaceWithAnOpenRunIsNotDropped(f *setFixture) {
	ctx := f.Context()
	space := f.in(f.set.Create(ctx, "a"))
	space.judge([]*state.Change{Start(1)}, nil)
	f.fails(f.set.Drop(ctx, "a"), fault.ErrConflict)
	space.judge([]*state.Change{Start(2)}, nil)
	f.ok(space.s.Close())
	f.fails(f.set.Drop(ctx, "a"), fault.ErrConflict)
}

func (setContract) AStartAndADropNeverBothSucceed(f *setFixture) {
	ctx := f.Context()
	space := f.elsewhere(f.in(f.set.Create(ctx, "a")), "a")
	dropped := make(chan error)
	go func() { dropped <- f.set.Drop(ctx, "a") }()
	_, started := space.s.Commit(ctx, &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{Start(1)}})
	if err := <-dropped; (err == nil) == (started == nil) {
		f.Fatalf("the start gave %v, and the drop %v", started, err)
	}
}

func (f *fixture) awaitEnd(calm context.Context) {
	f.Helper()
	select {
	case <-calm.Done():
	case <-time.After(time.Minute):
		f.Fatal("the calm has not ended")
	}
}

func (setContract) CalmEndsWithAWriteToItsNamespace(f *setFixture) {
	ctx := f.Context()
	f.ok(errors.Join(f.in(f.set.Create(ctx, "idle")).s.Close(), f.in(f.set.Create(ctx, "busy")).s.Close()))
	idle, busy := f.in(f.set.Open(ctx, "idle")), f.in(f.set.Open(ctx, "busy"))
	lasting := idle.s.Calm()
	must(idle.s.TakeDue(ctx, 1, 10))(idle)
	must(idle.s.PruneEntries(ctx, "kind", 1, "", 10))(idle)
	idle.commit(store.Batch{Claims: []store.Claim{{Queue: "q", Count: 1}}})
	for key, writer := range []*fixture{f.elsewhere(busy, "busy"), busy} {
		calm := busy.s.Calm()
		writer.judge([]*state.Change{Start(state.Key(key + 1))}, nil)
		f.awaitEnd(calm)
	}
	f.ok(lasting.Err())
}
