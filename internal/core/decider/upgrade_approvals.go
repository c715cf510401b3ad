package decider

import (
	"bytes"
	"reflect"

	"github.com/attacca-engine/attacca/internal/core/plan"
)

// checkApprovals lets only an admin take away an approval that the run has yet to get. before and after are the passed refs.
func (u upgrades) checkApprovals(from, to *plan.Plan, records records, before, after map[string]bool) error {
	if u.d.actor.IsAdmin() {
		return nil
	}
	return u.d.protect("the upgrade", firstOf(from.Nodes, func(old *plan.Node) string {
		if approval := u.approvalLostInUndoing(old, to.Node(old.Ref)); approval != "" {
			return approval
		}
		if t := records.of(old); before[old.Ref] || t != nil && t.Status.Successful() && !mayRepeat(old, records) {
			return ""
		}
		approval := u.d.approvalAmong([]*plan.Node{old})
		if next := to.Node(old.Ref); approval != "" && next != nil && !after[old.Ref] && u.asksTheSame(old, next) {
			return ""
		}
		return approval
	}))
}

// approvalLostInUndoing looks at a task's compensate, which is still to come when the task has ended. next may be nil.
func (u upgrades) approvalLostInUndoing(old, next *plan.Node) string {
	if old.Compensation == nil || next == nil || next.Compensation != nil && u.hasSameApproval(old.Compensation, next.Compensation) {
		return ""
	}
	return u.d.approvalAmong([]*plan.Node{old.Compensation})
}

func (u upgrades) hasSameApproval(old, next *plan.Node) bool {
	return bytes.Equal(old.Task.InputParameters, next.Task.InputParameters) && reflect.DeepEqual(old.Task.SubWorkflowParam, next.Task.SubWorkflowParam) &&
		u.d.approvalAmong([]*plan.Node{next}) != ""
}

// mayRepeat reports whether a task is in a loop that has not finished.
func mayRepeat(node *plan.Node, records records) bool {
	return len(node.Loops) > 0 && !isEmptied(records.of(node.Loops[0]))
}

// asksTheSame reports whether an approval is still one, with the same input, in the same operators, and no easier to do without.
func (u upgrades) asksTheSame(old, next *plan.Node) bool {
	if !u.hasSameApproval(old, next) {
		return false
	}
	for ; old != nil; old, next = old.Parent, next.Parent {
		forgives := next.Task.Optional && !old.Task.Optional || next.Task.Permissive && !old.Task.Permissive
		if forgives || listOf(old) != listOf(next) || (old.Parent == nil) != (next.Parent == nil) {
			return false
		}
	}
	return true
}
