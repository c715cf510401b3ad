package engine_test

import (
	"bytes"
	"context"
	"fmt"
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
	"github.com/attacca-engine/attacca/internal/task/outbound"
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

// endlessCalls never get an answer.
type endlessCalls struct{ begun, cancelled atomic.Int64 }

func (c *endlessCalls) Run(ctx context.Context, _ task.Request) task.Result {
	c.begun.Add(1)
	<-ctx.Done()
	c.cancelled.Add(1)
	return task.Result{Failed: true}
}

func TestACancelledCallIsBrokenOffOnlyOnceTheNodeIsFull(t *testing.T) {
	slots := int64(outbound.MaxCalls())
	calls := new(endlessCalls)
	withCaller(t, calls, func(t *testing.T, e *engine.Engine, start func() string) {
		expect := func(begun, cancelled int64) {
			t.Helper()
			time.Sleep(2500 * time.Millisecond)
			if calls.begun.Load() != begun || calls.cancelled.Load() != cancelled {
				t.Fatalf("%d calls began and %d were broken off, want %d and %d", calls.begun.Load(), calls.cancelled.Load(), begun, cancelled)
			}
		}
		first := start()
		synctest.Wait()
		succeed(t, e.Terminate(t.Context(), first, "not needed", false))
		expect(1, 0)
		for range slots + 1 {
			start()
		}
		expect(slots+1, 1)
	})
}

func TestOneRunLeavesSlotsToOthers(t *testing.T) {
	slots := int64(outbound.MaxCalls())
	calls := new(endlessCalls)
	withCaller(t, calls, func(t *testing.T, e *engine.Engine, start func() string) {
		wide := fmt.Sprintf(`{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "loopOver": [%s],
			"inputParameters": {"items": [%s0], "batchSize": 1, "maxConcurrency": %d}}`, callTask, strings.Repeat("0,", int(slots)), slots+1)
		for range 2 {
			_, err := e.Start(t.Context(), new(requestFor(t, wide)))
			succeed(t, err)
			time.Sleep(time.Second)
			before := calls.begun.Load()
			if before < slots*3/4 || before >= slots {
				t.Fatalf("wide runs hold %d of %d slots", before, slots)
			}
			start()
			time.Sleep(time.Second)
			if calls.begun.Load() != before+1 {
				t.Fatalf("%d calls became %d", before, calls.begun.Load())
			}
		}
	})
}
