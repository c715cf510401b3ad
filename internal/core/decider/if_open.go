package decider

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// IfOpen applies a command unless the run has ended.
type IfOpen struct{ Command Command }

func (c IfOpen) apply(d *Decision) error {
	if d.ended() {
		return fault.Conflict("workflow %s has ended, and stays %s", d.run.ID, d.run.Status)
	}
	return c.Command.apply(d)
}

// endedBy reports whether a result repeats the one that ended a record. Without a worker id it may be anyone's.
func (d *Decision) endedBy(t *state.Task, result *model.TaskResult) bool {
	if t.Open() || result.WorkerID == "" || t.WorkerID != result.WorkerID || t.Status != result.Status {
		return false
	}
	sent := state.Payload{Data: result.OutputData}
	return bytes.Equal(d.Open(t.Output).Bytes(), d.Open(sent).Bytes())
}

// tooLate says why a result was not applied to a record.
func (d *Decision) tooLate(t *state.Task) error {
	switch {
	case d.ended() && (t.Open() || t.Status == model.TaskCanceled):
		return fault.Conflict("the result was not applied: the run is %s", d.run.Status)
	case t.WorkerID != "" && t.Status.Reportable():
		return fault.Conflict("the result was not applied: task %s was already %s by %s", t.Name(), t.Status, t.WorkerID)
	}
	return fault.Conflict("the result was not applied: task %s was already %s", t.Name(), t.Status)
}
