package definition

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Differences lists what in some of Conductor's definitions behaves otherwise here.
func Differences(definitions []*Definition) []Finding {
	tasks := taskDefs(definitions)
	var findings []Finding
	for _, d := range definitions {
		c := &comparison{definition: d, tasks: tasks, refs: map[string]bool{"workflow": true}}
		switch value := d.Value.(type) {
		case *model.TaskDef:
			c.taskDef("", value)
		case *model.WorkflowDef:
			c.workflow("", value)
		case *model.EventHandler:
			c.handler(value)
		case *model.Schedule:
			c.schedule(value)
		}
		findings = append(findings, c.findings...)
	}
	return findings
}

type comparison struct {
	definition *Definition
	tasks      map[string]*model.TaskDef
	refs       map[string]bool // what an expression may start with
	findings   []Finding
}

func (c *comparison) note(applies bool, path, format string, args ...any) {
	if applies {
		c.findings = append(c.findings, c.definition.finding(Difference, strings.TrimPrefix(path, "."), fmt.Sprintf(format, args...)))
	}
}

func (c *comparison) taskDef(at string, def *model.TaskDef) {
	limit := model.Value(def.ConcurrentExecLimit)
	c.note(limit > 0, at+".concurrentExecLimit",
		"the limit of %d in progress is exact, and a held task starts as soon as a place is free", limit)
	c.note(def.RateLimitPerFrequency > 0, at+".rateLimitPerFrequency",
		"the limit of %d in %ds is enforced; Conductor ignores it on SQL stores", def.RateLimitPerFrequency, def.RateLimitFrequencyInSeconds)
	c.note(model.Value(def.PollTimeoutSeconds) > 0, at+".pollTimeoutSeconds",
		"counts from when the task is due, so after a delay it passes sooner, and after a callback later")
	const fails = "is enforced: a task that breaks it ends FAILED_WITH_TERMINAL_ERROR"
	c.note(def.EnforceSchema && checksSomething(def.InputSchema), at+".inputSchema", fails)
	c.note(def.EnforceSchema && checksSomething(def.OutputSchema), at+".outputSchema", fails)
	c.expressions(at+".inputTemplate", def.InputTemplate)
}

func checksSomething(schema *model.Schema) bool {
	return schema != nil && !schema.Data.Empty() && (schema.Type == "" || schema.Type == model.SchemaJSON)
}

func (c *comparison) workflow(at string, def *model.WorkflowDef) {
	for task := range def.AllTasks() {
		c.refs[task.TaskReferenceName] = true
	}
	limit := model.Value(def.RateLimitConfig)
	c.note(limit.ConcurrentExecLimit > 0, at+".rateLimitConfig",
		"is enforced: past %d open runs, a start meets the policy %s", limit.ConcurrentExecLimit, limit.Policy)
	c.note(def.EnforceSchema && checksSomething(def.InputSchema), at+".inputSchema", "is enforced: a start that breaks it is refused")
	c.note(def.EnforceSchema && checksSomething(def.OutputSchema), at+".outputSchema", "is enforced: a run that breaks it ends FAILED")
	c.note(len(def.MaskedFields) > 0, at+".maskedFields",
		`is enforced: %s read "***" in every reply but a worker's poll`, strings.Join(def.MaskedFields, ", "))
	c.note(!def.InputTemplate.Empty(), at+".inputTemplate", "also applies to a run that starts with an empty input")
	c.note(strings.HasPrefix(model.Value(def.FailureWorkflow), "${"), at+".failureWorkflow", "is evaluated; Conductor takes it for a name")
	c.note(def.WorkflowStatusListenerEnabled, at+".workflowStatusListenerEnabled", "listeners are not copied: name them with the --listener-* settings")
	c.expressions(at+".outputParameters", def.OutputParameters)
	c.list(at+".tasks", def.Tasks, false)
	if last := len(def.Tasks) - 1; last >= 0 {
		c.note(def.Tasks[last].Optional, fmt.Sprintf("%s.tasks[%d].optional", at, last),
			"when this last task fails it shows COMPLETED_WITH_ERRORS, not FAILED")
	}
}

func (c *comparison) list(at string, tasks []*model.WorkflowTask, inLoop bool) {
	for i, task := range tasks {
		at := fmt.Sprintf("%s[%d]", at, i)
		c.task(at, task, inLoop)
		for branch, inner := range task.Children() {
			c.list(at+branchPath(task, branch), inner, inLoop || task.Type == model.TypeDoWhile)
		}
	}
}

func branchPath(task *model.WorkflowTask, branch int) string {
	switch row := kind.Of(task.Type); {
	case row.Is(kind.Fork):
		return fmt.Sprintf(".%s[%d]", row.Lists, branch)
	case row.Is(kind.Loop):
		return "." + row.Lists
	case branch < len(task.DecisionCases):
		return ".decisionCases." + task.DecisionCases[branch].Value
	default:
		return ".defaultCase"
	}
}

var (
	// plainObjectCall matches what gives another result on Conductor's Java-backed script input.
	plainObjectCall = regexp.MustCompile(`JSON\.stringify|Object\.(keys|assign)|hasOwnProperty|\.sort\(`)
	escapedByte     = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
)

func (c *comparison) task(at string, task *model.WorkflowTask, inLoop bool) {
	input := jsonv.NewDoc(task.InputParameters)
	c.note(task.Type != model.TypeSimple && kind.Of(task.Type).Class == kind.Worker, at+".type",
		"the server does not run %s tasks, so this one waits for a worker that polls for that type", task.Type)
	c.note(task.Type == model.TypeEvent && task.AsyncComplete, at, "publishes once; Conductor publishes again for as long as the task is open")
	c.note(task.Type == model.TypeKafkaPublish, at, "fails if the message cannot be published; Conductor lets that pass")
	c.note(task.Type == model.TypeDynamic, at, "takes its retries and timeouts from the task that it resolves to, if that has a definition")
	c.note(task.Type == model.TypeDoWhile && inLoop, at, "a loop in a loop works, and its tasks carry both passes, as in step__2__3")
	c.note(inLoop && strings.Contains(task.TaskReferenceName, "__"), at+".taskReferenceName", "is no longer cut at its __")

	python := model.Value(task.EvaluatorType) == "python" || task.Type == model.TypeInline && jsonv.Text(input, "evaluatorType") == "python"
	c.note(python, at, "Python runs only if the server has --python, and within --script-timeout and --script-memory")
	sources := []string{model.Value(task.Expression), model.Value(task.CaseExpression), model.Value(task.LoopCondition)}
	if task.Type == model.TypeInline || task.Type == model.TypeLambda {
		sources = append(sources, jsonv.Text(input, "expression"), jsonv.Text(input, "scriptExpression"))
	}
	call := plainObjectCall.FindString(strings.Join(sources, "\n"))
	c.note(call != "" && !python, at, "the script's input is plain JavaScript data, so %s sees its real members", strings.Trim(call, ".("))

	def := task.TaskDefinition
	if def != nil {
		c.taskDef(at+".taskDefinition", def)
	} else {
		def = c.tasks[task.Name]
	}
	retriesLater := def != nil && def.RetryCount > 0 && def.RetryDelaySeconds > 0
	c.note(retriesLater && (task.Type == model.TypeInline || task.Type == model.TypeJQ), at, "a retry waits for retryDelaySeconds; on Conductor it comes at once")
	if task.Type == model.TypeHTTP {
		c.request(at, input)
	}
	c.expressions(at+".inputParameters", task.InputParameters)
	if inline := model.Value(model.Value(task.SubWorkflowParam).WorkflowDefinition).Definition; inline != nil {
		c.workflow(at+".subWorkflowParam.workflowDefinition", inline)
	}
}

func (c *comparison) request(at string, request any) {
	if inner, ok := jsonv.Member(request, "http_request"); ok {
		request = inner
	}
	c.note(escapedByte.MatchString(jsonv.Text(request, "uri")), at, "the escapes in the uri are sent as written; Conductor escapes their %% again")
	isText := func(key string) bool { return strings.HasPrefix(jsonv.Text(request, key), "text/") }
	c.note(slices.ContainsFunc([]string{"contentType", "accept"}, isText), at, "plain text is sent and read as UTF-8, not Latin-1")
}

func (c *comparison) expressions(at string, object model.Object) {
	for _, use := range expr.Uses(jsonv.NewDoc(object)) {
		at, text := at+"."+use.At, strings.TrimSpace(use.Expression)
		c.note(variableName.MatchString(text) && !c.refs[text] && text != "CPEWF_TASK_ID", at,
			"reads a variable of the server, which needs --allow-env %s", text)
		c.note(strings.Contains(text, ".append("), at, "append() gives a longer list, and leaves the one that it reads unchanged")
		for _, store := range []struct{ root, route, prefix string }{
			{"workflow.env.", "environment", "CONDUCTOR_ENV_"},
			{"workflow.secrets.", "secrets", "CONDUCTOR_SECRET_"},
		} {
			rest, reads := strings.CutPrefix(text, store.root)
			name, _, _ := strings.Cut(rest, ".")
			c.note(reads, at, "the value is not copied: PUT it to /api/%s/%s, or give the server %s%s", store.route, name, store.prefix, name)
		}
	}
}
