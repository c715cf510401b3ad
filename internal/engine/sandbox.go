package engine

import (
	"context"
	"log/slog"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

// maxSandboxBytes bounds what one test may write, since all of that stays in memory.
const maxSandboxBytes = 128 << 20

var errSandboxFull = fault.New(fault.ErrTooLarge, "the test has written more than the limit of %d MB", maxSandboxBytes>>20)

// inSandbox calls use with an engine that shares this one's definitions and scripts, and nothing else. It has a store
// of its own, no callers and no hooks, so whatever runs there has no effect outside.
func (e *Engine) inSandbox(ctx context.Context, use func(context.Context, *Engine) error) error {
	scratch, err := sqlite.OpenMemory(ctx)
	if err != nil {
		return err
	}
	defer scratch.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(e.intake, func() { cancel(errStopped) })()
	box := New(Options{
		Store: &sandboxStore{Store: scratch, abandon: cancel}, Catalog: e.Catalog, Scripts: e.Scripts, Runtime: e.Runtime, ClockJumps: e.ClockJumps,
		Logger: slog.New(slog.DiscardHandler), Zone: e.Zone, ServerVariable: e.ServerVariable, Steps: e.Steps, Limits: e.Limits,
	})
	box.callers = nil
	box.Hooks.Event.Add(func(context.Context, *state.Event) error { return nil })
	box.Launch()
	defer box.Stop(0)
	if err = use(ctx, box); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type sandboxStore struct {
	store.Store
	abandon context.CancelCauseFunc
	written int
}

func (s *sandboxStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		change.MetaRevision = 0 // it counts the edits in the real store
		rows, bytes := weigh(change)
		s.written += rows*recordBytes + bytes
	}
	if s.written > maxSandboxBytes {
		s.abandon(errSandboxFull)
		return nil, errSandboxFull
	}
	return s.Store.Commit(ctx, batch)
}
