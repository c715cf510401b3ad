package render

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Approval appends an open HUMAN attempt as the API's Approval.
func (w *Writer) Approval(dst []byte, t *state.Task) []byte {
	o := object(jsonv.AppendString(append(dst, `{"taskId":`...), t.ID())).
		text("workflowId", t.RunID).text("workflowName", t.Workflow).text("ref", t.Name()).number("since", t.StartTime)
	rest, _ := jsonv.AsObject(jsonv.Raw(w.Input(t)))
	rest = rest.Clone()
	if title, _ := rest.Get(kind.Title); !jsonv.IsNull(title) {
		o = o.text(kind.Title, expr.Text(title))
	}
	rest.Delete(kind.Title)
	if t.Assignees != nil {
		o = o.list(kind.Assignees, AssigneesOf(t))
		rest.Delete(kind.Assignees)
	}
	form := kind.FormIn(w.source.Open(t.Input))
	if form != nil && graph.NodeOf(w.source, t).Plan.Kinds.HasApprovals() && !slices.Contains(t.Masked, kind.AnswerForm) {
		o = jsonv.Append(o.key(kind.AnswerForm), maskSchema(form, t.Masked, false))
		rest.Delete(kind.AnswerForm)
	}
	return append(jsonv.Append(o.key("input"), rest), '}')
}

// AssigneesOf returns an attempt's assignees as they are shown.
func AssigneesOf(t *state.Task) []string {
	if t.Assignees != nil && slices.Contains(t.Masked, kind.Assignees) {
		return []string{stars}
	}
	return t.Assignees
}

// maskSchema keeps the rules of a masked field, so that a form can still ask for it, and leaves out the values that they quote.
func maskSchema(schema any, keys []string, masked bool) any {
	if len(keys) == 0 {
		return schema
	}
	if list, isList := jsonv.AsList(schema); isList {
		return slice.Map(list, func(item any) any { return maskSchema(item, keys, masked) })
	}
	rules, isObject := jsonv.AsObject(schema)
	if !isObject {
		return schema
	}
	shown := jsonv.NewObject()
	for key, value := range rules.All() {
		switch quotes := slices.Contains([]string{"default", "const", "enum", "examples"}, key); {
		case !quotes:
			shown.Set(key, maskSchema(value, keys, masked || slices.Contains(keys, key)))
		case !masked:
			shown.Set(key, jsonv.Mask(value, keys))
		}
	}
	return shown
}
