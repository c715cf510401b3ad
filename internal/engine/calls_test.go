package engine_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

const callTask = `{"name": "call", "taskReferenceName": "call", "type": "HTTP",
	"inputParameters": {"uri": "http://127.0.0.1/"}, "taskDefinition": {"name": "call", "retryCount": 0}}`

// withCaller runs a test in fake time, on an engine whose HTTP tasks go to calls.
func withCaller(t *testing.T, calls task.Call, test func(t *testing.T, e *engine.Engine, start func() string)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.OpenMemory(t.Context())
		succeed(t, err)
		defer db.Close()
		e := engine.New(engine.Options{
			Store: choosyStore{db}, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), Calls: task.Registry{model.TypeHTTP: calls}, Logger: slog.New(slog.DiscardHandler),
		})
		e.Launch()
		defer e.Stop(0)
		test(t, e, func() string {
			id, err := e.Start(t.Context(), new(requestFor(t, callTask)))
			succeed(t, err)
			return id
		})
	})
}

// choosyStore refuses the output of countedCalls.
type choosyStore struct{ store.Store }

func (s choosyStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		for _, write := range change.Tasks {
			if write.After != nil && bytes.Contains(write.After.Output.Data, []byte("unstorable")) {
				return nil, fault.Invalid("the output is refused")
			}
		}
	}
	return s.Store.Commit(ctx, batch)
}

type countedCalls struct{ atomic.Int64 }

func (c *countedCalls) Run(context.Context, task.Request) task.Result {
	c.Add(1)
	return task.Result{Output: []byte(`{"response":"unstorable"}`)}
}

func TestACallWhoseOutcomeIsRefusedFailsItsTask(t *testing.T) {
	calls := new(countedCalls)
	withCaller(t, calls, func(t *testing.T, e *engine.Engine, start func() string) {
		id := start()
		time.Sleep(time.Minute)
		run, err := e.Runs.Header(t.Context(), id)
		succeed(t, err)
		if run.Status != model.WorkflowFailed || !strings.Contains(run.Reason, "the output is refused") || calls.Load() != 1 {
			t.Errorf("after %d calls the run is %s: %s", calls.Load(), run.Status, run.Reason)
		}
	})
}

// endlessCalls never get an answer, unless their task is named quick.
type endlessCalls struct{ begun, cancelled atomic.Int64 }

func (c *endlessCalls) Run(ctx context.Context, request task.Request) task.Result {
	if request.Task.Ref == "quick" {
		return task.Result{}
	}
	c.begun.Add(1)
	<-ctx.Done()
	c.cancelled.Add(1)
	return task.Result{Failed: true}
}

var quickCall = strings.ReplaceAll(callTask, `"call"`, `"quick"`)

func TestACancelledCallIsBrokenOffOnlyOnceItsSlotIsNeeded(t *testing.T) {
	calls := new(endlessCalls)
	withNeighbours(t, 64, calls, func(n neighbours) {
		expect := func(cancelled int64) {
			n.Helper()
			time.Sleep(2500 * time.Millisecond)
			if calls.cancelled.Load() != cancelled {
				n.Fatalf("%d calls were broken off, want %d", calls.cancelled.Load(), cancelled)
			}
		}
		first := n.start(n.home, "", callTask)
		time.Sleep(time.Second)
		succeed(n.T, n.home.Terminate(n.Context(), first, "not needed", false))
		expect(0)
		n.crowd(64, "", 64, callTask)
		expect(1)
	})
}

func TestCallsThatNeverEndLeaveSlotsToOthers(t *testing.T) {
	for _, c := range crowds {
		calls := new(endlessCalls)
		withNeighbours(t, 128, calls, func(n neighbours) {
			for _, suffix := range []string{"1", "2", "3"} {
				key := c.key
				if key != "" {
					key += suffix
				}
				n.crowd(c.runs, key, 200, callTask)
				time.Sleep(15 * time.Second) // longer than a lease
				if begun := calls.begun.Load(); begun < 128/2 || begun >= 128 {
					n.Fatalf("%d calls have begun in 128 slots", begun)
				}
				n.expectBystanders(quickCall, 0)
			}
		})
	}
}

func TestANamespaceOfManyKeysLeavesSlotsToAnother(t *testing.T) {
	calls := new(endlessCalls)
	withNeighbours(t, 64, calls, func(n neighbours) {
		n.crowd(100, "", 100, callTask)
		time.Sleep(5 * time.Second)
		// The other's claim has waited since there was room for more than there is now.
		home := n.home
		n.home = n.other
		n.crowd(1, "", 100, callTask)
		time.Sleep(5 * time.Second)
		id := n.start(n.other, "", quickCall)
		time.Sleep(time.Second)
		if status, begun := n.status(n.other, id), calls.begun.Load(); status != model.WorkflowCompleted || begun >= 64 {
			n.Errorf("beside %d calls, most of them in %s, the bystander is %s", begun, home.Namespace(), status)
		}
	})
}
