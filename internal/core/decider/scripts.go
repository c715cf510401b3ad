package decider

import (
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const valueParam = "value-param"

var languages = map[string]eval.Language{"javascript": eval.JavaScript, "graaljs": eval.JavaScript, "python": eval.Python}

// ErrSlowScript is the DirtyError of a decision whose script has not finished. One that stops at its Round does without that script.
var ErrSlowScript = errors.New("a script has not finished")

// eval runs a script. Its error is the script's own fault.
func (e *expressions) eval(language eval.Language, source string, input any) (any, *eval.Error) {
	run := e.d.world.Eval
	if e.d.agenda.running { // unlike a command, a round of the agenda can be left to a later decision
		run = e.d.world.TryEval
	}
	result, err := run(eval.Request{Language: language, Source: source, Input: input})
	if fault, ok := errors.AsType[*eval.Error](err); ok {
		return nil, fault
	}
	return must(result, err), nil
}

// explain returns a script's error without the values of its input's masked fields.
func (e *expressions) explain(fault *eval.Error, input any) string {
	return (&render.Revealed{Input: input, Masked: e.d.run.Masked}).Redact(fault.Message)
}

func knownEvaluator(evaluator string) bool {
	_, known := languages[evaluator]
	return known || evaluator == valueParam
}

// evaluate runs an expression with the evaluator that a task names.
func (e *expressions) evaluate(evaluator, expression string, input any) (any, *eval.Error) {
	switch {
	case !knownEvaluator(evaluator):
		return nil, &eval.Error{Kind: eval.Syntax, Message: fmt.Sprintf("Unknown evaluatorType %q", evaluator)}
	case evaluator == valueParam:
		return jsonv.Get(input, expression), nil
	}
	return e.eval(languages[evaluator], expression, input)
}

// violations says how a value breaks a schema. A schema that is absent, not JSON or malformed checks nothing.
// One with a reference that leads nowhere lets no value pass.
func (e *expressions) violations(schema *model.Schema, value any) string {
	if schema == nil || schema.Data.Empty() || schema.Type != "" && schema.Type != model.SchemaJSON {
		return ""
	}
	result, fault := e.eval(eval.Schema, string(schema.Data), value)
	if fault != nil {
		if fault.Kind == eval.Syntax {
			return ""
		}
		return "it could not be checked: " + fault.Message
	}
	list, _ := jsonv.AsList(result)
	return strings.Join(slice.Map(list, func(violation any) string { return render.MaskViolation(expr.Text(violation), e.d.run.Masked) }), "; ")
}
