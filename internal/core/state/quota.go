package state

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// Quota limits the top runs of a store: those that have no parent. A field that is 0 limits nothing.
type Quota struct {
	MaxOpenRuns, StartsPerSecond int
	// Since is a time from which every node has gone by MaxOpenRuns. An earlier count of the open runs may have missed some.
	Since int64
}

// The quotas, as a namespace's settings name them.
const (
	MaxOpenRuns     = "maxOpenRuns"
	StartsPerSecond = "startsPerSecond"
)

// QuotaError refuses a start. It is a fault.ErrTooMany.
type QuotaError struct {
	// Name is MaxOpenRuns or StartsPerSecond.
	Name  string
	Limit int
}

func (e *QuotaError) Error() string {
	if e.Name == MaxOpenRuns {
		return fmt.Sprintf("the namespace may have no more than %d open runs (%s)", e.Limit, e.Name)
	}
	return fmt.Sprintf("the namespace may start no more than %d runs in a second (%s)", e.Limit, e.Name)
}

// Unwrap gives the kind.
func (*QuotaError) Unwrap() error { return fault.ErrTooMany }

// Window returns the limit whose hand-outs are the starts of the last second. No task definition can have its name.
func (q Quota) Window() Limit {
	return Limit{Name: "\x01starts", PerWindow: q.StartsPerSecond, WindowMillis: 1000}
}

// TallyMillis is how long a count of the open top runs is kept up to date, before they are counted anew.
const TallyMillis = 30_000

// Tally returns the limit whose hand-outs add up to the open top runs, if the store has a count that holds at now.
func (q Quota) Tally(now int64) Limit {
	return Limit{Name: "\x01open", PerWindow: q.MaxOpenRuns, WindowMillis: min(TallyMillis, now-q.Since+1)}
}

// Counts reports whether a Change uses up some of the quota, or frees some.
func (q Quota) Counts(c *Change) bool {
	starts := c.Before == nil && c.After != nil && c.After.ParentID == ""
	return starts || q.MaxOpenRuns > 0 && c.OpenedTopRuns() != 0
}

// OpenedTopRuns is 1 if a Change adds an open run that has no parent, -1 if it ends one, and else 0.
func (c *Change) OpenedTopRuns() int64 {
	if c.After == nil && !c.Erase {
		return 0
	}
	count := func(run *Run) int64 {
		if run == nil || run.ParentID != "" || run.Status.Terminal() || run.Removal == Deleted {
			return 0
		}
		return 1
	}
	return count(c.After) - count(c.Before)
}
