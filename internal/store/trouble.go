package store

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Troubles finds what has gone wrong, without reading what has not.
type Troubles interface {
	// FailedRuns sums up, for each workflow name, the present FAILED and TIMED_OUT runs that ended after that name's time.
	// A name without any is left out. Its cost follows the number of names, since each count stops at FailedRunsLimit.
	FailedRuns(ctx context.Context, after map[string]int64) ([]FailedRuns, error)
	// Overdue visits the tags that start with state.OverduePrefix, in no order. The visitor does not use the store.
	Overdue(ctx context.Context, visit func(workflow string, at state.TaskAddress, since int64)) error
	// TallyEntries sums up, for each name in after, the entries of a kind and status that are later than its time.
	// A name is an entry's Subject or, if it has none, its Topic. One without entries is left out.
	TallyEntries(ctx context.Context, kind state.EntryKind, status string, after map[string]int64) (map[string]EntryTally, error)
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
