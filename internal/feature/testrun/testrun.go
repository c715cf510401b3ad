// Package testrun runs a workflow on mocks, on a second engine whose store is in memory.
package testrun

import (
	"context"
	"log/slog"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

const (
	// maxSandboxBytes bounds what one test may write, since all of that stays in memory.
	maxSandboxBytes = 128 << 20
	// rowBytes is about what a row takes besides its payloads.
	rowBytes = 1200
)

var errSandboxFull = fault.New(fault.ErrTooLarge, "the test has written more than the limit of %d MB", maxSandboxBytes>>20)

// Runner gives each test an engine that shares the node's definitions and scripts, and nothing else. It has a store
// of its own, makes no calls and has no hooks, so whatever runs there has no effect outside.
type Runner struct {
	options engine.Options
	node    *engine.Engine
}

// New takes a node's engine, whose drain ends the tests, and the options that it was made with.
func New(options engine.Options, node *engine.Engine) *Runner {
	options = options.OrDefaults()
	options.Calls, options.Brokers, options.Logger = nil, nil, slog.New(slog.DiscardHandler)
	options.Neighbours, options.Quota = noNeighbours{}, nil
	return &Runner{options, node}
}

type noNeighbours struct{}

func (noNeighbours) Engine(_ context.Context, namespace string) (*engine.Engine, error) {
	return nil, fault.Invalid("a test does not reach the namespace %.100s: give the task a mock", namespace)
}

// sandbox is the engine of one test.
type sandbox struct {
	*engine.Engine
	options engine.Options
}

// Test runs a workflow on mocks and returns the Workflow.
func (r *Runner) Test(ctx context.Context, request *model.WorkflowTestRequest) (model.Raw, error) {
	scratch, err := sqlite.OpenMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.node.Intake(), func() { cancel(engine.ErrStopped) })()
	box := &sandbox{options: r.options}
	box.options.Store = &sandboxStore{Store: scratch, abandon: cancel}
	box.Engine = engine.New(box.options)
	box.Hooks.Event.Add(func(context.Context, *state.Event) error { return nil })
	box.Launch()
	defer box.Stop(0)
	shown, err := box.test(ctx, request)
	if ctx.Err() != nil {
		return shown, context.Cause(ctx)
	}
	return shown, err
}

type sandboxStore struct {
	store.Store
	abandon context.CancelCauseFunc
	written int
}

func (s *sandboxStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		change.MetaRevision = 0 // it counts the edits in the real store
		rows, bytes := engine.Weigh(change)
		s.written += rows*rowBytes + bytes
	}
	if s.written > maxSandboxBytes {
		s.abandon(errSandboxFull)
		return nil, errSandboxFull
	}
	return s.Store.Commit(ctx, batch)
}
