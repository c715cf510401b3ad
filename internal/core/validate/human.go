package validate

import (
	"bytes"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// warnOfHuman finds what would fail a HUMAN task as it opens, or leave it open to more than its author meant.
func (o *outline) warnOfHuman(r *report, s *step) {
	if s.kind.Type != model.TypeHuman {
		return
	}
	at := s.at.field("inputParameters")
	input, _ := jsonv.AsObject(jsonv.NewDoc(s.task.InputParameters))
	if _, given := input.Get(kind.Assignees); !given {
		for _, key := range input.Keys() {
			if levenshtein.ComputeDistance(strings.ToLower(key), kind.Assignees) <= 2 {
				r.add(at.field(key), "is only data, so every worker may answer: the key that limits this is assignees")
			}
		}
	} else if _, err := kind.AssigneesIn(input); err != nil {
		r.add(at.field(kind.Assignees), "fails the task: %v", err)
	}

	value, _ := input.Get(kind.AnswerForm)
	source := jsonv.Encode(value)
	switch {
	case jsonv.IsNull(value) || bytes.Contains(source, []byte("${")):
	case kind.FormIn(input) == nil:
		r.add(at.field(kind.AnswerForm), "is not an object, so no answer is checked against it: a form is a JSON Schema")
	case o.options.CheckSchema != nil:
		if err := o.options.CheckSchema(string(source)); err != nil {
			r.add(at.field(kind.AnswerForm), "fails the task: %v", err)
		}
	}
}
