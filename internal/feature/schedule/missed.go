package schedule

import (
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/model"
)

const (
	// lateMillis is the shortest downtime that costs a slot.
	lateMillis = 2000
	// maxMissed bounds the executions that one downtime leaves for one cron.
	maxMissed = 10_000
)

// gap is a downtime whose slots a cron is recording as skipped.
type gap struct {
	Until    int64 `json:"until"`
	Recorded int   `json:"recorded,omitzero"`
	// SchedulerPaused says that the scheduler was paused, and the server up.
	SchedulerPaused bool `json:"halted,omitzero"`
}

// gapAfter returns the downtime that a slot fell into, or the zero gap. A slot that is only late has none.
func gapAfter(slot, upSince, resumed int64) gap {
	until := max(upSince, resumed)
	if until-slot <= lateMillis {
		return gap{}
	}
	return gap{Until: until, SchedulerPaused: until == resumed}
}

func (row *scheduleRow) setGap(cron int, g gap) {
	if g.Until == 0 || row.Next[cron] == 0 || row.Next[cron] > g.Until {
		delete(row.Gaps, cron)
		return
	}
	if row.Gaps == nil {
		row.Gaps = map[int]gap{}
	}
	row.Gaps[cron] = g
}

// skipMissed stores a slot of a gap, and moves its cron on. from finds that cron's first slot at or after a time.
func (s *Scheduler) skipMissed(row *scheduleRow, cron int, x *execution, from func(int64) int64) error {
	g, reason := row.Gaps[cron], "it was missed while the server was down"
	if g.SchedulerPaused {
		reason = "it was missed while the scheduler was paused"
	}
	row.Next[cron] = from(x.ScheduledTime + 1)
	g.Recorded++
	if g.Recorded >= maxMissed {
		row.Next[cron] = from(g.Until + 1)
		reason += fmt.Sprintf(", as were the later slots up to %s, which have no record", time.UnixMilli(g.Until).UTC().Format(time.RFC3339))
	}
	row.setGap(cron, g)
	if x.Stored() { // a backfill came first
		return s.host.CommitEntries(row.write())
	}
	x.WorkflowName = row.Schedule.StartWorkflowRequest.Name
	return s.saveWithoutRun(row, x, model.ExecutionSkipped, reason)
}
