package validate

import (
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// addCompensate adds a step for a task's compensate, which stands where that task does.
func (o *outline) addCompensate(of *step) {
	task := of.task.Compensate
	if task == nil {
		return
	}
	s := new(*of)
	s.task, s.kind, s.at, s.undoes = task, kind.Of(task.Type), of.at.field("compensate"), of
	o.steps = append(o.steps, s)
	if o.byRef[task.TaskReferenceName] == nil {
		o.byRef[task.TaskReferenceName] = s
	}
}

// checkCompensate spares no loop's body, since a mistake here would show only once something has gone wrong.
func (o *outline) checkCompensate(r *report, s *step) {
	if s.undoes == nil {
		return
	}
	kind.Latest().CheckCompensate(s.undoes.task, o.refuser(r, s.undoes))
	if s.loop != nil {
		o.checkTask(r, s)
	}
	for loop := s.within(model.TypeDoWhile); loop != nil; loop = loop.within(model.TypeDoWhile) {
		if kind.DropsPasses(loop.task) {
			r.add(s.at, "cannot stand in the loop %.80q, whose keepLastN deletes the passes that it would undo", loop.task.TaskReferenceName)
		}
	}
}

func (o *outline) refuser(r *report, s *step) func(message string, path ...string) {
	return func(message string, path ...string) { o.subject(r, s).Refuse(message, "", path...) }
}
