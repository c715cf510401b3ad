package decider

import (
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// switchOperator completes at once. The last task of its case starts what follows it.
type switchOperator struct{ ordinary }

func (switchOperator) open(d *Decision, t *state.Task, node *plan.Node) {
	evaluator := model.Value(node.Task.EvaluatorType)
	if !knownEvaluator(evaluator) {
		abort("No evaluator registered for type: %s, in task %s", evaluator, t.Ref)
	}
	input := d.payloads.object(t.Input)
	result, fault := d.expressions.evaluate(evaluator, model.Value(node.Task.Expression), input)
	if fault != nil {
		d.fail(t, model.TaskFailed, d.expressions.explain(fault, input))
		return
	}
	selected := expr.Text(result)
	branch, matched := caseOf(node, selected)
	if !matched {
		branch = defaultCase(node)
	}
	d.branch(t, input, selected, branch, jsonv.NewObject("evaluationResult", []any{selected}, "selectedCase", selected))
}

// decisionOperator is the older switch.
type decisionOperator struct{ ordinary }

func (decisionOperator) open(d *Decision, t *state.Task, node *plan.Node) {
	result := jsonv.Get(d.Open(t.Input), model.Value(node.Task.CaseValueParam))
	if source := model.Value(node.Task.CaseExpression); source != "" {
		var fault *eval.Error
		if result, fault = d.expressions.eval(eval.JavaScript, source, d.Open(t.Input)); fault != nil {
			abort("Error while evaluating the caseExpression of task %s: %s", t.Ref, d.expressions.explain(fault, d.Open(t.Input)))
		}
	}
	selected := expr.Text(result)
	branch, _ := caseOf(node, selected)
	if branch == nil {
		branch = defaultCase(node)
	}
	d.branch(t, jsonv.NewObject(), selected, branch, jsonv.NewObject("caseOutput", []any{selected}))
}

func caseOf(node *plan.Node, selected string) (first *plan.Node, matched bool) {
	for i, option := range node.Task.DecisionCases {
		if option.Value == selected {
			return node.Branches[i], true
		}
	}
	return nil, false
}

func defaultCase(node *plan.Node) *plan.Node { return node.Branches[len(node.Branches)-1] }

func (d *Decision) branch(t *state.Task, input *jsonv.Object, selected string, first *plan.Node, output *jsonv.Object) {
	input.Set("case", selected)
	if first != nil {
		input.Set("hasChildren", "true")
	}
	t.Input = d.payloads.encode(input, "the input of task "+t.Name())
	d.succeed(t, output)
	if first != nil && t.Status.Successful() {
		t.Branched = true
		d.start(first, positionOf(t))
	}
}
