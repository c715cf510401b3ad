package decider

import (
	"bytes"
	"errors"
	"slices"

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
	first := !d.run.Forked
	if own, _ := d.skills.planOf(t); t.InSkill != 0 {
		first = node == own.FirstDynamicFork()
	}
	if !first {
		t.Fan.Prefix += t.LocalRef() + "_"
	}
	children := d.forks.childrenOf(t, node)
	if children.count > d.Limits.ForkWidth {
		abort("Task %s would fork %d tasks, and the limit is %d (--max-fork-width)", t.Ref, children.count, d.Limits.ForkWidth)
	}
	children.check()
	t.Fan.Width = children.count
	d.run.Forked = d.run.Forked || t.InSkill == 0
	f.spawn(d, t, node, children)
}

func (f dynamicFork) act(d *Decision, t *state.Task, node *plan.Node) {
	f.spawn(d, t, node, d.forks.childrenOf(t, node))
	d.agenda.add(t)
}

func (dynamicFork) spawn(d *Decision, fork *state.Task, node *plan.Node, children *forkChildren) {
	var refs []string
	spawned := fork.Fan.Spawned
	for ; spawned < children.count && !d.budget.chunkEnds(spawned-fork.Fan.Spawned); spawned++ {
		child := children.at(spawned)
		child.ref = fork.RefPrefix() + child.ref
		d.forks.startChild(fork, child)
		refs = append(append(refs, child.ref), plan.Refs(child.node.Inner())...)
	}
	if len(refs) > 0 {
		if used := d.Select(state.Select{Refs: refs, Pass: fork.Pass, InPass: true, Limit: 1}); len(used) > 0 {
			abort("Task %s cannot fork the reference name %s, which has already run", fork.Ref, used[0].Ref)
		}
	}
	if spawned == children.count {
		if join := d.start(d.flowNode(fork).Sibling, positionOf(fork)); join != nil && join.Ref == node.Sibling.Ref {
			join.Join.Fork = fork.N
		}
	}
	fork.Fan.Spawned, fork.Fan.Expanding = spawned, spawned < children.count
}

func (f *forks) startChild(fork *state.Task, child forkChild) {
	if err := plan.CheckName("a reference name forked by task "+fork.Ref, child.ref); err != nil {
		abort("%v", err)
	}
	t := f.d.stage(child.ref, positionOf(fork).inside(fork.Scope, fork.N))
	node := child.node
	t.Shape = node.Plan.Hash
	f.d.undoing.starting(node)
	if node.Plan.Compensates() && slices.ContainsFunc(fork.Scope, f.d.prunes) {
		abort("Task %s cannot fork a task with a compensate in a loop with keepLastN", fork.Ref)
	}
	params := f.d.payloads.encode(child.params, "the input of task "+t.Name())
	// Most children are worker tasks whose input is their parameters, so only that is stored.
	if node.Kind == model.TypeSimple && node.Defaults == nil && !mayHoldExpression(params.Data) {
		t.Input = params
	} else {
		t.Params, t.OwnParams = params, true
		t.Input = f.d.payloads.encode(f.d.expressions.inputOf(t, node), "the input of task "+t.Name())
	}
	f.d.open(t, node, node.Task.StartDelay)
}

// mayHoldExpression allows for a dollar sign or brace that a client wrote as an escape.
func mayHoldExpression(data []byte) bool {
	return bytes.Contains(data, []byte("${")) || bytes.Contains(data, []byte(`\u00`))
}

// childEnded counts a child's last attempt, and wakes the JOIN after the last child.
func (f *forks) childEnded(fork, child *state.Task) {
	fork.Fan = withChild(fork.Fan, child)
	if fork.Fan.Ended == fork.Fan.Width {
		f.d.agenda.wake(graph.NewestIn(f.d, f.d.node(fork).Sibling.Ref, fork.Scope))
	}
}

func withChild(fan state.FanState, child *state.Task) state.FanState {
	fan.Ended++
	if child.Status != model.TaskCompleted {
		fan.NotCompleted++
	}
	return fan
}

// shape freezes a task that was made up at run time.
func (d *Decision) shape(task *model.WorkflowTask) *plan.Plan {
	shape, err := d.world.Shape(task, d.kinds())
	if errors.Is(err, fault.ErrInvalid) {
		abort("The task %.100q cannot run: %v", task.Name, err)
	}
	d.budget.bytes += len(must(shape, err).Source)
	return shape
}

// childShape returns the plan that the children with the same fields share.
func (f *forks) childShape(fork *state.Task, fields *jsonv.Object, invalid func(cause any)) *plan.Node {
	encoded := jsonv.Encode(fields)
	key := fork.RefPrefix() + string(encoded)
	if shape := f.shapes[key]; shape != nil {
		return shape.First
	}
	task, err := childTask(encoded)
	if err != nil {
		invalid(err)
	}
	for _, inner := range task.Children() {
		plan.Qualify(fork.RefPrefix(), inner)
	}
	if undoing := task.Compensate; undoing != nil && undoing.TaskReferenceName != "" {
		undoing.TaskReferenceName = fork.RefPrefix() + undoing.TaskReferenceName
	}
	if f.shapes == nil {
		f.shapes = map[string]*plan.Plan{}
	}
	f.shapes[key] = f.d.shape(task)
	return f.shapes[key].First
}
