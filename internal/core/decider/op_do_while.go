package decider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// loopOperator counts the unsettled attempts of its body, and decides on the next pass when there are none.
type loopOperator struct{ waiter }

func (loopOperator) act(d *Decision, t *state.Task, node *plan.Node) {
	switch {
	case t.Loop.Pruning:
		d.prune(t)
		d.agenda.add(t)
		return
	case t.Loop.Unsettled > 0 || t.Loop.Terminated:
		return
	case t.Loop.Failed != 0:
		d.fail(t, model.TaskFailed, d.attempts.get(t.Loop.Failed).Reason)
		return
	}
	params := d.expressions.parameters(t, node)
	items, overItems := d.loopItems(t, node, params)
	again := !overItems || t.Loop.Pass < len(items)
	condition := model.Value(node.Task.LoopCondition)
	hasCondition := !overItems || strings.TrimSpace(condition) != ""
	if again && t.Loop.Pass > 0 && hasCondition {
		result, fault := d.expressions.eval(eval.JavaScript, condition, &conditionInput{d, graph.NewAssembler(d), t, node, params})
		if fault != nil {
			d.fail(t, model.TaskFailedWithTerminalError, fmt.Sprintf("Unable to evaluate condition %s, exception %s", condition, d.expressions.explain(fault, params)))
			return
		}
		again = expr.Truthy(result)
	}
	if !again {
		d.succeed(t, nil)
		return
	}
	d.enterPass(t, t.Loop.Pass+1, items)
	if keep, ok := jsonv.AsInt(jsonv.Get(params, "keepLastN")); ok && keep > 0 && int64(t.Loop.Pass-t.Loop.Dropped) > keep {
		if last := min(t.Loop.Pass-int(keep), cmp.Or(t.Loop.KeptFrom, t.Loop.Pass)-1); last > t.Loop.Dropped {
			t.Loop.Dropped, t.Loop.Pruning = last, true
		}
	}
	first := d.start(node.Branches[0], positionOf(t).inside(t.Scope.Within(t.N, t.Loop.Pass), t.Fork))
	if first == nil || t.Loop.Pruning {
		d.agenda.add(t)
	}
}

// loopItems evaluates the list that a loop goes through, if it has one.
func (d *Decision) loopItems(t *state.Task, node *plan.Node, params *jsonv.Object) (items []any, overItems bool) {
	value, overItems := params.Get("_items")
	if node.Extra != nil {
		value, overItems = d.expressions.expand(node.Extra, t, t.ID(), "the items of task "+t.Ref), true
	}
	if list, isList := jsonv.AsList(value); isList || jsonv.IsNull(value) {
		return list, overItems
	}
	return []any{value}, true
}

func (d *Decision) enterPass(t *state.Task, pass int, items []any) {
	t.Loop.Pass, t.UpdateTime = pass, d.Now
	if pass <= len(items) {
		t.Output = d.passOutput(t, pass, items)
		d.undoing.keepItem(t)
	}
}

func (d *Decision) passOutput(t *state.Task, pass int, items []any) state.Payload {
	return d.payloads.encode(jsonv.NewObject("loopItem", items[pass-1], "loopIndex", number(pass-1)), "an item of task "+t.Name())
}

// prune deletes a chunk of the attempts of the passes that keepLastN has given up.
func (d *Decision) prune(loop *state.Task) {
	depth := len(loop.Scope)
	chunk := d.Select(state.Select{After: max(loop.Loop.Pruned, loop.N), Limit: min(d.budget.chunk(), pruneAhead+2*len(d.node(loop).Inner()))})
	loop.Loop.Pruning = len(chunk) > 0
	for _, t := range chunk {
		if len(t.Scope) > depth && t.Scope[depth].Loop == loop.N {
			if t.Scope[depth].Number > loop.Loop.Dropped {
				loop.Loop.Pruning = false
				return
			}
			d.variables.deleteDropped(t)
		}
		loop.Loop.Pruned = t.N
		d.budget.steps++
	}
}

// keepPassesOf has keepLastN spare an attempt. It tells every loop around that, since an upgrade may give one a keepLastN.
func (d *Decision) keepPassesOf(t *state.Task) {
	if d.dropped(t) {
		return
	}
	for _, pass := range t.Scope {
		if loop := d.attempts.get(pass.Loop); !pass.Batch && (loop.Loop.KeptFrom == 0 || pass.Number < loop.Loop.KeptFrom) {
			d.attempts.edit(loop).Loop.KeptFrom = pass.Number
		}
	}
}

// dropped reports whether an attempt is in a pass that keepLastN has given up. It counts as deleted, as its operators may be.
func (d *Decision) dropped(t *state.Task) bool { return slices.ContainsFunc(t.Scope, d.isDropped) }

// prunes reports whether a pass is of a loop with keepLastN.
func (d *Decision) prunes(pass state.Pass) bool {
	return kind.DropsPasses(d.node(d.attempts.get(pass.Loop)).Task)
}

func (d *Decision) isDropped(pass state.Pass) bool {
	loop := d.attempts.find(pass.Loop)
	return loop == nil || pass.Number <= loop.Loop.Dropped
}

// pruneAhead is how many attempts prune reads beyond what two passes are likely to hold.
const pruneAhead = 16

// conditionInput is the $ of a loop's condition.
type conditionInput struct {
	d         *Decision
	assembler *graph.Assembler
	loop      *state.Task
	node      *plan.Node
	params    *jsonv.Object
}

var loopItemKeys = []string{"loopItem", "loopIndex"}

func (c *conditionInput) Member(key string) (any, bool) {
	if key == c.loop.LocalRef() {
		return c.assembler.Output(c.loop), true
	}
	if inner := c.node.Plan.Node(c.loop.RefPrefix() + key); inner != nil && c.node.Contains(inner) {
		if t := c.d.expressions.resolve(key, c.loop); t != nil {
			return c.assembler.Output(t), true
		}
	}
	if slices.Contains(loopItemKeys, key) {
		if value, present := jsonv.Member(c.d.Open(c.loop.Output), key); present {
			return value, true
		}
	}
	return c.params.Get(key)
}

func (c *conditionInput) Object() *jsonv.Object {
	keys := slices.Concat(c.params.Keys(), loopItemKeys, []string{c.loop.LocalRef()})
	for _, inner := range c.node.Inner() {
		keys = append(keys, inner.Ref[len(c.loop.RefPrefix()):])
	}
	return gather(c, keys)
}
