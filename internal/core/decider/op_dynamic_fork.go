package decider

import (
	"bytes"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// dynamicFork makes its children a chunk at a time, and then its JOIN. It counts them as they end.
type dynamicFork struct{ ordinary }

func (f dynamicFork) open(d *Decision, t *state.Task, node *plan.Node) {
	d.fork(t, node)
	t.Fan = state.FanState{Prefix: "_", Expanding: true}
	// A skill's forks must not change what the run's own children are called.
	if t.InSkill == 0 && d.run.Forked || t.InSkill != 0 && node != d.Plan(d.record(t.InSkill).Plan).FirstDynamicFork() {
		t.Fan.Prefix += t.LocalRef() + "_"
	}
	children := d.childrenOf(t, node)
	if children.count > d.Limits.ForkWidth {
		abort("Task %s would fork %d tasks, and the limit is %d (--max-fork-width)", t.Ref, children.count, d.Limits.ForkWidth)
	}
	children.check()
	t.Fan.Width = children.count
	d.run.Forked = d.run.Forked || t.InSkill == 0
	f.spawn(d, t, node, children)
}

func (f dynamicFork) act(d *Decision, t *state.Task, node *plan.Node) {
	f.spawn(d, t, node, d.childrenOf(t, node))
	d.owe(t)
}

func (dynamicFork) spawn(d *Decision, fork *state.Task, node *plan.Node, children *children) {
	var refs []string
	spawned := fork.Fan.Spawned
	for ; spawned < children.count && !d.chunkEnds(spawned-fork.Fan.Spawned); spawned++ {
		child := children.at(spawned)
		child.ref = fork.RefPrefix() + child.ref
		d.startChild(fork, child)
		refs = append(append(refs, child.ref), plan.Refs(child.node.Inner())...)
	}
	if len(refs) > 0 {
		if used := d.Select(state.Select{Refs: refs, Pass: fork.Pass, InPass: true, Limit: 1}); len(used) > 0 {
			abort("Task %s cannot fork the reference name %s, which has already run", fork.Ref, used[0].Ref)
		}
	}
	if spawned == children.count {
		if join := d.start(node.Sibling, positionOf(fork)); join != nil && join.Ref == node.Sibling.Ref {
			join.Join.Fork = fork.N
		}
	}
	fork.Fan.Spawned, fork.Fan.Expanding = spawned, spawned < children.count
}

func (d *Decision) startChild(fork *state.Task, child child) {
	if err := plan.CheckName("a reference name forked by task "+fork.Ref, child.ref); err != nil {
		abort("%v", err)
	}
	t := d.stage(child.ref, positionOf(fork).inside(fork.Scope, fork.N))
	node := child.node
	t.Shape = node.Plan.Hash
	params := d.payload(child.params, "the input of task "+t.Name())
	// Most children are worker tasks whose input is their parameters, so only that is stored.
	if node.Kind == model.TypeSimple && node.Defaults == nil && !mayHoldExpression(params.Data) {
		t.Input = params
	} else {
		t.Params, t.OwnParams = params, true
		t.Input = d.payload(operatorOf(node).input(d, t, node), "the input of task "+t.Name())
	}
	d.open(t, node, node.Task.StartDelay)
}

// mayHoldExpression allows for a dollar sign or brace that a client wrote as an escape.
func mayHoldExpression(data []byte) bool {
	return bytes.Contains(data, []byte("${")) || bytes.Contains(data, []byte(`\u00`))
}

// childEnded counts a child's last attempt, and wakes the JOIN after the last child.
func (d *Decision) childEnded(fork, child *state.Task) {
	countChild(fork, child)
	if fork.Fan.Ended == fork.Fan.Width {
		d.wake(graph.NewestIn(d, d.node(fork).Sibling.Ref, fork.Scope))
	}
}

func countChild(fork, child *state.Task) {
	fork.Fan.Ended++
	if child.Status != model.TaskCompleted {
		fork.Fan.NotCompleted++
	}
}

// shape freezes a task that was made up at run time.
func (d *Decision) shape(task *model.WorkflowTask) *plan.Plan {
	shape, err := d.world.Shape(task)
	if errors.Is(err, fault.ErrInvalid) {
		abort("The task %.100q cannot run: %v", task.Name, err)
	}
	d.bytes += len(must(shape, err).Source)
	return shape
}

// childShape returns the plan that the children with the same fields share.
func (d *Decision) childShape(fork *state.Task, fields *jsonv.Object, invalid func(cause any)) *plan.Node {
	encoded := jsonv.Encode(fields)
	key := fork.RefPrefix() + string(encoded)
	if shape := d.shapes[key]; shape != nil {
		return shape.First
	}
	task, err := childTask(encoded)
	if err != nil {
		invalid(err)
	}
	for _, inner := range task.Children() {
		plan.Qualify(fork.RefPrefix(), inner)
	}
	if d.shapes == nil {
		d.shapes = map[string]*plan.Plan{}
	}
	d.shapes[key] = d.shape(task)
	return d.shapes[key].First
}
