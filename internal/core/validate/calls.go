package validate

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func (o *outline) inputText(s *step, key string) string {
	value, _ := o.templatedInput(s.task, key)
	text, _ := jsonv.AsString(value)
	return strings.TrimSpace(text)
}

// checkConnection leaves a name that is an expression to be checked when the task runs.
func (o *outline) checkConnection(r *report, s *step) {
	key := "connectionId"
	if o.inputText(s, key) == "" {
		key = "integrationName"
	}
	if name := o.inputText(s, key); name != "" && !isExpression(name) {
		if err := o.options.Grants.Connection(name); err != nil {
			r.addValue(s.at.field("inputParameters").field(key), name, "%v", err)
		}
	}
}

// warnOfRequest checks the inputs of HTTP_POLL and JDBC. Conductor registers a JDBC task whatever those are, so none is refused.
func (o *outline) warnOfRequest(r *report, s *step) {
	at := s.at.field("inputParameters")
	switch s.kind.Type {
	case model.TypeHTTPPoll:
		condition, path := kind.RequestOption(jsonv.NewDoc(s.task.InputParameters), "terminationCondition")
		for _, key := range path {
			at = at.field(key)
		}
		o.warnOfScriptAt(r, at, condition, eval.JavaScript)
	case model.TypeJDBC:
		statement, statementType := o.inputText(s, "statement"), strings.ToUpper(o.inputText(s, "type"))
		r.need(o.inputText(s, "connectionId")+o.inputText(s, "integrationName") != "", at.field("connectionId"), "is missing, so the task fails")
		r.need(statement != "", at.field("statement"), "is missing, so the task fails")
		r.need(statementType == "SELECT" || statementType == "UPDATE" || isExpression(statementType), at.field("type"), "must be SELECT or UPDATE, or the task fails")
		_, varies := expr.WithStandIn(statement, "")
		r.need(!varies, at.field("statement"), "has an expression, whose value would be run as SQL; write ? here, and put the expression in parameters")
	}
}
