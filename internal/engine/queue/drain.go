package queue

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

const (
	// resumeCheck is how often a drained worker's waiting poll looks whether the worker was resumed.
	resumeCheck       = 500 * time.Millisecond
	foundDrainedBytes = 1 << 20
)

// errDrained ends a drained worker's poll. It never leaves the package.
var errDrained = errors.New("the worker is drained")

// drains holds only hints. A claim reads its worker's drain in its own transaction, so no node needs telling.
type drains struct {
	state atomic.Int32
	// found has the workers that were last found drained. Their polls stay out of the queues.
	found *cache.Cache[string, struct{}]
}

// The values of drains.state. Only a node that has its store to itself can know that there are noDrains.
const (
	drainsUnknown int32 = iota
	noDrains
	someDrains
)

func (d *drains) note(workerID string) {
	const overhead = 64
	d.state.Store(someDrains)
	d.found.Put(workerID, struct{}{}, overhead+len(workerID))
}

// refuseDrained returns errDrained for a worker that was found drained before, and still is.
func (qs *Queues) refuseDrained(ctx context.Context, workerID string) error {
	d := &qs.drains
	switch known := d.state.Load(); {
	case known == drainsUnknown && !qs.waiting.shared:
		// After a failure the claims look for themselves.
		if workers, err := qs.drainedWorkers(ctx, 1); err == nil && len(workers) == 0 {
			d.state.CompareAndSwap(drainsUnknown, noDrains)
		} else if err == nil {
			d.state.Store(someDrains)
		}
		return nil
	case known != someDrains:
		return nil
	}
	if _, found := d.found.Get(workerID); !found {
		return nil
	}
	drain, err := qs.store.Entry(ctx, state.DrainOf(workerID))
	switch {
	case err != nil && ctx.Err() == nil:
		return err
	case err != nil || drain.Version != 0:
		return errDrained
	}
	d.found.Drop(workerID)
	return nil
}

// sitOut has a drained worker's poll wait a little, and returns how much time it then has left.
func (qs *Queues) sitOut(ctx context.Context, until int64) time.Duration {
	left := func() time.Duration {
		if ctx.Err() != nil || qs.intake.Err() != nil {
			return 0
		}
		return time.Duration(until-qs.clock.Now()) * time.Millisecond
	}
	if wait := min(left(), resumeCheck); wait > 0 {
		qs.clock.Wait(ctx, nil, wait)
	}
	return left()
}

func unlessDrained(err error) error {
	if errors.Is(err, errDrained) {
		return nil
	}
	return err
}

// SetDrained stops or resumes the handing out of tasks to a worker, on every node.
func (qs *Queues) SetDrained(ctx context.Context, workerID string, drained bool) error {
	if err := validate.Storable("the worker id", workerID); err != nil {
		return err
	}
	if drained {
		qs.drains.note(workerID) // first, so that every claim after the commit looks
	}
	return entries.Edit(ctx, qs.store, state.DrainOf(workerID), func(entry *state.Entry) error {
		if drained == (entry.Version != 0) {
			return nil
		}
		entry.Time, entry.Body = qs.clock.Now(), []byte(workerID)
		return qs.host.CommitEntry(state.EntryWrite{Entry: *entry, Labels: state.Labels{Status: state.Paused}, Delete: !drained})
	})
}

// DrainedWorkers lists the ids of those that are drained, in the order in which they were.
func (qs *Queues) DrainedWorkers(ctx context.Context) ([]string, error) {
	return qs.drainedWorkers(ctx, math.MaxInt32)
}

func (qs *Queues) drainedWorkers(ctx context.Context, most int) ([]string, error) {
	page, err := qs.store.FindEntries(ctx, store.EntryFilter{Kind: state.Drains, Size: most})
	return slice.Map(page.Hits, func(entry *state.Entry) string { return string(entry.Body) }), err
}
