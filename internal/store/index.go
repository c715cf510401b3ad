package store

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// Index looks across runs, and sums them up. It reads the rows that Commit writes, so it is never behind. Blobs come unloaded.
type Index interface {
	// SearchRuns finds present and archived runs.
	SearchRuns(ctx context.Context, search Search[state.Run]) (Page[state.Run], error)
	// SearchTasks finds the attempts of present runs.
	SearchTasks(ctx context.Context, search Search[state.Task]) (Page[state.Task], error)
	// SearchRunsByTasks finds the distinct runs that hold an attempt matching Where, which is about tasks.
	// Order is about runs.
	SearchRunsByTasks(ctx context.Context, search Search[state.Run]) (Page[state.Run], error)
	// ListRuns returns present runs, newest first by Key.
	ListRuns(ctx context.Context, filter RunFilter) ([]RunRef, error)

	// GroupTasks counts a run's attempts in the database. It returns the oldest limit groups, by Newest.
	GroupTasks(ctx context.Context, run *state.Run, limit int) ([]TaskGroup, error)
	// Lifetimes visits, in no order and as of one instant, each present or archived run that was open at any time from
	// one to the other, inclusive. A workflow name, unless empty, narrows them. Runs that ended earlier cost nothing.
	// The visitor does not use the store.
	Lifetimes(ctx context.Context, workflow string, from, to int64, visit func(Lifetime)) error
	// Tokens sums up, for each workflow name and in no order, the own tokens of the runs from one key to before the other.
	// A workflow name, unless empty, narrows them.
	Tokens(ctx context.Context, workflow string, from, to state.Key) ([]model.WorkflowTokens, error)
	// OpenRuns counts the runs that have not ended.
	OpenRuns(ctx context.Context) (int, error)
	OpenRunsByWorkflow(ctx context.Context) (map[string]int, error)
	// OpenTopRuns counts those of them that have no parent.
	OpenTopRuns(ctx context.Context) (int, error)
	// Backlogs describes the queues that hold Work, in no order.
	Backlogs(ctx context.Context) ([]Backlog, error)
	Failures
	Approvals
}

// Failures finds what has gone wrong, without reading what has not.
type Failures interface {
	// FailedRuns sums up, for each workflow name, the present FAILED and TIMED_OUT runs that ended after that name's time.
	// A name without any is left out. Its cost follows the number of names, since each count stops at FailedRunsLimit.
	FailedRuns(ctx context.Context, after map[string]int64) ([]FailedRuns, error)
	// Overdue visits the tags that start with state.OverduePrefix, in no order. The visitor does not use the store.
	Overdue(ctx context.Context, visit func(workflow string, at state.TaskAddress, since int64)) error
	// TallyEntries sums up, for each name in after, the entries of a kind and status that are later than its time.
	// A name is an entry's Subject or, if it has none, its Topic. One without entries is left out.
	TallyEntries(ctx context.Context, kind state.EntryKind, status string, after map[string]int64) (map[string]EntryTally, error)
}

// CountLimit is where a search stops counting its hits, unless its page lies beyond.
const CountLimit = 10000

// Search asks for one page. The default Order is newest first; ties fall to run key and attempt number.
type Search[T any] struct {
	Where       *query.Expr
	Order       []query.Order
	Start, Size int
	// Keep, if set, is a further test, tried on each match of Where.
	Keep func(*T) bool
	// KeepBlob, if set, may yet keep a match that Keep did not, for what its input or output holds if that is a blob.
	KeepBlob func(hit *T, data []byte) bool
	// SkipCount leaves the Total of a search without Keep at 0.
	SkipCount bool
}

// Page is one page of hits, and how many there are in all.
type Page[T any] struct {
	Total int
	Hits  []*T
}

// RunFilter picks runs of one workflow name or, if that is empty, of one CorrelationID. Every other field that is set must match.
type RunFilter struct {
	Name           string
	Version        *int
	Statuses       []model.WorkflowStatus
	CorrelationID  string
	IdempotencyKey string
	// TopLevel leaves out sub-workflows.
	TopLevel bool
	// StartedFrom and StartedTo are inclusive.
	StartedFrom, StartedTo int64
	// Before, unless 0, keeps the runs with a lower Key, and so leads to the next page.
	Before state.Key
	// Limit is 0 for all.
	Limit int
}

// TaskFilter picks a page of one run's attempts.
type TaskFilter struct {
	// Statuses is nil for all.
	Statuses []model.TaskStatus
	// Except lists the numbers of attempts to leave out.
	Except      []int
	Start, Size int
}

// RunRef names a run.
type RunRef struct {
	Key state.Key
	ID  string
}

// Lifetime is a run's start and, if its Status is terminal, its end.
type Lifetime struct {
	Workflow   string
	Status     model.WorkflowStatus
	Start, End int64
}

// Backlog is the Work of one queue.
type Backlog struct {
	Queue string
	QueueSize
	// Ready counts the waiting Work that can be claimed, and Since is the lowest of that, or 0.
	Ready int
	Since int64
}

// TaskGroup counts the attempts of a run that are alike in Ref, Forked, Status and Retried.
type TaskGroup struct {
	// Ref is that of the attempts or, if they are Forked, of their dynamic fork.
	Ref    string
	Forked bool
	Status model.TaskStatus
	// Retried is true for unsuccessful attempts that another followed.
	Retried bool
	Count   int
	// Newest is the highest N.
	Newest int
}

// FailedRunsLimit is where the count of a workflow's failed runs stops.
const FailedRunsLimit = 1000

// FailedRuns counts some of one workflow. Newest ended last.
type FailedRuns struct {
	Workflow string
	Count    int
	Newest   state.Key
}

// EntryTally counts entries. Newest has the latest Time.
type EntryTally struct {
	Count  int
	Newest state.EntryRef
}
