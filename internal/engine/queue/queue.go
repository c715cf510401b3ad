// Package queue hands out tasks: long polls, pauses, drained workers, the log of who has polled, and the queues' sizes.
//
// The queues themselves are rows in the store. Here polls wait in memory, and cost the store nothing until a commit or
// another node's announcement says that there may be work. Their claims then go in the same transaction as the Change
// that made it. So the package writes nothing itself: for each transaction, the engine's committer calls
// [Queues.Gather], writes the [Batch], and calls [Queues.Answer] or [Queues.Fail].
//
// A poll may wait on several queues (waiting.go). Each transaction divides its free slots among them (offer.go).
package queue

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Clock is the part of the engine's Runtime that the queues use.
type Clock interface {
	Now() int64
	Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool
}

// Host does what needs a task's run, which the queues never read.
type Host interface {
	// Render returns a claimed task as its worker gets it.
	Render(t *state.Task) ([]byte, error)
	// Release applies the command to its task's run, and calls done later.
	Release(release *decider.Release, done func(error))
	// GiveBack is Release for a caller that does not wait. It tries again until the store is available, or the node drains.
	GiveBack(release *decider.Release)
	// Park takes a claimed task off its queue, and reports whether it has.
	Park(t *state.Task, cause error) bool
	CommitEntry(write state.EntryWrite) error
	// Calm returns a context that ends with the next write to the store, or with Intake. It may have ended already.
	Calm() context.Context
	// These only observe: a poll that begins, how many tasks it has got, and those that are about to be sent.
	Polling(poll Poll)
	Polled(taskType string, tasks int)
	Claimed(tasks []*state.Task)
}

// Options are all required.
type Options struct {
	Store store.Store
	Clock Clock
	Host  Host
	// Intake ends when the node drains.
	Intake context.Context
	// Wake asks for a call of Gather. It must not block.
	Wake func()
}

// Queues is one node's side of the task queues. It is safe for concurrent use.
type Queues struct {
	store   store.Store
	clock   Clock
	host    Host
	intake  context.Context
	waiting waitingPolls
	log     pollLog
	drains  drains
}

// New returns queues on which no poll waits.
func New(options Options) *Queues {
	return &Queues{
		store: options.Store, clock: options.Clock, host: options.Host, intake: options.Intake,
		drains:  drains{found: cache.New[string, struct{}](foundDrainedBytes)},
		log:     pollLog{polls: map[pollKey]*seenPoll{}},
		waiting: waitingPolls{shared: options.Store.Shared(), wake: options.Wake, byName: map[string]*queue{}},
	}
}
