package decider

import "github.com/attacca-engine/attacca/internal/core/state"

// setting names the timeout that falls due at a time, if it is one that follows the timeoutPolicy.
func (due dueTimes) setting(time int64) string {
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
func (dl *deadlines) arrangeOverdueRun() {
	if dl.d.before != nil && dl.d.before.Generation != dl.d.run.Generation {
		dl.d.run.Overdue = false
	}
	dl.tagOverdue(0, dl.d.before != nil && dl.d.before.Overdue && !dl.d.before.Status.Terminal(), dl.d.run.Overdue && !dl.d.ended())
}

// arrangeOverdueTask does the same for an attempt.
func (dl *deadlines) arrangeOverdueTask(write *state.TaskWrite) {
	before, after := write.Before, write.After
	if before == nil {
		return
	}
	if after != nil && after.Resets != before.Resets {
		after.Overdue = ""
	}
	dl.tagOverdue(before.N, before.Overdue != "" && before.Open(), after != nil && after.Overdue != "" && after.Open())
}

func (dl *deadlines) tagOverdue(n int, was, is bool) {
	switch {
	case is && !was:
		dl.d.tags.put(state.Tag{Name: state.OverdueTag(n), Text: dl.d.run.Name, Number: dl.d.Now})
	case was && !is:
		dl.d.tags.drop(state.OverdueTag(n))
	}
}
