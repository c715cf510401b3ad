package sqlstore

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// ScanConns is how many connections a Driver has for table scans alone. One is left to the short ones.
	ScanConns = 4
	// lowPriorityConns is how many of its other connections for reads may be busy with those that are store.LowPriority.
	lowPriorityConns = 2
)

// prioritized is a Driver on which searches and large reads cannot take the connections that writes need for their look-ups.
// It passes every long table scan on as store.LowPriority.
type prioritized struct {
	Driver
	scans, others chan struct{}
}

func prioritize(db Driver) Driver {
	return prioritized{db, make(chan struct{}, ScanConns-1), make(chan struct{}, lowPriorityConns)}
}

func (r prioritized) Read(ctx context.Context, mode ReadMode, work func(Session) error) error {
	slots := r.others
	switch {
	case mode == ShortTableScan:
		return r.Driver.Read(ctx, TableScan, work)
	case mode == TableScan:
		ctx, slots = store.LowPriority(ctx), r.scans
	case !store.IsLowPriority(ctx):
		return r.Driver.Read(ctx, mode, work)
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return r.Driver.Read(ctx, mode, work)
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(3 * ReadTimeout):
		return fault.Unavailable("too many searches and large reads are under way; try again")
	}
}
