package sqlstore

import (
	"context"
	"math"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
)

// Open top runs are counted under a lock that every Change with a quota takes.
//
// A count reads all open runs, sub-workflows too. If those are many it is kept for a while as the tally: a row of handouts
// that each start or reopening raises, and each ending lowers.
const (
	quotaLock    = "quota"
	manyOpenRuns = 2000
)

// quotaUse is how much of a quota is taken, with the Changes that the batch has accepted so far.
type quotaUse struct {
	read bool
	// open is the stored top runs that are open, if counted is true or there is a tally. That is of the time tallyAt.
	open, tallyAt int64
	counted       bool
	tally         state.Limit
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
		if !use.counted && use.tallyAt == 0 {
			if err := c.countOpenRuns(quota); err != nil {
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
	use.read, use.tally = true, quota.Tally(c.batch.Now)
	c.Query(countHandouts, Into(&use.started), quota.Window().Name, c.batch.Now-quota.Window().WindowMillis)
	c.Query(countHandouts, func(row Row) error {
		use.open, use.tallyAt = row.Int64(0), row.Int64(1)
		return nil
	}, use.tally.Name, int64(0))
	if err := c.Flush(); err != nil {
		return err
	}
	if use.tallyAt != 0 && use.tallyAt <= c.batch.Now-use.tally.WindowMillis {
		// Or a node whose clock is behind would trust it without this batch's runs.
		c.Query(pruneHandouts, nil, use.tally.Name, int64(math.MaxInt64), int64(math.MaxInt64))
		use.tallyAt = 0
	}
	return nil
}

func (c *commit) addToTally(runs int64) {
	use := &c.quota
	c.Query(insertHandouts, nil, use.tally.Name, use.tallyAt, use.tallyAt+state.TallyMillis, runs)
}

// countOpenRuns sees none of the batch's own runs, whose rows are written last.
func (c *commit) countOpenRuns(quota state.Quota) error {
	use, all := &c.quota, int64(0)
	c.Query(c.dialect.countOpenRuns(), func(row Row) error {
		use.open, all = row.Int64(0), row.Int64(1)
		return nil
	})
	if err := c.Flush(); err != nil {
		return err
	}
	use.counted = true
	if all >= manyOpenRuns && c.batch.Now >= quota.Since {
		use.tallyAt = c.batch.Now
		c.addToTally(use.open)
	}
	return nil
}

// note counts an accepted Change.
func (u *quotaUse) note(change *state.Change) {
	if change.Quota != (state.Quota{}) {
		u.opened += change.OpenedTopRuns()
		u.starts += flag(creates(change))
	}
}

func (c *commit) recordQuotaUse() {
	use := &c.quota
	if use.tallyAt != 0 && use.opened != 0 {
		c.addToTally(use.opened)
	}
	if use.window.PerWindow > 0 && use.starts > 0 {
		c.recordHandouts(use.window, use.starts)
	}
}
