package decider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Answer ends a HUMAN attempt. Unlike a worker's result, it is refused when it comes late.
type Answer struct {
	N      int
	Answer *model.Answer
	// Unassigned is why the sender may not answer a task that has no assignees, or nil.
	Unassigned error
}

func (a Answer) apply(d *Decision) error {
	t := d.attempts.find(a.N)
	switch {
	case t == nil || d.node(t).Kind != model.TypeHuman:
		return fault.NotFound("no such HUMAN task")
	case !t.Open() || d.run.Over():
		return d.tooLate(t)
	}
	if assignees, _, err := d.termsOf(t, d.node(t)); err == nil && assignees == nil && a.Unassigned != nil {
		return a.Unassigned
	}
	result := &model.TaskResult{Status: cmp.Or(a.Answer.Status, model.TaskCompleted), ReasonForIncompletion: a.Answer.Reason}
	if err := d.checkResult(t, result.Status, a.Answer.Output); err != nil {
		return err
	}
	d.update(t, result, a.Answer.Output).Rejected = result.Status == model.TaskFailed
	return nil
}

// checkResult refuses a result from outside that the actor may not give an open attempt. Every command that brings one asks it first.
func (d *Decision) checkResult(t *state.Task, status model.TaskStatus, output []byte) error {
	switch node := d.node(t); {
	case node.Kind == model.TypeHuman:
		return d.checkAnswer(t, node, status, output)
	case node.Class == kind.Worker || d.actor.IsAdmin():
		return nil
	}
	return d.protect("ending task "+t.Name(), d.approvalBehind(t))
}

// checkAnswer also holds for an IN_PROGRESS result, whose output a later answer may be merged into.
func (d *Decision) checkAnswer(t *state.Task, node *plan.Node, status model.TaskStatus, output []byte) error {
	actor := d.actor
	assignees, form, err := d.termsOf(t, node)
	switch {
	case err != nil:
		return fault.Conflict("task %s cannot be answered: %v", t.Name(), err)
	case assignees == nil && form != nil && d.plan().IsAgent && !actor.IsAdmin() && !actor.Handler && !actor.Role.Includes(model.RoleOperator):
		// A worker does what the model asks, so it must not be able to approve that.
		return fault.Forbidden("answering an agent's approval needs the role operator, and %s has the role %s", actor.Name, actor.Role)
	case assignees == nil || actor.IsAmong(assignees):
	case actor.Handler:
		return errNotForHandlers(t.Name())
	case slices.Contains(d.run.Masked, kind.Assignees):
		return fault.Forbidden("task %s is not assigned to %s", t.Name(), actor.Name)
	default:
		return fault.Forbidden("task %s is assigned to %.300s, and not to %s", t.Name(), strings.Join(assignees, ", "), actor.Name)
	}
	if status != model.TaskCompleted {
		return nil
	}
	answer := d.Open(state.Payload{Data: output})
	if violations := d.expressions.violations(form, answer); violations != "" {
		return fault.Invalid("the answer does not fit the form of task %s: %s", t.Name(), violations)
	}
	if node.Def.EnforceSchema {
		if violations := d.expressions.violations(node.Def.OutputSchema, answer); violations != "" {
			return fault.Invalid("the answer does not fit the outputSchema of task %s: %s", t.Name(), violations)
		}
	}
	return nil
}

func errNotForHandlers(name string) error {
	return fault.Forbidden("task %s has assignees, so an event handler cannot end it", name)
}

// noteAnswer records who has just ended an attempt, if it is a HUMAN one.
func (d *Decision) noteAnswer(t *state.Task) {
	node := d.node(t)
	if node.Kind != model.TypeHuman {
		return
	}
	assignees, form, _ := d.termsOf(t, node) // checkAnswer has seen to the error
	t.CompletedBy = model.Value(d.actor).Name
	t.Rejected = t.Status == model.TaskFailed && (assignees != nil || form != nil)
	d.emit(Answered, t)
	d.transitions[len(d.transitions)-1].By = d.actor
}
