package decider

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// joinOperator ends once the last attempts of all that it names have.
type joinOperator struct{ waiter }

func (joinOperator) input(_ *Decision, _ *state.Task, node *plan.Node) *jsonv.Object {
	return jsonv.NewObject("joinOn", node.Task.JoinOn)
}

func (joinOperator) act(d *Decision, t *state.Task, node *plan.Node) {
	if t.Join.Fork != 0 {
		fan := d.attempts.get(t.Join.Fork).Fan
		if fan.Ended < fan.Width {
			return
		}
		if fan.NotCompleted == 0 {
			d.succeed(t, nil)
			return
		}
	}
	for ; t.Join.Fork == 0 && t.Join.Ended < len(node.Task.JoinOn); t.Join.Ended++ {
		if !d.hasEnded(t, node, node.Task.JoinOn[t.Join.Ended]) {
			return
		}
	}
	d.endJoin(t, graph.Joined(d, t, node))
}

// hasEnded reports whether a join need wait no longer for a ref.
func (d *Decision) hasEnded(join *state.Task, node *plan.Node, ref string) bool {
	for outer := node.Plan.Node(ref); outer != nil; outer = outer.Parent {
		if slices.Contains(d.run.Skipped, outer.Ref) {
			return true
		}
	}
	awaited, _ := node.Awaits(ref)
	t := graph.Named(d, join, node, awaited)
	if t == nil {
		return d.upgrades.wentPast(join, node, ref)
	}
	return d.isOver(t)
}

// isOver reports whether the flow has moved past an attempt, and past the skills after it.
func (d *Decision) isOver(t *state.Task) bool {
	return t.Final() && !isTerminator(t) && !d.skills.runAfter(t)
}

// endJoin ends a JOIN. Only permissive tasks can have failed without ending the run.
func (d *Decision) endJoin(join *state.Task, joined []*state.Task) {
	var reasons []string
	failure, tolerated := model.TaskCanceled, false
	for _, t := range joined {
		tolerated = tolerated || t.Status == model.TaskCompletedWithErrors
		if t.Open() || t.Status.Successful() {
			continue
		}
		reasons = append(reasons, t.Reason)
		if t.Status != model.TaskCanceled {
			failure = model.TaskFailed
		}
	}
	switch {
	case len(reasons) > 0:
		d.fail(join, failure, strings.Join(reasons, " "))
	case tolerated:
		d.finish(join, model.TaskCompletedWithErrors)
	default:
		d.succeed(join, nil)
	}
}

// exclusiveJoin takes over the result of the one branch that ran.
type exclusiveJoin struct{ waiter }

func (exclusiveJoin) input(_ *Decision, _ *state.Task, node *plan.Node) *jsonv.Object {
	return jsonv.NewObject("joinOn", node.Task.JoinOn, "defaultExclusiveJoinTask", node.Task.DefaultExclusiveJoinTask)
}

func (exclusiveJoin) act(d *Decision, t *state.Task, node *plan.Node) {
	for _, refs := range [][]string{node.Task.JoinOn, node.Task.DefaultExclusiveJoinTask} {
		for _, ref := range refs {
			candidate := graph.Named(d, t, node, ref)
			if candidate == nil || candidate.Status == model.TaskSkipped {
				continue
			}
			switch {
			case !d.isOver(candidate):
			case candidate.Status.Successful():
				d.succeed(t, graph.NewAssembler(d).Output(candidate))
				return
			default:
				d.fail(t, model.TaskFailed, candidate.Reason)
				return
			}
			break
		}
	}
	if d.upgrades.wentPastAll(t, node) {
		d.succeed(t, nil)
	}
}
