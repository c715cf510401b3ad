package decider

import (
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/model"
)

const valueParam = "value-param"

var languages = map[string]script.Language{"javascript": script.JavaScript, "graaljs": script.JavaScript, "python": script.Python}

// ErrSlowScript spoils a decision whose script has not finished. One that stops at its Turn does without that script.
var ErrSlowScript = errors.New("a script has not finished")

// eval runs a script. Its error is the script's own fault.
func (d *Decision) eval(language script.Language, source string, input any) (any, *script.Error) {
	run := d.world.Eval
	if d.inTurn { // unlike a command, a turn can be left to a later decision
		run = d.world.TryEval
	}
	result, err := run(script.Request{Language: language, Source: source, Input: input})
	if fault, ok := errors.AsType[*script.Error](err); ok {
		return nil, fault
	}
	return must(result, err), nil
}

// explain returns a script's error without the values of its input's masked fields.
func (d *Decision) explain(fault *script.Error, input any) string {
	return (&render.Revealed{Input: input, Masked: d.run.Masked}).Redact(fault.Message)
}

func knownEvaluator(evaluator string) bool {
	_, known := languages[evaluator]
	return known || evaluator == valueParam
}

// evaluate runs an expression with the evaluator that a task names.
func (d *Decision) evaluate(evaluator, expression string, input any) (any, *script.Error) {
	switch {
	case !knownEvaluator(evaluator):
		return nil, &script.Error{Kind: script.Syntax, Message: fmt.Sprintf("Unknown evaluatorType %q", evaluator)}
	case evaluator == valueParam:
		return member(input, expression), nil
	}
	return d.eval(languages[evaluator], expression, input)
}

// violations says how a value breaks a schema. A schema that is absent, not JSON or malformed checks nothing.
// One with a reference that leads nowhere lets no value pass.
func (d *Decision) violations(schema *model.Schema, value any) string {
	if schema == nil || schema.Data.Empty() || schema.Type != "" && schema.Type != model.SchemaJSON {
		return ""
	}
	result, fault := d.eval(script.Schema, string(schema.Data), value)
	if fault != nil {
		if fault.Kind == script.Syntax {
			return ""
		}
		return "it could not be checked: " + fault.Message
	}
	list, _ := jsonv.AsList(result)
	lines := make([]string, len(list))
	for i, violation := range list {
		lines[i] = render.MaskViolation(expr.Text(violation), d.run.Masked)
	}
	return strings.Join(lines, "; ")
}
