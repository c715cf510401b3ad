package engine_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// visited counts the transactions that an engine begins by itself, and can be down.
type visited struct {
	store.Store
	visits atomic.Int64
	down   atomic.Bool
}

func (s *visited) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	if s.visits.Add(1); s.down.Load() {
		return nil, fault.Unavailable("it is down")
	}
	return s.Store.Commit(ctx, batch)
}

func (s *visited) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	if s.visits.Add(1); s.down.Load() {
		return nil, fault.Unavailable("it is down")
	}
	return s.Store.TakeDue(ctx, now, limit)
}

func visitedEngine(t *testing.T) (*engine.Engine, *visited) {
	db, err := sqlite.OpenMemory(t.Context())
	succeed(t, err)
	s := &visited{Store: db}
	e := engine.New(engine.Options{
		Store: s, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), Calls: task.Registry{}, Logger: slog.New(slog.DiscardHandler),
	})
	t.Cleanup(func() {
		e.Stop(0)
		succeed(t, db.Close())
	})
	return e, s
}

func TestAnIdleEngineLeavesItsStoreAloneYetKeepsTimeAndKnowsOfOutages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home, homeStore := visitedEngine(t)
		idle, idleStore := visitedEngine(t)
		idle.RestBeside(home)
		home.Launch()
		idle.Launch()
		id, err := idle.Start(t.Context(), new(requestFor(t,
			`{"name": "w", "taskReferenceName": "w", "type": "WAIT", "inputParameters": {"duration": "5m"}}`)))
		succeed(t, err)
		time.Sleep(10 * time.Second)
		before := idleStore.visits.Load()
		homeStore.down.Store(true)
		time.Sleep(time.Minute)
		homeStore.down.Store(false)
		time.Sleep(3 * time.Minute)
		if visits := idleStore.visits.Load() - before; visits != 0 {
			t.Errorf("it began %d transactions at rest", visits)
		}
		time.Sleep(time.Minute)
		key, _ := state.KeyIn(id)
		run, err := idleStore.Run(t.Context(), key)
		succeed(t, err)
		if took := run.EndTime - run.StartTime; run.Status != model.WorkflowCompleted || took > 301_000 {
			t.Errorf("a wait of 5 minutes is %s after %d ms", run.Status, took)
		}
		if idle.UpSince() != home.UpSince() || idle.UpSince() <= run.StartTime {
			t.Errorf("it is up since %d, and the node since %d", idle.UpSince(), home.UpSince())
		}
	})
}
