package workers_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/workers"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// entryCounter counts the entries that are written.
type entryCounter struct {
	store.Store
	writes, bytes atomic.Int64
}

func (s *entryCounter) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		for _, write := range change.Entries {
			s.writes.Add(1)
			s.bytes.Add(int64(len(write.Body)))
		}
	}
	return s.Store.Commit(ctx, batch)
}

// node has a second service beside its own, which sees only what is stored.
type node struct {
	*testing.T
	store     *entryCounter
	engine    *engine.Engine
	own, peer *workers.Service
}

func withNode(t *testing.T, test func(node)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.OpenMemory(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		n := node{T: t, store: &entryCounter{Store: db}}
		options := engine.Options{Store: n.store, Catalog: catalog.New(db, catalog.Options{Now: db.Now})}
		serve := func(e *engine.Engine) *workers.Service {
			return workers.New(feature.NewHost(e, options), e.Queues, e.Tasks)
		}
		n.engine = engine.New(options)
		n.own, n.peer = serve(n.engine), serve(engine.New(options))
		n.engine.Launch()
		defer n.engine.Stop(0)
		test(n)
	})
}

func (n node) must(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func (n node) list(s *workers.Service) []model.Worker {
	listed, err := s.List(n.Context())
	n.must(err)
	return listed
}

// work has a worker take a new task, and report after a while. Without a status it keeps the task.
func (n node) work(workerID string, takes time.Duration, status model.TaskStatus) {
	id, err := n.engine.Start(n.Context(), &model.StartWorkflowRequest{Name: "job", WorkflowDef: &model.WorkflowDef{
		Name: "job", SchemaVersion: 2, Tasks: []*model.WorkflowTask{{Name: "pack", TaskReferenceName: "pack", Type: model.TypeSimple}},
	}})
	n.must(err)
	_, err = n.engine.Queues.Poll(n.Context(), queue.Poll{TaskTypes: []string{"pack"}, WorkerID: workerID, Count: 1})
	n.must(err)
	time.Sleep(takes)
	if key, _ := state.KeyIn(id); status != "" {
		n.must(n.engine.Tasks.Update(n.Context(), &model.TaskResult{WorkflowInstanceID: id, TaskID: state.TaskAddress{Run: key, N: 1}.ID(), Status: status}))
	}
}

func TestCountsAddUpOverMinutesAndEndWithTheWindow(t *testing.T) {
	withNode(t, func(n node) {
		n.work("holder", 0, "")
		for range 18 {
			n.work("busy", time.Second, model.TaskCompleted)
		}
		for range 2 {
			n.work("busy", time.Minute, model.TaskFailedWithTerminalError)
		}
		expect := func(s *workers.Service) {
			n.Helper()
			near := func(got *int64, want int64) bool { return *got >= want*95/100 && *got <= want*105/100 }
			if w := n.list(s)[0]; w.Completed != 18 || w.Failed != 2 || !near(w.P50Ms, 1000) || !near(w.P95Ms, 60_000) {
				n.Errorf("the worker is %+v, with percentiles %d and %d", w, *w.P50Ms, *w.P95Ms)
			}
		}
		expect(n.own)
		time.Sleep(5 * time.Second)
		expect(n.own)
		expect(n.peer)

		written := n.store.writes.Load()
		time.Sleep(15 * time.Minute)
		if listed := n.list(n.peer); len(listed) != 1 || listed[0].Held != 1 || n.store.writes.Load() != written {
			n.Errorf("after %d writes while idle, the workers are %+v", n.store.writes.Load()-written, listed)
		}
		n.work("late", 2*time.Minute, model.TaskCompleted)
		time.Sleep(5 * time.Second)
		page, err := n.store.FindEntries(n.Context(), store.EntryFilter{Kind: "worker-tally", Size: 100})
		if n.must(err); len(page.Hits) != 2 {
			n.Errorf("%d minutes are kept", len(page.Hits))
		}
	})
}

func TestAFloodOfIdsIsBoundedAndSparesTheOthers(t *testing.T) {
	withNode(t, func(n node) {
		n.work("steady", 0, model.TaskCompleted)
		for i := range 100_000 {
			_, err := n.engine.Queues.Poll(n.Context(), queue.Poll{TaskTypes: []string{"pack"}, WorkerID: fmt.Sprint("worker-", i)})
			n.must(err)
		}
		n.work("steady", 0, model.TaskCompleted)
		n.work("holder", 0, "")
		if writes := n.store.writes.Load(); writes != 0 {
			n.Fatalf("polls and results wrote %d entries", writes)
		}
		time.Sleep(5 * time.Second)
		listed := n.list(n.peer)
		if writes, bytes := n.store.writes.Load(), n.store.bytes.Load(); writes != 1 || bytes > 2<<20 || len(listed) > 10_001 {
			n.Errorf("%d writes of %d bytes list %d workers", writes, bytes, len(listed))
		}
		if listed[0].WorkerID != "holder" || listed[1].Completed != 2 {
			n.Errorf("the list begins with %+v", listed[:2])
		}
	})
}

func TestAQueueIsDrainedOnlyIfAllItsWorkersAre(t *testing.T) {
	withNode(t, func(n node) {
		poll := func(workerID, domain string, timeout time.Duration) {
			_, err := n.engine.Queues.Poll(n.Context(), queue.Poll{TaskTypes: []string{"pack"}, Domain: domain, WorkerID: workerID, Count: 1, Timeout: timeout})
			n.must(err)
		}
		expect := func(want string) {
			n.Helper()
			got, err := n.own.OnlyDrained(n.Context(), "pack", "eu")
			if n.must(err); fmt.Sprint(got) != want {
				n.Errorf("the drained workers are %v, want %s", got, want)
			}
		}
		n.must(n.engine.Queues.SetDrained(n.Context(), "a", true))
		began := time.Now()
		poll("a", "eu", 2*time.Second)
		live, err := n.engine.Queues.PolledSince(n.Context(), "pack", "eu", 1)
		if n.must(err); live || time.Since(began) != 2*time.Second {
			n.Errorf("a drained poll took %v, and its domain counts as served: %v", time.Since(began), live)
		}
		poll("elsewhere", "us", 0)
		expect("[a]")
		poll("b", "eu", 0)
		expect("[]")
		n.must(n.engine.Queues.SetDrained(n.Context(), "b", true))
		expect("[a b]")
		time.Sleep(time.Minute)
		expect("[]")
	})
}
