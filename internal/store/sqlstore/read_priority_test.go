package sqlstore

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// stuckDriver counts its reads of each kind, which last until the test ends.
type stuckDriver struct {
	Driver
	scans, others atomic.Int64
}

func (*stuckDriver) Dialect() Dialect { return Dialect{} }

func (d *stuckDriver) Read(ctx context.Context, mode ReadMode, _ func(Session) error) error {
	if mode == TableScan {
		d.scans.Add(1)
	} else {
		d.others.Add(1)
	}
	<-ctx.Done()
	return ctx.Err()
}

func TestSearchesAndLargeReadsLeaveConnectionsToWhatWritesRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, db := t.Context(), new(stuckDriver)
		s := New(db)
		want := func(scans, others int64) {
			t.Helper()
			if synctest.Wait(); db.scans.Load() != scans || db.others.Load() != others {
				t.Errorf("%d surveys and %d other reads have a connection, not %d and %d", db.scans.Load(), db.others.Load(), scans, others)
			}
		}
		for range 10 {
			go func() { _, _ = s.SearchRuns(ctx, store.Search[state.Run]{}) }()
			go func() { _, _, _ = s.Snapshot(store.LowPriority(ctx), 1, store.WholeRun) }()
		}
		want(ScanConns-1, lowPriorityConns)
		go func() { _, _ = s.ListRuns(ctx, store.RunFilter{Name: "order", IdempotencyKey: "key"}) }()
		go func() { _, _ = s.ListRuns(ctx, store.RunFilter{CorrelationID: "key"}) }()
		go func() { _, _ = s.FindEntries(ctx, store.EntryFilter{}) }()
		want(ScanConns, lowPriorityConns+2)
	})
}
