package sqlstore

import (
	"context"
	"math"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
)

// Open top runs are counted under a lock that every start under a quota takes, so no other step keeps a counter.
//
// A count reads all open runs, sub-workflows too. If those are many it is kept for a moment, as a row of handouts that
// each later start or reopening raises. Since endings leave it alone it is an upper bound, and only a start that it
// would refuse counts again.
const (
	quotaLock                   = "quota"
	openBoundName               = "\x01open"
	manyOpenRuns, openBoundLife = 2000, 1000
)

// quotaUse is how much of a quota is taken, with the Changes that the batch has accepted so far.
type quotaUse struct {
	read bool
	// open is the stored top runs that are open, if counted is true, and otherwise any bound of the time boundAt.
	open, boundAt int64
	counted       bool
	// started is the stored starts of the last second.
	started        int64
	window         state.Limit
	opened, starts int64
}

func (d Dialect) countOpenRuns() string {
	return "SELECT count(*) FILTER (WHERE length(r.parent_id) = 0), count(*) FROM " +
		d.from("runs r", timeIndexes[query.StartTime]) + searchable + " AND r.status IN ('RUNNING', 'PAUSED')"
}

// OpenTopRuns implements store.Index.
func (s *Store) OpenTopRuns(ctx context.Context) (int, error) {
	var open int64
	err := s.query(ctx, TableScan, s.dialect.countOpenRuns(), Into(&open))
	return int(open), err
}

// checkQuota returns the refusal of a new run that its quota has no room for.
func (c *commit) checkQuota(change *state.Change) (refusal, err error) {
	quota, use := change.Quota, &c.quota
	if quota == (state.Quota{}) {
		return nil, nil
	}
	if err := c.readQuotaUse(quota); err != nil || !creates(change) {
		return nil, err
	}
	if most := int64(quota.MaxOpenRuns); most > 0 {
		if !use.counted && (use.boundAt == 0 || use.open+use.opened >= most) {
			if err := c.countOpenRuns(); err != nil {
				return nil, err
			}
		}
		if use.open+use.opened >= most {
			return &state.QuotaError{Name: state.MaxOpenRuns, Limit: quota.MaxOpenRuns}, nil
		}
	}
	if most := int64(quota.StartsPerSecond); most > 0 && use.started+use.starts >= most {
		return &state.QuotaError{Name: state.StartsPerSecond, Limit: quota.StartsPerSecond}, nil
	}
	return nil, nil
}

func (c *commit) readQuotaUse(quota state.Quota) error {
	use := &c.quota
	if quota.StartsPerSecond > 0 {
		use.window = quota.Window()
	}
	if use.read {
		return nil
	}
	use.read = true
	c.Query(countHandouts, Into(&use.started), quota.Window().Name, c.batch.Now-quota.Window().WindowMillis)
	c.Query(countHandouts, func(row Row) error {
		use.open, use.boundAt = row.Int64(0), row.Int64(1)
		return nil
	}, openBoundName, int64(0))
	if err := c.Flush(); err != nil {
		return err
	}
	if use.boundAt != 0 && use.boundAt <= c.batch.Now-openBoundLife {
		c.dropOpenBound() // or a node whose clock is behind would trust it without this batch's runs
	}
	return nil
}

func (c *commit) dropOpenBound() {
	c.Query(pruneHandouts, nil, openBoundName, int64(math.MaxInt64), int64(math.MaxInt64))
	c.quota.boundAt = 0
}

func (c *commit) raiseOpenBound(by int64) {
	at := c.quota.boundAt
	c.Query(insertHandouts, nil, openBoundName, at, at+openBoundLife, by)
}

// countOpenRuns sees none of the batch's own runs, whose rows are written last.
func (c *commit) countOpenRuns() error {
	use, all := &c.quota, int64(0)
	c.Query(c.dialect.countOpenRuns(), func(row Row) error {
		use.open, all = row.Int64(0), row.Int64(1)
		return nil
	})
	if err := c.Flush(); err != nil {
		return err
	}
	use.counted = true
	if use.boundAt != 0 {
		c.dropOpenBound()
	}
	if all >= manyOpenRuns {
		use.boundAt = c.batch.Now
		c.raiseOpenBound(use.open)
	}
	return nil
}

// note counts an accepted Change.
func (u *quotaUse) note(change *state.Change) {
	if change.Quota != (state.Quota{}) {
		u.opened += flag(!change.After.Status.Terminal())
		u.starts += flag(creates(change))
	}
}

func (c *commit) recordQuotaUse() {
	use := &c.quota
	if use.boundAt != 0 && use.opened > 0 {
		c.raiseOpenBound(use.opened)
	}
	if use.window.PerWindow > 0 && use.starts > 0 {
		c.recordHandouts(use.window, use.starts)
	}
}
