package decider

import "github.com/attacca-engine/attacca/internal/core/state"

// Replaced reports whether a parent has given a child's work to another attempt. t is the record that started the child,
// or nil if that is gone: by a restart or a rerun or, in a run that has had neither, by keepLastN.
func Replaced(childID string, parent *state.Run, t *state.Task) bool {
	if t == nil {
		return parent.Generation > 0
	}
	return t.Retried || t.Child.ID != childID
}

const replacedReason = "Parent workflow has replaced this workflow"

// dismissChild stops the child of a record that is being replaced, in case someone has reopened it.
func (d *Decision) dismissChild(t *state.Task) {
	if t.Child.Generation > 0 {
		d.stopChild(t, replacedReason)
	}
}

// stopIfReplaced stops a child that was reopened just as it was replaced, and reports whether it did.
func (d *Decision) stopIfReplaced(report *state.Report, t *state.Task) bool {
	reopened := report.Generation > 0 && !report.Status.Terminal()
	if !reopened || d.run.Removal != state.Present || !Replaced(report.ID, &d.run, t) {
		return false
	}
	d.send(&state.Message{Order: &state.Order{To: report.Key, ToID: report.ID, From: report.To, Stamp: d.run.LastMessage + 1, Reason: replacedReason}})
	return true
}
