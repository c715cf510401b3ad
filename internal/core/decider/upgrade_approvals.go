package decider

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// checkApprovals lets only an admin take away an approval that the run has yet to get, or overrule one. before and after are the passed refs.
func (u upgrades) checkApprovals(from, to *plan.Plan, records records, before, after map[string]bool) error {
	if u.d.actor.IsAdmin() {
		return nil
	}
	changed := u.changes(from, to, records)
	if err := u.d.protect("the upgrade", u.d.approvalOverruledBy(changed, tasksOf(from))); err != nil {
		return err
	}
	reached := influenceOf(changed, tasksOf(to))
	newExits := slices.DeleteFunc(slices.Clone(to.Nodes), func(node *plan.Node) bool {
		old := from.Node(node.Ref)
		return !mayCompleteRun(node) || after[node.Ref] || old != nil && computesTheSame(old, node) && isReachedAlike(old, node, reached, records)
	})
	return u.d.protect("the upgrade", firstOf(from.Nodes, func(old *plan.Node) string {
		if approval := u.approvalLostInUndoing(old, to.Node(old.Ref)); approval != "" {
			return approval
		}
		if before[old.Ref] || isDone(old, records) {
			return ""
		}
		approval := u.d.approvalAmong([]*plan.Node{old})
		switch next := to.Node(old.Ref); {
		case approval == "", next == nil, after[old.Ref]:
		case !u.hasSameApproval(old, next), u.d.searchChildren().reachedIn(reached, "", next.Task) != "":
		case !isReachedAlike(old, next, reached, records), !holdsBackAlike(old, next):
		case slices.ContainsFunc(newExits, func(exit *plan.Node) bool { return !next.Precedes(exit) }):
		default:
			return ""
		}
		return approval
	}))
}

// changes lists what the new version supplies otherwise than the old, and the run has yet to get.
func (u upgrades) changes(from, to *plan.Plan, records records) (changed []source) {
	for _, node := range slices.Concat(from.Nodes, to.Nodes) {
		if old, next := from.Node(node.Ref), to.Node(node.Ref); old == nil || next == nil || !isDone(old, records) && !computesTheSame(old, next) {
			changed = append(changed, writtenBy(node)...)
		}
	}
	lacks := func(of string, initial model.Object, present state.Payload) []source {
		return slices.DeleteFunc(membersOf(of, asObject(jsonv.Raw(initial))), func(s source) bool { return !jsonv.IsNull(jsonv.Get(u.d.Open(present), s.name)) })
	}
	return slices.Concat(changed, lacks(ofVariables, to.Def.Variables, u.d.run.Variables), lacks(ofInput, to.Def.InputTemplate, u.d.run.Input))
}

// computesTheSame compares what two versions of a task make of their inputs, and where they stand. It does not look inside them.
func computesTheSame(old, next *plan.Node) bool {
	rule := func(t *model.WorkflowTask) []any {
		var cases []string
		for _, c := range t.DecisionCases {
			cases = append(cases, c.Value)
		}
		return []any{
			t.Name, t.Type, string(t.InputParameters), t.EvaluatorType, t.Expression, t.CaseValueParam, t.CaseExpression, t.ScriptExpression,
			t.LoopCondition, t.Items, t.SubWorkflowParam, sortedSet(cases),
		}
	}
	return listOf(old) == listOf(next) && reflect.DeepEqual(rule(old.Task), rule(next.Task))
}

// isDone reports whether a task has succeeded, and will not run again.
func isDone(node *plan.Node, records records) bool {
	t := records.of(node)
	return t != nil && t.Status.Successful() && !mayRepeat(node, records)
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

// mayCompleteRun reports whether a task is a TERMINATE that may end its run well.
func mayCompleteRun(node *plan.Node) bool {
	status := model.WorkflowStatus(text(jsonv.Raw(node.Task.InputParameters), "terminationStatus"))
	return node.Kind == model.TypeTerminate && status != model.WorkflowFailed && status != model.WorkflowTerminated
}

// holdsBackAlike reports whether the tasks that waited for one still do. Its two versions must stand in the same operators.
func holdsBackAlike(old, next *plan.Node) bool {
	for was, is := old.Parent, next.Parent; was != nil; was, is = was.Parent, is.Parent {
		if !was.Is(kind.Fork) || !isJoinedBy(was.Sibling, old) {
			continue
		}
		if !isJoinedBy(is.Sibling, next) || is.Sibling.Task.Optional && !was.Sibling.Task.Optional {
			return false
		}
	}
	return !slices.ContainsFunc(old.Plan.Nodes, func(later *plan.Node) bool {
		kept := next.Plan.Node(later.Ref)
		return kept != nil && old.Precedes(later) && !next.Precedes(kept)
	})
}

// isJoinedBy reports whether a join, which may be nil, waits for a task in its fork.
func isJoinedBy(join, task *plan.Node) bool {
	return join != nil && slices.ContainsFunc(join.Task.JoinOn, func(ref string) bool {
		named := join.Plan.Node(ref)
		return named != nil && (named == task || task.Precedes(named) || waitsOnOthers(named) && named.Contains(task))
	})
}

// isReachedAlike reports whether a task stands in the same operators, which choose as they did, and is no easier to do without.
// reached is what the upgrade changes.
func isReachedAlike(old, next *plan.Node, reached influence, records records) bool {
	for ; old != nil; old, next = old.Parent, next.Parent {
		forgives := next.Task.Optional && !old.Task.Optional || next.Task.Permissive && !old.Task.Permissive
		if forgives || listOf(old) != listOf(next) || (old.Parent == nil) != (next.Parent == nil) {
			return false
		}
		chooses := old.Is(kind.Switch|kind.Loop) && !isDone(old, records)
		if chooses && (!computesTheSame(old, next) || reached.reaches(operandsOf(next.Task))) {
			return false
		}
	}
	return true
}
