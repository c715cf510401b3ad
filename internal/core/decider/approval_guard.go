package decider

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// This file keeps anyone but an admin from going around an approval, which here is a HUMAN task with assignees.
// A function that looks for one returns its reference name, or "".

// From applies a command as an actor's. A command without it is the server's own.
type From struct {
	Actor   *state.Actor
	Command Command
}

func (f From) apply(d *Decision) error {
	return d.as(f.Actor, func() error { return f.Command.apply(d) })
}

func (d *Decision) as(actor *state.Actor, act func() error) error {
	defer func(was *state.Actor) { d.actor = was }(d.actor)
	d.actor = actor
	return act()
}

// requireAdmin passes an admin, the server itself, and everyone but a handler while keys are off.
func (d *Decision) requireAdmin(what string) error {
	switch actor := d.actor; {
	case actor.IsAdmin():
		return nil
	case actor.Handler:
		return fault.Forbidden("%s needs the role admin, which an event handler does not have", what)
	default:
		return fault.Forbidden("%s needs the role admin, and %s has the role %s", what, actor.Name, actor.Role)
	}
}

// protect is requireAdmin if an approval has been found.
func (d *Decision) protect(what, approval string) error {
	if approval == "" {
		return nil
	}
	return d.requireAdmin(what + " would go around the assignees of the HUMAN task " + approval + ", so it")
}

func (d *Decision) checkSkip(node *plan.Node) error {
	if d.actor.IsAdmin() {
		return nil
	}
	return d.protect("skipping task "+node.Ref, d.approvalIn(node))
}

// checkRerun looks at the inputs that a rerun replaces. Without any, it asks again for each approval that it passes.
func (d *Decision) checkRerun(target *state.Task, request *model.RerunRequest) error {
	if d.actor.IsAdmin() {
		return nil
	}
	if request.WorkflowInput != nil {
		approval := cmp.Or(firstOf(d.reopening.all(), d.approvalOf), d.approvalAmong(d.plan().Nodes), d.approvalInSkills(func(*state.Skill) bool { return true }))
		if err := d.protect("replacing the workflow's input", approval); err != nil {
			return err
		}
	}
	if target == nil || request.TaskInput == nil {
		return nil
	}
	return d.protect("replacing the input of task "+target.Name(), d.approvalBehind(target))
}

// checkRestart keeps a restart on another version from doing what an upgrade may not.
func (d *Decision) checkRestart(next *plan.Plan) error {
	if d.actor.IsAdmin() || next.Hash == d.run.Plan {
		return nil
	}
	return d.protect("restarting on the latest definition", firstOf(d.plan().Nodes, func(old *plan.Node) string {
		kept := next.Node(old.Ref)
		if kept == nil {
			return d.approvalLost(old, nil)
		}
		return cmp.Or(d.approvalLost(old, kept), d.approvalLost(old.Compensation, kept.Compensation))
	}))
}

// approvalLost returns a task's approval if the task that takes its place has none. Either may be nil.
func (d *Decision) approvalLost(old, next *plan.Node) string {
	if old == nil || next != nil && d.approvalAmong([]*plan.Node{next}) != "" {
		return ""
	}
	return d.approvalAmong([]*plan.Node{old})
}

// checkReplace is asked before a skill's current version, which may be nil, gives way to another or to a removal.
func (d *Decision) checkReplace(current *state.Skill) error {
	if current == nil || current.Removed() || d.actor.IsAdmin() {
		return nil
	}
	return d.protect("replacing or removing the skill "+current.ID, d.approvalAmong(d.Plan(current.Plan).Nodes))
}

// hasAssignees reports whether a task is an approval, whatever its assignees will evaluate to.
func hasAssignees(node *plan.Node) bool { return isApproval(node.Plan.Kinds, node.Task) }

// isApproval also counts a task that is written to make up HUMAN tasks, since their inputs are not known yet.
func isApproval(kinds kind.Version, task *model.WorkflowTask) bool {
	if !kinds.HasApprovals() {
		return false
	}
	switch kinds.RunsAs(task).Type {
	case model.TypeHuman:
		_, given := jsonv.Member(jsonv.NewDoc(task.InputParameters), kind.Assignees)
		return given
	case model.TypeDynamic, model.TypeForkJoinDynamic:
		return bytes.Contains(task.InputParameters, []byte(`"`+model.TypeHuman+`"`))
	}
	return false
}

// approvalIn looks at all that the flow would no longer wait for without a task:
// the task, what it contains or joins, the skills placed among those, and their sub-workflows.
func (d *Decision) approvalIn(node *plan.Node) string {
	tops := []*plan.Node{node}
	if node.Is(kind.Join) {
		if node.Before != nil && node.Before.Is(kind.Fork) {
			tops = append(tops, node.Before)
		}
		for _, ref := range slices.Concat(node.Task.JoinOn, node.Task.DefaultExclusiveJoinTask) {
			// A join waits for a whole branch by naming its last task.
			for joined := node.Plan.Node(ref); joined != nil; joined = joined.Before {
				if tops = append(tops, joined); joined.Parent == nil {
					break
				}
			}
		}
	}
	var nodes []*plan.Node
	covered := map[string]bool{}
	for _, top := range tops {
		if !covered[top.Ref] {
			nodes = append(append(nodes, top), top.Inner()...)
			for _, inner := range top.Inner() {
				covered[inner.Ref] = true
			}
			covered[top.Ref] = top != node // the skills before and after a skipped task still run
		}
	}
	return cmp.Or(d.approvalAmong(nodes), d.approvalInSkills(func(skill *state.Skill) bool { return covered[skill.Anchor.Ref()] }))
}

func (d *Decision) approvalInSkills(counts func(*state.Skill) bool) string {
	return firstOf(d.skills.find(state.RunItemSelect{}), func(skill *state.Skill) string {
		if skill.Removed() || !counts(skill) {
			return ""
		}
		return d.approvalAmong(d.Plan(skill.Plan).Nodes)
	})
}

func (d *Decision) approvalAmong(nodes []*plan.Node) string {
	search := childSearch{d: d, seen: map[childWorkflow]bool{}}
	return firstOf(nodes, func(node *plan.Node) string {
		if hasAssignees(node) {
			return node.Ref
		}
		return search.inTask("", node.Task)
	})
}

// approvalBehind is approvalIn for an attempt, of which more is known: its evaluated input, and what dynamic forks have made.
func (d *Decision) approvalBehind(t *state.Task) string {
	node := d.node(t)
	if node.Class != kind.Operator {
		return d.approvalOf(t)
	}
	if approval := d.approvalIn(node); approval != "" {
		return approval
	}
	for other := range d.attempts.paged(state.Select{Open: !d.ended()}) {
		fork := other.Fork
		if fork == 0 || !within(other, t.Scope) {
			continue
		}
		if fork == t.N || fork == t.Join.Fork || node.Contains(d.node(d.attempts.get(fork))) {
			if approval := d.approvalOf(other); approval != "" {
				return approval
			}
		}
	}
	return ""
}

// approvalOf looks at one attempt alone, and at its sub-workflow.
func (d *Decision) approvalOf(t *state.Task) string {
	switch node := d.node(t); node.Kind {
	case model.TypeHuman:
		if assignees, _, err := d.termsOf(t, node); assignees != nil || err != nil {
			return t.Name()
		}
	case model.TypeSubWorkflow:
		input, search := d.Open(t.Input), childSearch{d: d, seen: map[childWorkflow]bool{}}
		if inline, isObject := jsonv.AsObject(member(input, "subWorkflowDefinition")); isObject {
			def := model.NewWorkflowDef()
			if wire.Decode(jsonv.Encode(inline), def) != nil {
				return "" // no child can have started from it
			}
			return search.inDefinition("", def)
		}
		version, _ := jsonv.AsInt(member(input, "subWorkflowVersion"))
		return search.inNamed(childWorkflow{text(input, "subWorkflowNamespace"), text(input, "subWorkflowName"), int(version)})
	}
	return ""
}

// childSearch looks into the definitions of sub-workflows, at any depth and each once.
type childSearch struct {
	d    *Decision
	seen map[childWorkflow]bool
}

type childWorkflow struct {
	namespace, name string
	version         int
}

func (s childSearch) inTask(namespace string, task *model.WorkflowTask) string {
	switch param := task.SubWorkflowParam; {
	case task.Type != model.TypeSubWorkflow || param == nil:
		return ""
	case param.WorkflowDefinition != nil:
		return s.inDefinition(namespace, param.WorkflowDefinition.Definition)
	default:
		return s.inNamed(childWorkflow{cmp.Or(param.Namespace, namespace), model.Value(param.Name), model.Value(param.Version)})
	}
}

func (s childSearch) inNamed(child childWorkflow) string {
	if s.seen[child] || s.d.Definition == nil || strings.Contains(child.namespace+child.name, "${") {
		return ""
	}
	s.seen[child] = true
	return s.inDefinition(child.namespace, must(s.d.Definition(child.namespace, child.name, child.version)))
}

func (s childSearch) inDefinition(namespace string, def *model.WorkflowDef) string {
	if def == nil {
		return ""
	}
	return firstOf(slices.Collect(def.AllTasks()), func(task *model.WorkflowTask) string {
		if isApproval(kind.Latest(), task) {
			return task.TaskReferenceName
		}
		return s.inTask(namespace, task)
	})
}

func firstOf[T any](items []T, find func(T) string) string {
	for _, item := range items {
		if found := find(item); found != "" {
			return found
		}
	}
	return ""
}
