package decider

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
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
	steered := d.approvalSteeredBy(append(writtenBy(node), writtenBy(node.Inner()...)...))
	return d.protect("skipping task "+node.Ref, cmp.Or(d.searchSkipped().within(node), steered))
}

// checkRerun looks at the inputs that a rerun replaces. Without any, it asks again for each approval that it passes.
func (d *Decision) checkRerun(target *state.Task, request *model.RerunRequest) error {
	if d.actor.IsAdmin() {
		return nil
	}
	if request.WorkflowInput != nil {
		approval := cmp.Or(firstOf(d.reopening.all(), d.approvalOf), d.approvalAmong(d.plan().Nodes), d.searchChildren().inSkills(func(*state.Skill) bool { return true }))
		if err := d.protect("replacing the workflow's input", approval); err != nil {
			return err
		}
	}
	if target == nil || request.TaskInput == nil {
		return nil
	}
	if err := d.protectAgent("replacing the input of a task"); err != nil {
		return err
	}
	changed := writtenBy(d.node(target))
	if target.Type == model.TypeSetVariable {
		changed = append(changed, membersOf(ofVariables, asObject(jsonv.Raw(request.TaskInput)))...)
	}
	return d.protect("replacing the input of task "+target.Name(), cmp.Or(d.approvalBehind(target), d.approvalSteeredBy(changed)))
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

// checkSkill is asked before a skill takes the place of its current version, which may be nil.
func (d *Decision) checkSkill(skill *Skill, current *state.Skill) error {
	if d.actor.IsAdmin() {
		return nil
	}
	if skill.plan != nil {
		variables := slices.DeleteFunc(writtenBy(skill.plan.Nodes...), func(s source) bool { return s.of != ofVariables })
		if err := d.protect("setting variables in the skill "+skill.ID, d.approvalSteeredBy(variables)); err != nil {
			return err
		}
	}
	if current == nil || current.Removed() {
		return nil
	}
	return d.protect("replacing or removing the skill "+current.ID, d.approvalAmong(d.Plan(current.Plan).Nodes))
}

// isApproval goes by a task's definition, whatever its assignees will evaluate to.
// It also counts a task that is written to make up HUMAN tasks, since their inputs are not known yet.
func isApproval(kinds kind.Version, task *model.WorkflowTask) bool {
	if !kinds.HasApprovals() {
		return false
	}
	switch kinds.RunsAs(task).Type {
	case model.TypeHuman:
		_, given := jsonv.Member(jsonv.NewDoc(task.InputParameters), kind.Assignees)
		return given
	case model.TypeDynamic:
		_, given := jsonv.Member(jsonv.NewDoc(task.InputParameters), kind.Assignees)
		return given || bytes.Contains(task.InputParameters, []byte(`"`+model.TypeHuman+`"`))
	case model.TypeForkJoinDynamic:
		return bytes.Contains(task.InputParameters, []byte(`"`+model.TypeHuman+`"`))
	}
	return false
}

// within looks at all that the flow would no longer wait for without a task:
// the task, what it contains or joins, the skills placed among those, and their sub-workflows.
func (s childSearch) within(node *plan.Node) string {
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
	return cmp.Or(s.among(nodes), s.inSkills(func(skill *state.Skill) bool { return covered[skill.Anchor.Ref()] }))
}

func (s childSearch) inSkills(counts func(*state.Skill) bool) string {
	return firstOf(s.d.skills.find(state.RunItemSelect{}), func(skill *state.Skill) string {
		if skill.Removed() || !counts(skill) {
			return ""
		}
		return s.among(s.d.Plan(skill.Plan).Nodes)
	})
}

func (s childSearch) among(nodes []*plan.Node) string {
	return firstOf(nodes, func(node *plan.Node) string { return s.inTask(node.Plan.Kinds, "", node.Task) })
}

func (d *Decision) approvalAmong(nodes []*plan.Node) string { return d.searchChildren().among(nodes) }

// approvalBehind is within for an attempt, of which more is known: its evaluated input, and what dynamic forks have made.
func (d *Decision) approvalBehind(t *state.Task) string {
	node := d.node(t)
	if node.Class != kind.Operator {
		return d.approvalOf(t)
	}
	if approval := d.searchChildren().within(node); approval != "" {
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
		return d.searchChildren().inChild(d.childStartedBy(t))
	}
	return ""
}

func firstOf[T any](items []T, find func(T) string) string {
	for _, item := range items {
		if found := find(item); found != "" {
			return found
		}
	}
	return ""
}
