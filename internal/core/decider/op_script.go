package decider

import (
	"cmp"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

type inlineTask struct{ ordinary }

func (inlineTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	d.runScript(t, "expression", model.TaskFailedWithTerminalError, func(source string, input any) (*jsonv.Object, *eval.Error) {
		result, fault := d.expressions.evaluate(cmp.Or(text(input, "evaluatorType"), "javascript"), source, input)
		return jsonv.NewObject("result", result), fault
	})
}

type lambdaTask struct{ ordinary }

func (lambdaTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	d.runScript(t, "scriptExpression", model.TaskFailed, func(source string, input any) (*jsonv.Object, *eval.Error) {
		result, fault := d.expressions.eval(eval.Function, source, input)
		return jsonv.NewObject("result", result), fault
	})
}

type jqTask struct{ ordinary }

func (jqTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	d.runScript(t, "queryExpression", model.TaskFailed, func(source string, input any) (*jsonv.Object, *eval.Error) {
		results, fault := d.expressions.eval(eval.JQ, source, input)
		var first any
		if list, _ := jsonv.AsList(results); len(list) > 0 {
			first = list[0]
		}
		return jsonv.NewObject("result", first, "resultList", results), fault
	})
}

// runScript runs the script in an input key, and ends the attempt with its output, or with onError.
func (d *Decision) runScript(t *state.Task, key string, onError model.TaskStatus,
	run func(source string, input any) (*jsonv.Object, *eval.Error),
) {
	revealed := &render.Revealed{Input: d.Open(t.Input)}
	if render.MentionsSecrets(d.Open(t.Input).Bytes()) {
		revealed = render.Reveal(revealed.Input, graph.Grants(d, &d.run, t), func(name string) (string, bool) {
			return found(d.world.Secret(name))
		})
	}
	var output *jsonv.Object
	fault := &eval.Error{Kind: eval.Syntax, Message: "The input '" + key + "' is empty"}
	if source := text(revealed.Input, key); strings.TrimSpace(source) != "" {
		output, fault = run(source, revealed.Input)
	}
	if fault == nil {
		t.Reason = ""
		d.succeed(t, output)
		return
	}
	if fault.Kind == eval.TimeLimit {
		onError = model.TaskFailed
	}
	revealed.Masked = d.run.Masked
	d.fail(t, onError, revealed.Redact(fault.Message))
	t.Output = d.payloads.encode(jsonv.NewObject("error", t.Reason), "an error")
}
