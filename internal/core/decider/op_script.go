package decider

import (
	"cmp"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// scriptTask runs the script in the input that its kind names, and ends with that script's output.
type scriptTask struct{ ordinary }

func (scriptTask) act(d *Decision, t *state.Task, node *plan.Node) {
	row := kind.Of(node.Kind)
	revealed := &render.Revealed{Input: d.Open(t.Input)}
	if render.MentionsSecrets(d.Open(t.Input).Bytes()) {
		if revealed = d.expressions.reveal(t); t.Withheld != "" {
			d.fail(t, model.TaskFailedWithTerminalError, t.Withheld)
			return
		}
	}
	var output *jsonv.Object
	fault := &eval.Error{Kind: eval.Syntax, Message: "The input '" + row.Script + "' is empty"}
	if source := text(revealed.Input, row.Script); strings.TrimSpace(source) != "" {
		output, fault = d.expressions.scriptOutput(row, source, revealed.Input)
	}
	if fault == nil {
		t.Reason, t.Output = "", d.payloads.encode(output, "the output of task "+t.Name())
		d.succeed(t, nil)
		return
	}
	onError := model.TaskFailed
	if row.Type == model.TypeInline && fault.Kind != eval.TimeLimit {
		onError = model.TaskFailedWithTerminalError
	}
	revealed.Masked = d.run.Masked
	d.fail(t, onError, revealed.Redact(fault.Message))
	t.Output = d.payloads.encode(jsonv.NewObject("error", t.Reason), "an error")
}

func (e *expressions) scriptOutput(row *kind.Kind, source string, input any) (*jsonv.Object, *eval.Error) {
	if row.Type == model.TypeInline {
		result, fault := e.evaluate(cmp.Or(text(input, "evaluatorType"), "javascript"), source, input)
		return jsonv.NewObject("result", result), fault
	}
	result, fault := e.eval(row.Language, source, input)
	if row.Language != eval.JQ {
		return jsonv.NewObject("result", result), fault
	}
	var first any
	if list, _ := jsonv.AsList(result); len(list) > 0 {
		first = list[0]
	}
	return jsonv.NewObject("result", first, "resultList", result), fault
}
