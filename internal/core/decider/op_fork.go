package decider

import (
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// forkOperator starts its branches and then the JOIN after it. The end of a branch starts nothing.
type forkOperator struct{ ordinary }

func (forkOperator) open(d *Decision, t *state.Task, node *plan.Node) {
	d.fork(t, node)
	for _, first := range node.Branches {
		d.start(first, positionOf(t))
	}
	d.start(node.Sibling, positionOf(t))
}

// fork completes the attempt of either kind of fork.
func (d *Decision) fork(t *state.Task, node *plan.Node) {
	if node.Sibling == nil || node.Sibling.Kind != model.TypeJoin {
		abort("Fork task definition is not followed by a join task. Check the blueprint of task %s", t.Ref)
	}
	d.running(t)
	t.Status, t.EndTime, t.Branched = model.TaskCompleted, d.Now, true
	d.agenda.add(t)
}
