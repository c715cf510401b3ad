package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Rerun repeats an ended run from one record, or from the start if From is 0.
type Rerun struct {
	From    int
	Request *model.RerunRequest
}

func (r Rerun) apply(d *Decision) error {
	if !d.ended() {
		return fault.Conflict("cannot rerun workflow %s: it is still %s", d.run.ID, d.run.Status)
	}
	var target *state.Task
	if r.From != 0 {
		if target = d.find(r.From); target == nil || d.dropped(target) {
			return fault.Invalid("workflow %s has no task %s", d.run.ID, r.Request.ReRunFromTaskID)
		}
		if target.Status == model.TaskSkipped {
			return fault.Invalid("cannot rerun from task %s, which was skipped: rerun from an earlier one, or restart", target.Name())
		}
		if target.Retired || d.outdated(target) {
			return fault.Invalid("cannot rerun from task %s, whose skill has been replaced or removed: rerun from the skill or an earlier task", target.Name())
		}
	}
	if r.Request.WorkflowInput != nil {
		d.run.Input = state.Payload{Data: r.Request.WorkflowInput}
		d.adopt(d.plan())
		if err := d.checkInput(); err != nil {
			abort("%v", err)
		}
	}
	if r.Request.CorrelationID != nil {
		d.run.CorrelationID = *r.Request.CorrelationID
	}
	if target == nil {
		d.startOver(d.plan())
		d.happen(Reran, nil)
	} else {
		d.reopen(func(records []*state.Task) { d.rewind(records, d.record(r.From), r.Request.TaskInput) })
		d.happen(Retried, nil)
	}
	return nil
}

// rewind deletes what follows the target in the flow, resets it, and reopens the rest of what was unsuccessful.
func (d *Decision) rewind(records []*state.Task, target *state.Task, input model.Object) {
	joins := d.enclosingJoins(target)
	waitsForTarget := func(t *state.Task) bool { return slices.Contains(joins, d.place(t)) && sharesPasses(t, target) }
	besideTarget := func(t *state.Task) bool { return inBatchesOf(t, target) && d.sharesKeeper(t, target) }
	var following, rest []*state.Task
	for _, t := range records {
		switch {
		case t.N == target.N || t.Status == model.TaskSkipped && !t.IsSkill():
		case d.follows(t, target) && !waitsForTarget(t):
			following = append(following, t)
		default:
			rest = append(rest, t)
		}
	}
	d.undoVariables(append(slices.Clip(following), target), d.plan().Def.Variables)
	d.discard(following)
	d.run.LastSeq, d.run.Forked = target.Seq, false
	for _, t := range rest {
		d.run.LastSeq, d.run.Forked = max(d.run.LastSeq, t.Seq), d.run.Forked || t.Fan.Prefix != "" && t.InSkill == 0
	}
	rest = slices.DeleteFunc(rest, func(t *state.Task) bool { return d.absorbed(t) && !besideTarget(t) })
	reopens := map[int]bool{target.N: true}
	for _, t := range rest {
		reopens[t.N] = isSetback(t)
	}
	d.renewSkills(d.all(), func(t *state.Task) bool { return reopens[t.N] })
	for inner := target; inner.Boundary != 0; {
		inner = d.revive(d.record(inner.Boundary))
	}
	for _, pass := range target.Scope {
		if !pass.Batch {
			d.rewindLoop(d.revive(d.record(pass.Loop)), pass.Number)
		}
	}
	for _, t := range rest {
		switch t = d.record(t.N); {
		case t.Retired:
		case waitsForTarget(t), isSetback(t) && waitsOnOthers(d.node(t)):
			d.revive(t)
		case isSetback(t):
			d.reset(t)
		}
	}
	if target = d.edit(target); !target.Retired {
		d.resetTarget(target, input)
	}
	for _, join := range joins {
		if slices.Contains(d.run.Skipped, join.Ref) { // no JOIN will start again what followed it
			if fork := graph.NewestIn(d, join.Before.Ref, target.Scope[:len(join.Loops)]); fork != nil {
				d.start(join, positionOf(fork))
			}
		}
	}
}

func (d *Decision) resetTarget(t *state.Task, input model.Object) {
	node := d.node(t)
	switch {
	case input != nil && node.Kind == model.TypeSubWorkflow && member(jsonv.Raw(input), "subWorkflowName") == nil:
		t.Input = d.payload(overlay(d.object(t.Input), jsonv.NewObject("workflowInput", jsonv.Raw(input))), "the task's input")
	case input != nil:
		t.Input = state.Payload{Data: input}
	case node.Kind == model.TypeSwitch || node.Kind == model.TypeDecision || node.Kind == model.TypeForkJoinDynamic || node.Kind == model.TypeForEach:
		t.Input = d.payload(operatorOf(node).input(d, t, node), "the input of task "+t.Name())
	}
	t.Reruns, t.Checkpoint = d.run.Generation, nil // to a worker this is new work
	d.reset(t)
}

func (d *Decision) rewindLoop(loop *state.Task, pass int) {
	node := d.node(loop)
	items, _ := d.loopItems(loop, node, d.parameters(loop, node))
	d.enterPass(loop, pass, items)
}

// anchor is a record's place in the run's own plan, or its skill's. For whatever a dynamic fork made, that is the fork.
func (d *Decision) anchor(t *state.Task) *plan.Node {
	if t.Fork != 0 {
		t = d.record(t.Fork)
	}
	return d.place(t)
}

// enclosingJoins lists the JOINs of the forks that a record is inside of.
func (d *Decision) enclosingJoins(t *state.Task) (joins []*plan.Node) {
	climb := func(outer *plan.Node) {
		for ; outer != nil; outer = outer.Parent {
			if outer.IsFork() {
				joins = append(joins, outer.Sibling)
			}
		}
	}
	if t.Fork == 0 {
		climb(d.anchor(t).Parent)
	} else {
		climb(d.anchor(t))
	}
	if at := d.spotOf(t); at.skill != 0 && at.node != nil {
		climb(at.node.Parent)
	}
	return joins
}

// sharesPasses reports whether every pass that t is in also holds the target.
func sharesPasses(t, target *state.Task) bool {
	return len(t.Scope) <= len(target.Scope) && slices.Equal(t.Scope, target.Scope[:len(t.Scope)])
}

// follows reports whether a record exists only because the flow went through the target.
func (d *Decision) follows(t, target *state.Task) bool {
	for i := range min(len(t.Scope), len(target.Scope)) {
		if own, other := t.Scope[i], target.Scope[i]; own.Loop == other.Loop && own.Number != other.Number {
			return own.Number > other.Number && !own.Batch
		}
	}
	if from, to := d.spotOf(target), d.spotOf(t); from.skill != to.skill {
		return from.precedes(to)
	} else if target.IsSkill() || t.Retired {
		return target.IsSkill()
	}
	if t.Ref == target.Ref && t.Pass == target.Pass {
		return t.N > target.N
	}
	if target.Fork != 0 && t.Fork == target.Fork {
		return !t.Forked() && d.node(target).Contains(d.place(t))
	}
	from, to := d.anchor(target), d.anchor(t)
	return from.Precedes(to) || target.Fork == 0 && (from.Contains(to) || t.Fork == target.N)
}
