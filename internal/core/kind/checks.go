package kind

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/waittime"
	"github.com/attacca-engine/attacca/model"
)

// Task is a task under validation, and where its violations go. An optional string counts as given even when it is empty.
type Task struct {
	*model.WorkflowTask
	// Templated reports whether the task's input, or else its task definition's inputTemplate, has a key.
	Templated func(key string) bool
	// Refuse reports a violation of the whole task, or of the value at a path in it.
	Refuse func(message, value string, path ...string)
	// CheckScript refuses JavaScript in a field that does not compile.
	CheckScript func(field, source string)
}

const inTemplate = " in inputParameters, or in its task definition's inputTemplate"

// Check applies the rules of a type. One with no check of its own needs what its Form requires.
func (k *Kind) Check(t Task) {
	switch {
	case k.check != nil:
		k.check(t)
	case k.Form == nil || k.Is(AI):
	case k.Form.Within != "": // an expression may supply the whole object
		t.Need(t.Templated(k.Form.Within), k.Form.Within+inTemplate)
	default:
		for _, input := range k.Form.Inputs {
			t.Need(!input.Required || t.Templated(input.Key), input.Key+inTemplate)
		}
	}
}

// Need refuses a task that lacks something.
func (t Task) Need(given bool, what string) {
	if !given {
		t.Refuse(fmt.Sprintf("%.80s task %.80q needs %s", t.Type, t.TaskReferenceName, what), "")
	}
}

func (t Task) has(key string) bool {
	_, given := jsonv.Member(jsonv.NewDoc(t.InputParameters), key)
	return given
}

// text is a key of the input as text, or "" if it is absent or null.
func (t Task) text(key string) string { return textOf(jsonv.NewDoc(t.InputParameters), key) }

func checkFork(t Task)        { t.Need(len(t.ForkTasks) > 0, "at least one branch in forkTasks") }
func checkDAG(t Task)         { t.Need(len(t.Tasks) > 0, "at least one task in tasks") }
func checkDynamic(t Task)     { t.Need(t.DynamicTaskNameParam != nil, "a dynamicTaskNameParam") }
func checkEvent(t Task)       { t.Need(t.Sink != nil, "a sink") }
func checkSubWorkflow(t Task) { t.Need(t.SubWorkflowParam != nil, "a subWorkflowParam") }
func checkJQ(t Task)          { t.Need(t.Templated("queryExpression"), "queryExpression"+inTemplate) }

func checkHTTP(t Task) {
	t.Need(t.has("uri") || t.has("method") || t.Templated("http_request"), "uri and method in inputParameters, or http_request"+inTemplate)
}

func checkSwitch(t Task) {
	t.Need(t.EvaluatorType != nil, "an evaluatorType, such as value-param or javascript")
	t.Need(t.Expression != nil, "an expression")
	t.Need(len(t.DecisionCases) > 0, "at least one case in decisionCases")
	if model.Value(t.EvaluatorType) == "javascript" {
		t.CheckScript("expression", model.Value(t.Expression))
	}
}

func checkDecision(t Task) {
	t.Need(t.CaseValueParam != nil || t.CaseExpression != nil, "a caseValueParam or a caseExpression")
	t.Need(len(t.DecisionCases) > 0, "at least one case in decisionCases")
	t.CheckScript("caseExpression", model.Value(t.CaseExpression))
}

func checkDoWhile(t Task) {
	t.Need(t.LoopCondition != nil || t.Items != nil || t.has("_items"), "a loopCondition or items")
	t.Need(len(t.LoopOver) > 0, "at least one task in loopOver")
}

func checkForEach(t Task) {
	t.Need(t.has("items"), "items in inputParameters")
	t.Need(len(t.LoopOver) > 0, "at least one task in loopOver")
}

func checkDynamicFork(t Task) {
	tasks, inputs := t.DynamicForkTasksParam != nil, t.DynamicForkTasksInputParamName != nil
	named := tasks && inputs
	if t.DynamicForkJoinTasksParam != nil {
		named = !tasks && !inputs
	}
	t.Need(named || t.has("forkTaskInputs"), "forkTaskInputs in inputParameters, "+
		"or dynamicForkJoinTasksParam alone, or both dynamicForkTasksParam and dynamicForkTasksInputParamName")
}

func checkTerminate(t Task) {
	if t.Optional {
		t.Refuse("a TERMINATE task cannot be optional", "true", "optional")
	}
	status := t.text("terminationStatus")
	t.Need(status != "", "terminationStatus in inputParameters: COMPLETED, FAILED or TERMINATED")
	if !slices.Contains([]string{"", "COMPLETED", "FAILED", "TERMINATED"}, status) {
		t.Refuse("must be COMPLETED, FAILED or TERMINATED, written out", status, "inputParameters", "terminationStatus")
	}
}

func checkWait(t Task) {
	duration, until := strings.TrimSpace(t.text("duration")), strings.TrimSpace(t.text("until"))
	literal := func(text string) bool { return text != "" && !strings.HasPrefix(text, "${") }
	if duration != "" && until != "" {
		t.Refuse(fmt.Sprintf("WAIT task %.80q takes a duration or an until, not both", t.TaskReferenceName), "")
	}
	if _, err := waittime.Duration(duration); err != nil && literal(duration) {
		t.Refuse(err.Error(), duration, "inputParameters", "duration")
	}
	if _, err := waittime.Until(until, time.UTC); err != nil && literal(until) {
		t.Refuse(err.Error(), until, "inputParameters", "until")
	}
}
