package decider

import (
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// RefuseResult fails the attempt of a worker whose result is past a limit, since nothing else would end it before its timeout.
// The failure is terminal, because doing the work again would bring the same result.
// A task that no worker holds, such as a WAIT, stays open for a smaller answer.
type RefuseResult struct {
	// N names the record, or else Ref does.
	N      int
	Ref    string
	Reason string
}

func (r *RefuseResult) apply(d *Decision) error {
	var t *state.Task
	if r.N != 0 {
		t = d.find(r.N)
	} else {
		t = d.openByName(r.Ref)
	}
	if t == nil || d.ended() || t.Status != model.TaskInProgress || d.node(t).Kind != model.TypeSimple {
		return nil
	}
	d.update(t, &model.TaskResult{Status: model.TaskFailedWithTerminalError, WorkerID: t.WorkerID, ReasonForIncompletion: r.Reason}, nil)
	return nil
}
