package decider

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Restart drops an ended run's attempts and what they wrote to its variables, and begins it again.
type Restart struct {
	// Latest, if set, is the plan to follow from now on.
	Latest *plan.Plan
}

func (r Restart) apply(d *Decision) error {
	if !d.ended() {
		return fault.Conflict("cannot restart workflow %s: it is still %s", d.run.ID, d.run.Status)
	}
	if err := cmp.Or(d.undoing.refuseReopening("restart"), d.reopening.refuseIfReserved()); err != nil {
		return err
	}
	next := cmp.Or(r.Latest, d.plan())
	if d.run.Status == model.WorkflowCompleted && !next.Def.Restartable {
		return fault.NotFound("cannot restart workflow %s: it has completed, and its definition is not restartable", d.run.ID)
	}
	if err := cmp.Or(d.checkRestart(next), d.undoing.refuseToForget("restart", func(*state.Task) bool { return true })); err != nil {
		return err
	}
	d.reopening.startOver(next)
	d.run.StartTime, d.run.LastRetried = d.Now, 0
	if r.Latest != nil {
		d.disarmCarriers(next)
		d.adopt(next)
		d.skills.recount(nil) // their anchors may be gone
		d.run.Variables = d.payloads.encode(asObject(jsonv.Raw(next.Def.Variables)).SetAll(d.Open(d.run.Variables)), "the variables")
	}
	d.emit(Restarted, nil)
	return nil
}

// discard deletes attempts whose work is to be done again.
func (r *reopening) discard(attempts []*state.Task) {
	for _, t := range attempts {
		r.d.children.dismiss(r.d.attempts.edit(t))
		r.d.attempts.delete(t)
	}
}

func (r *reopening) startOver(next *plan.Plan) {
	r.reopen(func(attempts []*state.Task) {
		r.d.variables.undo(attempts, next.Def.Variables)
		r.discard(attempts)
	})
	r.d.run.Begun, r.d.run.Forked, r.d.run.Terminator, r.d.run.Skipped = false, false, 0, nil
	r.d.run.Undo = state.RunUndo{Round: r.d.run.Undo.Round}
	r.d.run.Upgrades.Passed = nil
	r.d.run.Tokens.Restarted = r.d.run.Tokens.All().TotalTokens
	r.d.change.DropLogs, r.d.change.Logs = true, nil
}

// Rerun repeats an ended run from one attempt, or from the start if From is 0.
type Rerun struct {
	From    int
	Request *model.RerunRequest
}

func (r Rerun) apply(d *Decision) error {
	if !d.ended() {
		return fault.Conflict("cannot rerun workflow %s: it is still %s", d.run.ID, d.run.Status)
	}
	if err := cmp.Or(d.undoing.refuseReopening("rerun"), d.reopening.refuseIfReserved()); err != nil {
		return err
	}
	var target *state.Task
	if r.From != 0 {
		if target = d.attempts.find(r.From); target == nil || d.dropped(target) {
			return fault.Invalid("workflow %s has no task %s", d.run.ID, r.Request.ReRunFromTaskID)
		}
		if err := d.undoing.refuseRerun(target); err != nil {
			return err
		}
		if target.Status == model.TaskSkipped {
			return fault.Invalid("cannot rerun from task %s, which was skipped: rerun from an earlier one, or restart", target.Name())
		}
		if target.Retired || d.skills.outdated(target) {
			return fault.Invalid("cannot rerun from task %s, whose skill has been replaced or removed: rerun from the skill or an earlier task", target.Name())
		}
	}
	replaced := func(t *state.Task) bool {
		return target == nil || t.N == target.N || !t.Rewound && d.reopening.follows(t, target)
	}
	if err := cmp.Or(d.checkRerun(target, r.Request), d.checkNewInput(target, r.Request), d.undoing.refuseToForget("rerun", replaced)); err != nil {
		return err
	}
	if r.Request.WorkflowInput != nil {
		former := d.Open(d.run.Input)
		d.run.Input = state.Payload{Data: r.Request.WorkflowInput}
		d.disarmInput(d.carried(), nil, former)
		d.adopt(d.plan())
		if err := d.checkInput(); err != nil {
			abort("%v", err)
		}
	}
	if r.Request.CorrelationID != nil {
		d.run.CorrelationID = *r.Request.CorrelationID
	}
	if target == nil {
		d.reopening.startOver(d.plan())
		d.emit(Reran, nil)
	} else {
		d.reopening.reopen(func(attempts []*state.Task) {
			attempts = d.undoing.redoBeside(attempts, d.attempts.get(r.From))
			d.reopening.rewind(attempts, d.attempts.get(r.From), r.Request.TaskInput)
		})
		d.emit(Retried, nil)
	}
	return nil
}

// checkNewInput keeps code and destinations an admin's. Anyone else could send the run's secrets to an address of their own.
func (d *Decision) checkNewInput(target *state.Task, request *model.RerunRequest) error {
	if target == nil || request.TaskInput == nil {
		return nil
	}
	if node := d.node(target); node.Class == kind.Outgoing || node.Is(kind.Publishes|kind.AI) || kind.Of(node.Kind).Script != "" {
		return d.requireAdmin("replacing the input of the " + node.Kind + " task " + target.Name())
	}
	return nil
}

// rewind deletes what follows the target in the flow, resets it, and reopens the rest of what was unsuccessful.
func (r *reopening) rewind(attempts []*state.Task, target *state.Task, input model.Object) {
	joins := r.enclosingJoins(target)
	waitsForTarget := func(t *state.Task) bool { return slices.Contains(joins, r.d.flowNode(t)) && within(target, t.Scope) }
	var following, rest []*state.Task
	for _, t := range attempts {
		switch {
		case t.N == target.N || t.Status == model.TaskSkipped && !t.IsSkill() || t.Rewound:
		case r.follows(t, target) && !waitsForTarget(t):
			following = append(following, t)
		default:
			rest = append(rest, t)
		}
	}
	r.d.variables.undo(append(slices.Clip(following), target), r.d.plan().Def.Variables)
	gone, history := r.d.undoing.splitHistory(attempts, following)
	r.discard(append(following, gone...))
	r.d.run.LastSeq, r.d.run.Forked = target.Seq, false
	for _, t := range slices.Concat(rest, history) {
		r.d.run.LastSeq, r.d.run.Forked = max(r.d.run.LastSeq, t.Seq), r.d.run.Forked || namesChildren(t)
	}
	rest = slices.DeleteFunc(rest, func(t *state.Task) bool { return r.d.boundaries.absorbed(t) && !r.beside(t, target) })
	reopens := map[int]bool{target.N: true}
	for _, t := range rest {
		reopens[t.N] = isFinalFailure(t)
	}
	r.d.skills.renew(r.all(), func(t *state.Task) bool { return reopens[t.N] })
	r.d.skills.recount(r.all()) // a fork or a switch starts its branches as it is reset, and must find their skills
	for inner := target; inner.Boundary != 0; {
		inner = r.revive(r.d.attempts.get(inner.Boundary))
	}
	for _, pass := range target.Scope {
		if !pass.Batch {
			r.rewindLoop(r.revive(r.d.attempts.get(pass.Loop)), pass.Number)
		}
	}
	for _, t := range rest {
		switch t = r.d.attempts.get(t.N); {
		case t.Retired:
		case waitsForTarget(t), isFinalFailure(t) && waitsOnOthers(r.d.node(t)):
			r.revive(t)
		case isFinalFailure(t):
			r.reset(t)
		}
	}
	if target = r.d.attempts.edit(target); !target.Retired {
		r.resetTarget(target, input)
	}
	r.passSkippedJoins(joins, target)
}

// namesChildren reports whether an attempt is a dynamic fork that counts for what the children of later ones are called.
func namesChildren(t *state.Task) bool { return t.Fan.Prefix != "" && t.InSkill == 0 && !t.Rewound }

// passSkippedJoins starts again what followed the skipped ones among the JOINs around a target, since no JOIN will.
func (r *reopening) passSkippedJoins(joins []*plan.Node, target *state.Task) {
	for _, join := range joins {
		if slices.Contains(r.d.run.Skipped, join.Ref) {
			if fork := graph.NewestIn(r.d, join.Before.Ref, target.Scope[:len(join.Loops)]); fork != nil {
				r.d.start(join, positionOf(fork))
			}
		}
	}
}

// beside reports whether an absorbed attempt is in a unit around the target, or in a boundary that has failed there.
func (r *reopening) beside(t, target *state.Task) bool {
	if r.d.boundaries.share(t, target) {
		return within(target, t.Scope.Batches())
	}
	boundary := r.d.attempts.get(t.Boundary)
	return isFinalFailure(boundary) && r.beside(boundary, target)
}

func (r *reopening) resetTarget(t *state.Task, input model.Object) {
	t.Reruns, t.Checkpoint = r.d.run.Generation, nil // to a worker this is new work
	r.d.upgrades.refresh(t)
	node := r.d.node(t)
	if input != nil {
		t.Withheld = ""
	}
	switch {
	case input != nil && node.Kind == model.TypeSubWorkflow && jsonv.Get(jsonv.Raw(input), "subWorkflowName") == nil:
		t.Input = r.d.payloads.encode(r.d.payloads.object(t.Input).SetAll(jsonv.NewObject("workflowInput", jsonv.Raw(input))), "the task's input")
	case input != nil:
		t.Input = state.Payload{Data: input}
	case node.Is(kind.Expands), bytes.Contains(node.Task.InputParameters, []byte(".idempotencyKey")):
		t.Input = r.d.payloads.encode(operatorOf(node).input(r.d, t, node), "the input of task "+t.Name())
	}
	t.Intent = nil // the task that a rerun names is meant to run again
	r.reset(t)
	t.InDoubt = false
}

func (r *reopening) rewindLoop(loop *state.Task, pass int) {
	node := r.d.node(loop)
	items, _ := r.d.loopItems(loop, node, r.d.expressions.parameters(loop, node))
	r.d.enterPass(loop, pass, items)
}

// planNode is an attempt's node in the run's own plan, or its skill's. For whatever a dynamic fork made, that is the fork.
func (r *reopening) planNode(t *state.Task) *plan.Node {
	if t.Fork != 0 {
		t = r.d.attempts.get(t.Fork)
	}
	return r.d.flowNode(t)
}

// enclosingJoins lists the JOINs of the forks that an attempt is inside of.
func (r *reopening) enclosingJoins(t *state.Task) (joins []*plan.Node) {
	climb := func(outer *plan.Node) {
		for ; outer != nil; outer = outer.Parent {
			if outer.Is(kind.Fork) {
				joins = append(joins, outer.Sibling)
			}
		}
	}
	if t.Fork == 0 {
		climb(r.planNode(t).Parent)
	} else {
		climb(r.planNode(t))
	}
	if at := r.spotOf(t); at.skill != 0 && at.node != nil {
		climb(at.node.Parent)
	}
	return joins
}

// follows reports whether an attempt exists only because the flow went through the target.
func (r *reopening) follows(t, target *state.Task) bool {
	for i := range min(len(t.Scope), len(target.Scope)) {
		if own, other := t.Scope[i], target.Scope[i]; own.Loop == other.Loop && own.Number != other.Number {
			return own.Number > other.Number && !own.Batch
		}
	}
	if from, to := r.spotOf(target), r.spotOf(t); from.skill != to.skill {
		return from.precedes(to)
	} else if target.IsSkill() || t.Retired {
		return target.IsSkill()
	}
	if t.Ref == target.Ref && t.Pass == target.Pass {
		return t.N > target.N
	}
	if target.Fork != 0 && t.Fork == target.Fork {
		return !t.Forked() && r.d.node(target).Contains(r.d.flowNode(t))
	}
	from, to := r.planNode(target), r.planNode(t)
	inside := target.Fork == 0 && (from.Contains(to) || t.Fork == target.N)
	return inside || from.Precedes(to)
}
