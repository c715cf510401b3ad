package state

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// Quota limits the top runs of a store: those that have no parent. A field that is 0 limits nothing.
type Quota struct{ MaxOpenRuns, StartsPerSecond int }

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

// OpensTopRun reports whether a Change starts or reopens a run that has no parent.
func (c *Change) OpensTopRun() bool {
	run := c.After
	return run != nil && run.ParentID == "" && (c.Before == nil || c.Before.Status.Terminal() && !run.Status.Terminal())
}
