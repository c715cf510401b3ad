package engine

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/model"
)

// stillRuntime lets no wait time out, and its clock stands still. So only news can have a run read again.
type stillRuntime struct {
	realRuntime
	now int64
}

func (r stillRuntime) Now() int64 { return r.now }

func (r stillRuntime) Wait(ctx context.Context, signal <-chan struct{}, _ time.Duration) bool {
	return r.realRuntime.Wait(ctx, signal, 0)
}

// announcing counts what a node says about awaited runs.
type announcing struct {
	store.Store
	count *atomic.Int64
}

func (a announcing) Announce(topics []string) {
	for _, topic := range topics {
		if topic[:1] >= wantsEndTopic && topic[:1] <= changedTopic {
			a.count.Add(1)
		}
	}
	a.Store.Announce(topics)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("never true: %s", what)
		}
	}
}

func TestANodeHearsOfAnothersCommitsOnlyForAwaitedRuns(t *testing.T) {
	ctx, url := t.Context(), pgtest.URL(t)
	var announced atomic.Int64
	open := func(still bool) *Engine {
		db := must(postgres.Open(ctx, url, postgres.Options{}))
		options := Options{Store: announcing{db, &announced}, Catalog: catalog.New(db, catalog.Options{Now: db.Now, Shared: true})}
		if still {
			options.Runtime = stillRuntime{now: db.Now()}
		}
		e := New(options)
		e.Launch()
		t.Cleanup(func() {
			e.Stop(0)
			_ = db.Close()
		})
		eventually(t, "the node listens", db.Hears)
		return e
	}
	here, there := open(true), open(false)
	start := func() string {
		var request model.StartWorkflowRequest
		must(0, wire.Decode([]byte(`{"name":"w","workflowDef":{"name":"w","tasks":[{"name":"job","taskReferenceName":"job"}]}}`), &request))
		return must(there.Start(ctx, &request))
	}
	claim := func() (task model.Task) {
		delivery := must(there.Queues.Poll(ctx, queue.Poll{TaskTypes: []string{"job"}, Count: 1, Timeout: time.Minute}))
		must(0, wire.Decode(delivery.Tasks[0], &task))
		return task
	}
	complete := func(task model.Task) {
		must(0, there.Tasks.Update(ctx, &model.TaskResult{TaskID: task.TaskID, WorkflowInstanceID: task.WorkflowInstanceID, Status: model.TaskCompleted}))
	}
	// onceWanted acts when the other node knows that this one waits.
	onceWanted := func(id string, changes bool, act func()) {
		key, _ := state.KeyIn(id)
		eventually(t, "the other node hears of the wait", func() bool {
			there.followers.mu.Lock()
			defer there.followers.mu.Unlock()
			return there.followers.wanted[interest{key, changes}] != 0
		})
		act()
	}

	start()
	if complete(claim()); announced.Load() > 0 {
		t.Error("a run that nobody awaits was announced")
	}

	var task model.Task
	id := start()
	cursors := must(here.AwaitChanges(ctx, []string{id}, nil, time.Minute))
	changed := make(chan map[string]string)
	go func() { changed <- must(here.AwaitChanges(ctx, []string{id}, cursors, time.Minute)) }()
	onceWanted(id, true, func() { task = claim() })
	if got := <-changed; got[id] == "" || got[id] == cursors[id] {
		t.Errorf("after a claim the cursor went from %v to %v", cursors, got)
	}
	complete(task)

	id = start()
	ended := make(chan []Ending)
	await := func() { ended <- must(here.AwaitEnds(ctx, []string{id}, time.Minute)) }
	go await()
	onceWanted(id, false, func() { complete(claim()) })
	if got := <-ended; len(got) != 1 || got[0].Run.Status != model.WorkflowCompleted {
		t.Errorf("got %+v", got)
	}

	id = start()
	go await()
	onceWanted(id, false, here.Drain)
	if got := <-ended; got != nil {
		t.Errorf("a node that drains answered %+v", got)
	}
}
