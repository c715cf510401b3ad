package decider

import (
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// humanTask is IN_PROGRESS until it is answered (approval_answer.go).
type humanTask struct{ ordinary }

func (h humanTask) open(d *Decision, t *state.Task, node *plan.Node) {
	if !t.Delayed {
		h.act(d, t, node)
	}
}

func (humanTask) act(d *Decision, t *state.Task, node *plan.Node) {
	if t.Status == model.TaskInProgress {
		return
	}
	d.running(t)
	assignees, form, err := d.termsOf(t, node)
	if t.Assignees = assignees; err == nil {
		err = d.checkForm(form)
	}
	if err != nil {
		d.fail(t, model.TaskFailedWithTerminalError, "Nobody could answer the task: "+err.Error())
	}
}

// termsOf reads who may answer a HUMAN attempt, and with what. It goes by the input, which an attempt has before it begins.
func (d *Decision) termsOf(t *state.Task, node *plan.Node) (assignees []string, form *model.Schema, err error) {
	if !node.Plan.Kinds.HasApprovals() {
		return nil, nil, nil
	}
	input := d.Open(t.Input)
	if assignees, err = kind.AssigneesIn(input); err != nil {
		return nil, nil, err
	}
	if schema := kind.FormIn(input); schema != nil {
		form = &model.Schema{Data: jsonv.Encode(schema)}
	} else if strings.HasPrefix(strings.TrimSpace(jsonv.Text(input, kind.AnswerForm)), "{") {
		err = errors.New("form must be a JSON Schema itself, and not a text that holds one")
	}
	return assignees, form, err
}

// checkForm refuses a form that no answer could be checked against. One that is only slow just now passes.
func (d *Decision) checkForm(form *model.Schema) error {
	if form == nil {
		return nil
	}
	if _, fault := d.expressions.eval(eval.Schema, string(form.Data), jsonv.NewObject()); fault != nil && fault.Kind != eval.TimeLimit {
		return fmt.Errorf("form: %w", fault)
	}
	return nil
}
