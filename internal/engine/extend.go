package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Hooks are how events, callbacks and schedules join the engine. Set them before Launch.
// A hook for a message or an entry is called at least once, and again until it has succeeded.
type Hooks struct {
	// Event is called for one run's events in order.
	Event      func(ctx context.Context, event *state.Event) error
	Settlement func(ctx context.Context, settlement *state.EarlyOutcome) error
	// Unrouted is given an event that its broker had no queue for.
	Unrouted func(event *state.Event) error
	// Due is called for an entry of its kind that has fallen due. It must not block, and must see the entry rewritten.
	Due map[state.EntryKind]func(ref state.EntryRef)
	// Observers return new entries to commit with a happening. Its decision may be made again, so they change nothing.
	Observers []func(source graph.Source, happening decider.Transition) []state.EntryWrite
	// Starting returns commands for a run that is about to begin, and entries that commit with it once those have been applied.
	// The view guards the start. It may be called again, so it changes nothing.
	Starting func(ctx context.Context, view *catalog.View, name, id string) ([]decider.Command, func() []state.EntryWrite, error)
	// WatchTasks makes tasks' changes happenings too.
	WatchTasks bool
	// Claimed is called with tasks that are about to be handed to a worker.
	Claimed func(tasks []*state.Task)
	// Polled is told how many tasks a worker's poll has claimed.
	Polled func(taskType string, tasks int)
	// Trace gives a run that no other has launched its place, from its starter's, which may be nil.
	Trace func(starter *state.Trace) *state.Trace
}

// Errand runs a task in the background. Stop waits for it; its first context ends with Drain, its second with Stop.
func (e *Engine) Errand(task func(intake, life context.Context)) {
	e.errands.Go(func() { task(e.intake, e.life) })
}

// Header returns a present run, without its large payloads.
func (e *Engine) Header(ctx context.Context, id string) (*state.Run, error) { return e.header(ctx, id) }

// Read calls use with a source that reads a run from the store, and returns the store's first error.
func (e *Engine) Read(ctx context.Context, key state.Key, use func(graph.Source)) error {
	return e.read(ctx, key, func(source *storedRun) { use(source) })
}

// Record commits entries and messages that belong to no run, and waits a while for the messages to take effect.
// It fails with store.ErrEntry if an entry is not as it was read.
func (e *Engine) Record(entries []state.EntryWrite, messages ...*state.Message) error {
	change := &state.Change{Key: e.newKey(), Entries: entries}
	for _, message := range messages {
		body, err := message.Encode()
		if err != nil {
			return err
		}
		// Keys of two nodes may clash, and no run guards this one, so the number is random.
		change.Sent = append(change.Sent, state.Envelope{ID: state.MessageID{From: change.Key, Seq: -2 - int64(e.Runtime.Uint64()>>2)}, Body: body})
	}
	if err := e.commit(&pendingChange{change: change}); errors.Is(err, store.ErrStale) {
		return e.Record(entries, messages...) // a run has that key
	} else if err != nil {
		return err
	}
	cascade := newGroup(e.Runtime)
	e.followUp(change, []*group{cascade})
	cascade.Wait(cascadeWait)
	return nil
}

// StartMarked starts a run and commits the entries that marks returns for its id, or else does neither.
// Any commands are applied before the first task starts.
// If an idempotency key leads to an existing run, created is false and nothing is written.
func (e *Engine) StartMarked(ctx context.Context, request *model.StartWorkflowRequest, origin state.Origin,
	marks func(id string) []state.EntryWrite, then ...decider.Command,
) (id string, created bool, err error) {
	c := &creation{request: request, origin: origin, marks: marks, then: then}
	id, err = e.startForClient(ctx, c)
	return id, err == nil && id == c.id, err
}

// ApplyMarked applies a command to a run and commits the entries that marks returns once it has succeeded, or else does neither.
// The run is named by its id or, if that is empty, by its key. It fails with store.ErrEntry if an entry is not as it was read.
func (e *Engine) ApplyMarked(ctx context.Context, id string, key state.Key, command decider.Command, marks func() []state.EntryWrite) (err error) {
	if id != "" {
		if key, err = e.keyOf(ctx, id); err != nil {
			return err
		}
	}
	if err = e.submit(key, &job{command: command, id: id, marks: marks}); errors.Is(err, errNoRun) && id != "" {
		return noSuchRun(id)
	}
	return err
}

// ApplyUnder applies the command that choose returns for the metadata, which then guards the Change. It may choose again.
func (e *Engine) ApplyUnder(key state.Key, choose func(*catalog.View) (decider.Command, error)) error {
	return e.submit(key, &job{choose: choose, record: 1}) // so that a small run is read in one go
}
