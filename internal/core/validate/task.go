package validate

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/waittime"
	"github.com/attacca-engine/attacca/model"
)

// checkTask applies the rules of a task's type. An optional string counts as given even when it is empty.
func (o *outline) checkTask(r *report, s *step) {
	task := s.task
	need := func(given bool, what string) {
		if !given {
			r.add(s.at, "%.80s task %.80q needs %s", task.Type, task.TaskReferenceName, what)
		}
	}
	hasInput := func(key string) bool {
		_, ok := member(task.InputParameters, key)
		return ok
	}
	hasTemplatedInput := func(key string) bool {
		_, ok := o.templatedInput(task, key)
		return ok
	}
	const inTemplate = " in inputParameters, or in its task definition's inputTemplate"

	need(task.Name != "", "a name")
	need(task.TaskReferenceName != "", "a taskReferenceName")
	if task.StartDelay < 0 {
		r.addValue(s.at.field("startDelay"), strconv.FormatInt(task.StartDelay, 10), "must not be negative")
	}
	switch task.Type {
	case model.TypeSwitch:
		need(task.EvaluatorType != nil, "an evaluatorType, such as value-param or javascript")
		need(task.Expression != nil, "an expression")
		need(len(task.DecisionCases) > 0, "at least one case in decisionCases")
		if model.Value(task.EvaluatorType) == "javascript" {
			o.checkScript(r, s.at.field("expression"), model.Value(task.Expression))
		}
	case model.TypeDecision:
		need(task.CaseValueParam != nil || task.CaseExpression != nil, "a caseValueParam or a caseExpression")
		need(len(task.DecisionCases) > 0, "at least one case in decisionCases")
		o.checkScript(r, s.at.field("caseExpression"), model.Value(task.CaseExpression))
	case model.TypeDoWhile:
		need(task.LoopCondition != nil || task.Items != nil || hasInput("_items"), "a loopCondition or items")
		need(len(task.LoopOver) > 0, "at least one task in loopOver")
	case model.TypeForkJoin:
		need(len(task.ForkTasks) > 0, "at least one branch in forkTasks")
	case model.TypeForkJoinDynamic:
		need(namesForkedTasks(task) || hasInput("forkTaskInputs"), "forkTaskInputs in inputParameters, "+
			"or dynamicForkJoinTasksParam alone, or both dynamicForkTasksParam and dynamicForkTasksInputParamName")
	case model.TypeDynamic:
		need(task.DynamicTaskNameParam != nil, "a dynamicTaskNameParam")
	case model.TypeEvent:
		need(task.Sink != nil, "a sink")
	case model.TypeSubWorkflow:
		need(task.SubWorkflowParam != nil, "a subWorkflowParam")
	case model.TypeHTTP:
		need(hasInput("uri") || hasInput("method") || hasTemplatedInput("http_request"), "uri and method in inputParameters, or http_request"+inTemplate)
	case model.TypeJQ:
		need(hasTemplatedInput("queryExpression"), "queryExpression"+inTemplate)
	case model.TypeKafkaPublish:
		need(hasTemplatedInput("kafka_request"), "kafka_request"+inTemplate)
	case model.TypeTerminate:
		checkTerminate(r, s)
	case model.TypeWait:
		checkWait(r, s)
	}
}

func namesForkedTasks(task *model.WorkflowTask) bool {
	tasks, inputs := task.DynamicForkTasksParam != nil, task.DynamicForkTasksInputParamName != nil
	if task.DynamicForkJoinTasksParam != nil {
		return !tasks && !inputs
	}
	return tasks && inputs
}

func (o *outline) checkScript(r *report, at *path, source string) {
	if source == "" || o.options.CheckScript == nil || r.full() {
		return
	}
	if err := o.options.CheckScript(source); err != nil {
		r.addValue(at, source, "is not valid JavaScript: %v", err)
	}
}

func checkTerminate(r *report, s *step) {
	if s.task.Optional {
		r.addValue(s.at.field("optional"), "true", "a TERMINATE task cannot be optional")
	}
	endings := []model.WorkflowStatus{model.WorkflowCompleted, model.WorkflowFailed, model.WorkflowTerminated}
	switch status := inputText(s.task, "terminationStatus"); {
	case status == "":
		r.add(s.at, "TERMINATE task %.80q needs terminationStatus in inputParameters: COMPLETED, FAILED or TERMINATED", s.task.TaskReferenceName)
	case !slices.Contains(endings, model.WorkflowStatus(status)):
		r.addValue(s.at.field("inputParameters").field("terminationStatus"), status, "must be COMPLETED, FAILED or TERMINATED, written out")
	}
}

func checkWait(r *report, s *step) {
	duration, until := strings.TrimSpace(inputText(s.task, "duration")), strings.TrimSpace(inputText(s.task, "until"))
	literal := func(text string) bool { return text != "" && !strings.HasPrefix(text, "${") }
	at := s.at.field("inputParameters")
	if duration != "" && until != "" {
		r.add(s.at, "WAIT task %.80q takes a duration or an until, not both", s.task.TaskReferenceName)
	}
	if literal(duration) {
		if _, err := waittime.Duration(duration); err != nil {
			r.addValue(at.field("duration"), duration, "%v", err)
		}
	}
	if literal(until) {
		if _, err := waittime.Until(until, time.UTC); err != nil {
			r.addValue(at.field("until"), until, "%v", err)
		}
	}
}

// inputText is a key of a task's input as text, or "" if it is absent or null.
func inputText(task *model.WorkflowTask, key string) string {
	value, _ := member(task.InputParameters, key)
	if jsonv.IsNull(value) {
		return ""
	}
	return expr.Text(value)
}
