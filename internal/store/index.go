package store

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// CountLimit is where a search stops counting its hits, unless its page lies beyond.
const CountLimit = 10000

// Finder looks across runs. It reads the rows that Commit writes, so it is never behind. Blobs come unloaded.
type Finder interface {
	// SearchRuns finds present and archived runs.
	SearchRuns(ctx context.Context, search Search[state.Run]) (Page[state.Run], error)
	// SearchTasks finds the records of present runs.
	SearchTasks(ctx context.Context, search Search[state.Task]) (Page[state.Task], error)
	// SearchRunsByTasks finds the distinct runs that hold a record matching Where, which is about tasks.
	// Order is about runs.
	SearchRunsByTasks(ctx context.Context, search Search[state.Run]) (Page[state.Run], error)
	// ListRuns returns present runs, newest first by Key.
	ListRuns(ctx context.Context, filter RunFilter) ([]RunRef, error)
}

// Search asks for one page. The default Order is newest first; ties fall to run key and record number.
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

// TaskFilter picks a page of one run's records.
type TaskFilter struct {
	// Statuses is nil for all.
	Statuses []model.TaskStatus
	// Except lists the numbers of records to leave out.
	Except      []int
	Start, Size int
}

// RunRef names a run.
type RunRef struct {
	Key state.Key
	ID  string
}
