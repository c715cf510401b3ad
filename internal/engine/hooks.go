package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
)

// Hook lists the functions that the engine calls at one point, in the order in which they were added.
type Hook[F any] []F

// Add must be called before Launch.
func (h *Hook[F]) Add(f F) { *h = append(*h, f) }

// Hooks are the points at which features join the engine.
// The functions for a message are called at least once, and all of them again until none has failed.
type Hooks struct {
	// Event is called for one run's events in order.
	Event Hook[func(ctx context.Context, event *state.Event) error]
	// EarlyOutcome is told what became of a result that came before its task.
	EarlyOutcome Hook[func(ctx context.Context, outcome *state.EarlyOutcome) error]
	// Unrouted is given an event that its broker had no queue for.
	Unrouted Hook[func(ctx context.Context, event *state.Event) error]
	// Due is called for every entry that has fallen due. It must not block, and must see the entries of its own kinds rewritten.
	Due Hook[func(ref state.EntryRef)]
	// Observers return new entries to commit with a transition. Its decision may be made again, so they change nothing.
	Observers Hook[func(source graph.Source, transition decider.Transition) []state.EntryWrite]
	// Changing may read entries, and edit those of a decided Change. If one of them changes first, the decision is made again.
	// It is called for every step, so it reads nothing for a run that is not its concern.
	Changing Hook[func(ctx context.Context, change *state.Change) error]
	// Twins are the features that are called by their like in the node's other namespaces.
	Twins Hook[any]
	// Starting returns commands for a run that is about to begin, and entries that commit with it once those have been applied.
	// The view guards the start. It may be called again, so it changes nothing.
	Starting Hook[func(ctx context.Context, view *catalog.View, name, id string) ([]decider.Command, func() []state.EntryWrite, error)]
	// Mocked, unless nil, is decider.Conditions.Mocked.
	Mocked func(t *state.Task) bool
	// WatchTasks makes tasks' changes transitions too.
	WatchTasks bool
	// Claimed is called with tasks that are about to be handed to a worker.
	Claimed Hook[func(tasks []*state.Task)]
	// Polling is told of a worker's poll as it begins, and Reported of a stored result for a task that a worker had claimed.
	Polling  Hook[func(poll queue.Poll)]
	Reported Hook[func(workerID string, t *state.Task)]
	// Polled is told how many tasks a worker's poll has claimed.
	Polled Hook[func(taskType string, tasks int)]
	// OverQuota is told the name of a quota that has refused a start.
	OverQuota Hook[func(quota string)]
	// Trace returns the trace of a run that no other has launched, given its starter's or the last function's, which may be nil.
	Trace Hook[func(starter *state.Trace) *state.Trace]
}

// Deliver gives a message to a hook's functions, until one fails.
func Deliver[M any](ctx context.Context, hook Hook[func(context.Context, M) error], message M) error {
	for _, handle := range hook {
		if err := handle(ctx, message); err != nil {
			return err
		}
	}
	return nil
}
