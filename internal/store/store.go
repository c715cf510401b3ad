package store

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Store is a database that holds runs, queues and metadata. It is safe for concurrent use.
type Store interface {
	Core
	Index
	Contents
	Close() error
}

// Core is what runs need in order to move: commits and claims, and reads of the rows of one run, queue or name.
type Core interface {
	Writer
	Runs
	Queues
	Metadata
	Entries
	Cluster
}

// Writer changes runs and queues.
type Writer interface {
	// Commit writes a batch in one transaction, and returns once that is on disk.
	// If the connection is lost while committing, it finds out what happened rather than write again.
	// After an error the batch is stored whole or not at all, and will not be stored once another write has succeeded.
	// Only if the database stayed away for too long is it unknown which, and the error then has a *UncertainError.
	Commit(ctx context.Context, batch *Batch) (*Outcome, error)

	// TakeDue leases up to limit each of the deadlines, messages and entries that are due at now, earliest first.
	// Each falls due again after its Backoff, unless a Change has replaced or consumed it by then.
	// A few times a second, a full page of entries is followed by a page without its commonest kind, which so holds up no other.
	TakeDue(ctx context.Context, now int64, limit int) (*Due, error)

	// HastenMessages makes the messages due at now that have backed off for longer than a lease.
	HastenMessages(ctx context.Context, now int64) error

	// TakeDeadlines leases those of some deadlines that are due at now, as TakeDue does.
	TakeDeadlines(ctx context.Context, now int64, addresses []state.TaskAddress) ([]Deadline, error)

	// Park undoes the claim of an attempt that cannot be handed out, and takes it off its queue until a Change replaces its Work.
	// That falls due rarely meanwhile, and is listed as Parked. It reports false if a Change has replaced it since the claim.
	Park(ctx context.Context, claimed *state.Task, now int64) (bool, error)
}

// Runs reads single runs. Payloads that are blobs come unloaded, except from Snapshot.
type Runs interface {
	// Run returns a header, whatever its Removal.
	Run(ctx context.Context, key state.Key) (*state.Run, error)
	// Headers returns the headers that exist of some distinct keys, in no order.
	Headers(ctx context.Context, keys []state.Key) ([]*state.Run, error)
	// Alias returns the key of the run with an id for which state.KeyIn fails, whatever its Removal.
	Alias(ctx context.Context, id string) (state.Key, error)
	Tasks(ctx context.Context, key state.Key, selection state.Select) ([]*state.Task, error)
	Items(ctx context.Context, key state.Key, selection state.RunItemSelect) ([]state.RunItem, error)
	// PageTasks returns a page of a run's attempts by N, and counts all that the filter keeps.
	PageTasks(ctx context.Context, key state.Key, filter TaskFilter) (Page[state.Task], error)
	Blob(ctx context.Context, key state.Key, id int64) ([]byte, error)
	// Blobs returns a Content for each ref.
	Blobs(ctx context.Context, refs []BlobRef, limit BlobLimit) ([]Content, error)
	Plan(ctx context.Context, hash string) ([]byte, error)
	// Snapshot returns a header and its attempts by N, as of one instant, with the blobs that fit the extent loaded.
	Snapshot(ctx context.Context, key state.Key, extent Extent) (*state.Run, []*state.Task, error)
	// LogSize returns how many lines a task's log has, and their bytes.
	LogSize(ctx context.Context, taskID string) (lines, bytes int, err error)
	// Logs returns a task's log by Time, and in the order written within one millisecond.
	Logs(ctx context.Context, taskID string) ([]state.Log, error)
}

// Queues reports on waiting work.
type Queues interface {
	// QueueSizes counts the Work of the named queues, or of all if none is named. Empty queues are left out.
	QueueSizes(ctx context.Context, queues ...string) (map[string]QueueSize, error)
	// Polls returns the last poll of each domain of a task type, or of all types if it is empty, by type and domain.
	Polls(ctx context.Context, taskType string) ([]Poll, error)
	// LimitUse says how much of a limit is taken at now. It counts only what the limit caps.
	LimitUse(ctx context.Context, limit state.Limit, now int64) (LimitUse, error)
	// PeekDeadlines lists up to limit deadlines that are due at now and come after one, in the order of TakeDue. It leases none.
	PeekDeadlines(ctx context.Context, now int64, after Deadline, limit int) ([]Deadline, error)
	// Holdings lists the Claimed work, but for that of the server's own queues. Ended attempts cost it nothing.
	Holdings(ctx context.Context) ([]Holding, error)
	// Parked lists up to limit deadlines and messages that were taken at least ParkedAfter times.
	Parked(ctx context.Context, limit int) ([]Parked, error)
}

// QueueSize counts a queue's Claimed work, and the rest as Waiting.
type QueueSize struct{ Waiting, Claimed int }

// LimitUse counts the Claimed work under a limit's name, and the claims within its window, of which the first was at OldestHandout.
type LimitUse struct {
	Claimed, HandedOut int
	OldestHandout      int64
}

// Holding is an attempt in a worker's hands.
type Holding struct {
	state.TaskAddress
	WorkerID, TaskType string
	UpdateTime         int64
}

// Poll is the last time that a worker asked for a task type in a domain.
type Poll struct {
	TaskType, Domain, WorkerID string
	Time                       int64
}

// Parked is a deadline, or else a message, that keeps failing.
type Parked struct {
	Deadline *state.TaskAddress
	Message  *state.MessageID
	Attempts int
	Due      int64
}

// Cluster lets the nodes that share a store help each other. Nothing but speed and fairness depends on it, except on Calm.
type Cluster interface {
	// Shared reports whether other processes may write to the store.
	Shared() bool
	// Far reports whether commits mostly wait for the network, so that they gain by overlapping. It is cheap.
	Far() bool
	// Now returns the database's time, from an offset that is measured now and then. It does no I/O.
	Now() int64
	// Announce tells other nodes that the topics have news. It never blocks; announcements are merged and may be lost.
	Announce(topics []string)
	// Listen calls heard with other nodes' topics until ctx ends, reconnecting as needed.
	Listen(ctx context.Context, heard func(topic string))
	// Hears reports whether Listen is connected. It is cheap.
	Hears() bool
	// Calm returns a context that ends once any node has written to the store since the call, and at times for no reason.
	// Another node's write may take a second or two to show. Unlike an announcement, it is never missed. It does no I/O.
	Calm() context.Context
	// LeaseRun reserves a run for a node until the given time or that node's next Change of it, unless another node's
	// lease lasts beyond now. Meanwhile other nodes' Changes of the run meet ErrStale. It leaves the revision alone.
	LeaseRun(ctx context.Context, key state.Key, node, now, until int64) (bool, error)
	// OlderNodes reports whether nodes of an older format may still serve, and the oldest. Until none does, nothing may be
	// written that they would misread. It is cheap, and never goes back.
	OlderNodes() (format int64, some bool)
	// LowOnSpace reports whether the disk is so full that only running work should go on. It is cheap.
	LowOnSpace() bool
}
