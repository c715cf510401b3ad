package sim

import (
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

// A rule names a whole minute, so the seeds that have one begin shortly before it.
const partitionDue, partitionLeadMillis = epoch + 60_000, 3000

var watchedPartition = state.Partition{Workflow: jobNames[1], Name: nights[0]}

// partitionWatch is what has happened to the runs of watchedPartition.
type partitionWatch struct {
	changed int64
	// inTime is true if one has completed by partitionDue, whatever became of it.
	inTime bool
}

func (p profile) watchesPartition() bool { return p.jobs && p.has(withAlerts) && !p.has(withSchedules) }

func latePartitionRule() *model.AlertRule {
	return &model.AlertRule{
		Name: partitionRule, Type: model.AlertPartitionLate, WorkflowName: watchedPartition.Workflow, Partition: watchedPartition.Name,
		At: time.UnixMilli(partitionDue).UTC().Format(validate.TimeOfDay), ZoneID: "UTC",
	}
}

func (p *partitionWatch) note(run *state.Run, now int64) {
	if own, _ := run.OwnPartition(); own == watchedPartition {
		p.changed, p.inTime = now, p.inTime || run.Status == model.WorkflowCompleted && run.EndTime <= partitionDue
	}
}

// partitionWasLate fails if its time has yet to come, or if it has stood complete since before then.
func (w *world) partitionWasLate() error {
	if w.now+clockSlack < partitionDue {
		return fmt.Errorf("a partition is called late %d ms before its time", partitionDue-w.now)
	}
	r := w.oracle.current(watchedPartition)
	if r != nil && r.Status == model.WorkflowCompleted && w.alertLog.partition.changed+clockSlack < partitionDue {
		return fmt.Errorf("%s is called late, though it completed in time", r.label)
	}
	return nil
}

func (w *world) latePartitionIsOwed() error {
	if l := &w.alertLog; w.watchesPartition() && !l.partition.inTime && l.raised[trouble{rule: partitionRule}] == 0 {
		return fmt.Errorf("%+v was not complete in time, and raised no alert", watchedPartition)
	}
	return nil
}
