package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// slowStore takes its time over each row, as a real disk does.
type slowStore struct{ store.Store }

func (s slowStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		for _, write := range change.Tasks {
			if write.Before != nil && change.After != nil && change.After.Status != model.WorkflowTerminated {
				time.Sleep(10 * time.Millisecond)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	return s.Store.Commit(ctx, batch)
}

// neighbours are two namespaces of one node, in fake time.
type neighbours struct {
	*testing.T
	home, other *engine.Engine
	stores      []store.Store
}

// crowds has each way of being one party: how many runs there are, and their key.
var crowds = []struct {
	runs int
	key  string
}{{1, ""}, {100, "batch"}}

func withNeighbours(t *testing.T, slots int, calls task.Call, test func(neighbours)) {
	synctest.Test(t, func(t *testing.T) {
		n, shared := neighbours{T: t}, engine.NewSlots(slots)
		launch := func(name string) *engine.Engine {
			db, err := sqlite.OpenMemory(t.Context())
			succeed(t, err)
			e := engine.New(engine.Options{
				Namespace: name, Slots: shared, Store: slowStore{db}, Catalog: catalog.New(db, catalog.Options{Now: db.Now}),
				Calls: task.Registry{model.TypeHTTP: calls}, Logger: slog.New(slog.DiscardHandler),
			})
			e.Launch()
			n.stores = append(n.stores, db)
			t.Cleanup(func() {
				e.Stop(0)
				succeed(t, db.Close())
			})
			return e
		}
		n.home, n.other = launch("home"), launch("other")
		test(n)
	})
}

func (n neighbours) start(e *engine.Engine, key, tasks string) string {
	request := requestFor(n.T, tasks)
	request.FairnessKey = key
	id, err := e.Start(n.Context(), &request)
	succeed(n.T, err)
	return id
}

// crowd starts runs at home that have so many copies of a task in all, side by side.
func (n neighbours) crowd(runs int, key string, size int, task string) (ids []string) {
	for range runs {
		ids = append(ids, n.start(n.home, key, fmt.Sprintf(`{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "loopOver": [%s],
			"inputParameters": {"items": [%s0], "batchSize": 1, "maxConcurrency": %d}}`, task, strings.Repeat("0,", size/runs-1), size)))
	}
	return ids
}

func (n neighbours) status(e *engine.Engine, id string) model.WorkflowStatus {
	run, err := e.Runs.Header(n.Context(), id)
	succeed(n.T, err)
	return run.Status
}

// expectBystanders starts a run in each namespace, which must be over a second after it could be.
func (n neighbours) expectBystanders(task string, takes time.Duration) {
	n.Helper()
	began := time.Now()
	ids := []string{n.start(n.home, "", task), n.start(n.other, "", task)}
	time.Sleep(time.Until(began.Add(takes + time.Second)))
	for i, e := range []*engine.Engine{n.home, n.other} {
		if status := n.status(e, ids[i]); status != model.WorkflowCompleted {
			n.Errorf("the bystander in %s is %s", e.Namespace(), status)
		}
	}
}

func waitFor(seconds int) string {
	return fmt.Sprintf(`{"name": "wait", "taskReferenceName": "wait", "type": "WAIT", "inputParameters": {"duration": "%ds"}}`, seconds)
}

func TestATimerIsNotLateBesideACrowdOfThem(t *testing.T) {
	for _, c := range crowds {
		withNeighbours(t, 8, nil, func(n neighbours) {
			ids := n.crowd(c.runs, c.key, 600, waitFor(10))
			time.Sleep(10 * time.Second)
			n.expectBystanders(waitFor(2), 2*time.Second)
			last := ids[len(ids)-1]
			if n.status(n.home, last) != model.WorkflowRunning {
				n.Fatal("the crowd was over too soon to be in anyone's way")
			}
			time.Sleep(40 * time.Second)
			for _, id := range ids {
				if status := n.status(n.home, id); status != model.WorkflowCompleted {
					n.Fatalf("one of %d runs is left %s", c.runs, status)
				}
			}
		})
	}
}

func TestTerminatingATreeDelaysNobody(t *testing.T) {
	const child = `{"name": "child", "taskReferenceName": "child", "type": "SUB_WORKFLOW",
		"subWorkflowParam": {"name": "leaf", "workflowDefinition": {"name": "leaf", "tasks": [{"name": "ask", "taskReferenceName": "ask", "type": "HUMAN"}]}}}`
	withNeighbours(t, 8, nil, func(n neighbours) {
		open := func() int {
			runs, err := n.stores[0].OpenRuns(n.Context())
			succeed(n.T, err)
			return runs
		}
		root := n.crowd(1, "", 400, child)[0]
		time.Sleep(30 * time.Second)
		go func() { _ = n.home.Terminate(n.Context(), root, "not needed", false) }()
		time.Sleep(100 * time.Millisecond)
		n.expectBystanders(waitFor(1), time.Second)
		during := open()
		time.Sleep(30 * time.Second)
		if after := open(); during == 0 || after != 0 {
			n.Errorf("%d runs were open beside the bystanders, and %d are left", during, after)
		}
	})
}
