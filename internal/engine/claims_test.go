package engine_test

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

// doubting stores its first claim, and says that it does not know whether it has.
type doubting struct {
	store.Store
	doubted atomic.Bool
}

func (s *doubting) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	outcome, err := s.Store.Commit(ctx, batch)
	if err == nil && slices.ContainsFunc(outcome.Claims, func(c store.Claimed) bool { return c.Tasks != nil }) && !s.doubted.Swap(true) {
		return nil, fault.Unavailable("%w", &store.UncertainError{Cause: context.DeadlineExceeded, Claims: outcome.Claims})
	}
	return outcome, err
}

func TestAClaimOfUnknownOutcomeIsOfferedAgain(t *testing.T) {
	ctx := t.Context()
	db, err := sqlite.OpenMemory(ctx)
	succeed(t, err)
	defer db.Close()
	e := engine.New(engine.Options{
		Store: &doubting{Store: db}, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), Logger: slog.New(slog.DiscardHandler),
	})
	e.Launch()
	defer e.Stop(0)
	_, err = e.Start(ctx, new(requestFor(t, `{"name": "job", "taskReferenceName": "job"}`)))
	succeed(t, err)
	poll := queue.Poll{TaskTypes: []string{"job"}, Count: 1, Timeout: time.Minute}
	if _, err := e.Queues.Poll(ctx, poll); err == nil {
		t.Fatal("the first poll was answered")
	}
	if delivery, err := e.Queues.Poll(ctx, poll); err != nil || len(delivery.Tasks) != 1 {
		t.Fatalf("the next poll got %v, %v", delivery, err)
	}
}

func TestATaskThatIsGivenBackInAnOutageIsOfferedAgainAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, s := visitedEngine(t)
		e.Launch()
		_, err := e.Start(t.Context(), new(requestFor(t, `{"name": "job", "taskReferenceName": "job"}`)))
		succeed(t, err)
		poll := queue.Poll{TaskTypes: []string{"job"}, Count: 1, Timeout: 5 * time.Second}
		unsent, err := e.Queues.Poll(t.Context(), poll)
		succeed(t, err)
		s.down.Store(true)
		unsent.Release()
		time.Sleep(10 * time.Second)
		s.down.Store(false)
		if delivery, err := e.Queues.Poll(t.Context(), poll); err != nil || len(delivery.Tasks) != 1 {
			t.Fatalf("the next poll got %d tasks, %v", len(delivery.Tasks), err)
		}
	})
}
