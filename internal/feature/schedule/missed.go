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
	// Halted says that the scheduler was paused, and the server up.
	Halted bool `json:"halted,omitzero"`
}

// gapAfter returns the downtime that a slot fell into, or the zero gap. A slot that is only late has none.
func gapAfter(slot, upSince, resumed int64) gap {
	until := max(upSince, resumed)
	if until-slot <= lateMillis {
		return gap{}
	}
	return gap{Until: until, Halted: until == resumed}
}

func (k *kept) setGap(cron int, g gap) {
	if g.Until == 0 || k.Next[cron] == 0 || k.Next[cron] > g.Until {
		delete(k.Gaps, cron)
		return
	}
	if k.Gaps == nil {
		k.Gaps = map[int]gap{}
	}
	k.Gaps[cron] = g
}

// skipMissed records a slot of a gap, and moves its cron on. from finds that cron's first slot at or after a time.
func (s *Scheduler) skipMissed(k *kept, cron int, x *execution, from func(int64) int64) error {
	g, reason := k.Gaps[cron], "it was missed while the server was down"
	if g.Halted {
		reason = "it was missed while the scheduler was paused"
	}
	k.Next[cron] = from(x.ScheduledTime + 1)
	if g.Recorded++; g.Recorded >= maxMissed {
		k.Next[cron] = from(g.Until + 1)
		reason += fmt.Sprintf(", as were the later slots up to %s, which have no record", time.UnixMilli(g.Until).UTC().Format(time.RFC3339))
	}
	k.setGap(cron, g)
	if x.stored() { // a backfill came first
		return s.record(k.write())
	}
	x.WorkflowName = k.Schedule.StartWorkflowRequest.Name
	return s.settle(k, x, model.ExecutionSkipped, reason)
}
