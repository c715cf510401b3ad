package kind

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// MaxOffsetDays bounds how far a partition's date is moved, in either direction.
const MaxOffsetDays = 100_000

// AwaitOptions are the inputs of an AWAIT_WORKFLOW that are not names.
type AwaitOptions struct {
	OffsetDays     int
	StartIfMissing bool
	TimeoutSeconds int64
}

// AwaitOptionsOf reads an input. Its error names the first key that is wrong.
func AwaitOptionsOf(input any) (options AwaitOptions, err error) {
	for _, key := range awaitOptionKeys {
		if err := options.set(key, textOf(input, key)); err != nil {
			return options, fmt.Errorf("the input '%s' %w", key, err)
		}
	}
	return options, nil
}

var awaitOptionKeys = []string{"offsetDays", "startIfMissing", "timeoutSeconds"}

func (o *AwaitOptions) set(key, text string) error {
	number, notWhole := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	switch {
	case text == "":
	case key == "startIfMissing":
		if text != "true" && text != "false" {
			return fmt.Errorf("must be true or false, not %.80q", text)
		}
		o.StartIfMissing = text == "true"
	case key == "offsetDays":
		if notWhole != nil || number < -MaxOffsetDays || number > MaxOffsetDays {
			return fmt.Errorf("must be a whole number of days, from %d to %d, not %.80q", -MaxOffsetDays, MaxOffsetDays, text)
		}
		o.OffsetDays = int(number)
	default:
		if notWhole != nil || number < 0 {
			return fmt.Errorf("must be a whole number of seconds, from 0, not %.80q", text)
		}
		o.TimeoutSeconds = number
	}
	return nil
}

// awaitInputs has the keys of an AWAIT_WORKFLOW's input.
type awaitInputs struct {
	model.JobUpstream
	Partition string `json:"partition"`
}

func checkAwait(t Task) {
	t.Need(t.text("name") != "" || !t.has("name") && t.Templated("name"), "name in inputParameters: the workflow to wait for")
	// A misspelt offsetDays or partition would have the task consume another night.
	if unknown, is := errors.AsType[*wire.UnknownFieldError](wire.CheckFields[awaitInputs](t.InputParameters)); is {
		t.Refuse(unknown.Error(), "", "inputParameters")
	}
	for _, key := range awaitOptionKeys {
		if text := t.text(key); !strings.Contains(text, "${") {
			if err := new(AwaitOptions).set(key, text); err != nil {
				t.Refuse(err.Error(), text, "inputParameters", key)
			}
		}
	}
}

// Need is what an AWAIT_WORKFLOW with a literal name waits for, as far as its definition tells.
type Need struct {
	Workflow, Namespace string
	// Relative is true if the partition is known to be the run's own, moved by OffsetDays.
	Relative   bool
	OffsetDays int
}

// NeedsOf lists what a definition awaits by a literal name, in its own tasks and those of its inline sub-workflows.
func NeedsOf(def *model.WorkflowDef) (needs []Need) {
	for task := range def.AllTasks() {
		if need, ok := NeedOf(task); ok {
			needs = append(needs, need)
		}
		if inline := model.Value(model.Value(task.SubWorkflowParam).WorkflowDefinition).Definition; inline != nil {
			needs = append(needs, NeedsOf(inline)...)
		}
	}
	return needs
}

// NeedOf reports false for any other task.
func NeedOf(task *model.WorkflowTask) (need Need, ok bool) {
	if Latest().RunsAs(task).Type != model.TypeAwaitWorkflow {
		return need, false
	}
	input := jsonv.NewDoc(task.InputParameters)
	need = Need{Workflow: textOf(input, "name"), Namespace: textOf(input, "namespace")}
	var options AwaitOptions
	partition := textOf(input, "partition")
	need.Relative = options.set("offsetDays", textOf(input, "offsetDays")) == nil && (partition == "" || partition == "${workflow.partition}")
	need.OffsetDays = options.OffsetDays
	return need, need.Workflow != "" && !strings.Contains(need.Workflow+need.Namespace, "${")
}

// textOf is a key of an input as text, or "" if it is absent or null.
func textOf(input any, key string) string {
	if value, _ := jsonv.Member(input, key); !jsonv.IsNull(value) {
		return expr.Text(value)
	}
	return ""
}
