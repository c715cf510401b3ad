package decider

import "github.com/attacca-engine/attacca/internal/core/state"

// setting names the timeout that falls due at a time, if it is one that follows the timeoutPolicy.
func (due deadlines) setting(time int64) string {
	switch time {
	case due.total:
		return "totalTimeoutSeconds"
	case due.task:
		return "timeoutSeconds"
	case due.poll:
		return "pollTimeoutSeconds"
	}
	return ""
}

// arrangeOverdueRun keeps a tag on a run for as long as it is open and overdue. Reopening starts its timeout afresh.
func (d *Decision) arrangeOverdueRun() {
	if d.before != nil && d.before.Generation != d.run.Generation {
		d.run.Overdue = false
	}
	d.tagOverdue(0, d.before != nil && d.before.Overdue && !d.before.Status.Terminal(), d.run.Overdue && !d.ended())
}

// arrangeOverdueTask does the same for a record.
func (d *Decision) arrangeOverdueTask(write *state.TaskWrite) {
	before, after := write.Before, write.After
	if before == nil {
		return
	}
	if after != nil && after.Resets != before.Resets {
		after.Overdue = ""
	}
	d.tagOverdue(before.N, before.Overdue != "" && before.Open(), after != nil && after.Overdue != "" && after.Open())
}

func (d *Decision) tagOverdue(n int, was, is bool) {
	switch {
	case is && !was:
		d.putTag(state.Tag{Name: state.OverdueTag(n), Text: d.run.Name, Number: d.Now})
	case was && !is:
		d.dropTag(state.OverdueTag(n))
	}
}
