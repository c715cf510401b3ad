package validate_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

var (
	tooLong = strings.Repeat("x", plan.MaxNameBytes+1)
	options = validate.Options{
		TaskDef: func(name string) *model.TaskDef {
			if name != "templated" {
				return nil
			}
			return &model.TaskDef{InputTemplate: model.Object(`{"http_request":{},"evaluatorType":"python"}`)}
		},
		CheckScript:    refuseBroken,
		CheckSchema:    refuseBroken,
		ServerVariable: func(name string) bool { return name == "REGION" },
	}
)

func refuseBroken(source string) error {
	if strings.Contains(source, "broken") {
		return errors.New("unexpected token")
	}
	return nil
}

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := wire.Decode([]byte(text), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return &value
}

func task(ref, taskType string, fields ...string) string {
	return fmt.Sprintf(`{%s}`, strings.Join(append([]string{fmt.Sprintf(`"name":%q,"taskReferenceName":%[1]q,"type":%q`, ref, taskType)}, fields...), ","))
}

func simple(ref string, fields ...string) string { return task(ref, "SIMPLE", fields...) }
func input(members string) string                { return `"inputParameters":{` + members + `}` }
func reads(ref string) string                    { return input(`"x":"${` + ref + `.output}"`) }
func list(tasks ...string) string                { return "[" + strings.Join(tasks, ",") + "]" }
func workflow(tasks ...string) string            { return `{"name":"w","tasks":` + list(tasks...) + `}` }

func loop(body ...string) string {
	return task("l", "DO_WHILE", `"loopCondition":"true","loopOver":`+list(body...))
}

func choice(first, otherwise string) string {
	return task("s", "SWITCH", input(`"x":1`), `"evaluatorType":"value-param","expression":"x","decisionCases":{"a":`+first+`},"defaultCase":`+otherwise)
}

func sub(definition string) string {
	return task("sub", "SUB_WORKFLOW", `"subWorkflowParam":{"workflowDefinition":`+definition+`}`)
}

// wantFindings compares "path: message" lines with the same number of patterns, in which … stands for any text.
func wantFindings(t *testing.T, about string, got fault.Violations, want []string) {
	t.Helper()
	matches := func(violation fault.Violation, pattern string) bool {
		start, later, _ := strings.Cut(pattern, "…")
		line := violation.Path + ": " + violation.Message
		return strings.HasPrefix(line, start) && strings.Contains(line, later)
	}
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("%.300s\n got %v\nwant %q", about, got, want)
	}
}

func TestWorkflowRefuses(t *testing.T) {
	for text, want := range map[string][]string{
		`{"schemaVersion":1,"timeoutPolicy":"RETRY"}`:    {"name:", "schemaVersion:", "tasks:", "timeoutPolicy:"},
		workflow(`{"startDelay":-1}`):                    {"tasks[0]:…a name", "tasks[0]:…a taskReferenceName", "tasks[0].startDelay:"},
		workflow(simple("a"), loop(simple("a"))):         {"tasks[1].loopOver[0].taskReferenceName:…also used at tasks[0]"},
		workflow(task("t", "SWITCH")):                    {"tasks[0]:…evaluatorType", "tasks[0]:…expression", "tasks[0]:…decisionCases"},
		workflow(task("t", "DECISION")):                  {"tasks[0]:…caseValueParam", "tasks[0]:…decisionCases"},
		workflow(task("t", "DO_WHILE")):                  {"tasks[0]:…loopCondition", "tasks[0]:…loopOver"},
		workflow(task("t", "FORK_JOIN")):                 {"tasks[0]:…forkTasks"},
		workflow(task("t", "DYNAMIC")):                   {"tasks[0]:…dynamicTaskNameParam"},
		workflow(task("t", "SUB_WORKFLOW")):              {"tasks[0]:…subWorkflowParam"},
		workflow(task("t", "HTTP")):                      {"tasks[0]:…http_request"},
		workflow(task("t", "JSON_JQ_TRANSFORM")):         {"tasks[0]:…queryExpression"},
		workflow(task("t", "KAFKA_PUBLISH")):             {"tasks[0]:…kafka_request"},
		workflow(task("t", "TERMINATE", `"optional":1`)): {"tasks[0].optional:", "tasks[0]:…terminationStatus"},

		workflow(task("t", "TERMINATE", input(`"terminationStatus":"${workflow.input.s}"`))): {"tasks[0].inputParameters.terminationStatus:"},
		workflow(task("t", "WAIT", input(`"duration":5,"until":"soon"`))): {
			"tasks[0]:…not both", "tasks[0].inputParameters.duration:", "tasks[0].inputParameters.until:",
		},
		workflow(task("t", "FORK_JOIN_DYNAMIC", `"dynamicForkTasksParam":"a"`)):                                 {"tasks[0]:…forkTaskInputs"},
		workflow(task("t", "FORK_JOIN_DYNAMIC", `"dynamicForkTasksParam":"a","dynamicForkJoinTasksParam":"b"`)): {"tasks[0]:…alone"},

		workflow(task("t", "SWITCH", `"evaluatorType":"javascript","expression":"broken","decisionCases":{"a":[]}`)): {"tasks[0].expression:…unexpected token"},
		workflow(task("t", "DECISION", `"caseExpression":"broken","decisionCases":{"a":[]}`)):                        {"tasks[0].caseExpression:"},

		workflow(choice(list(task("a", "EVENT")), list(task("f", "FORK_JOIN", `"forkTasks":[[],`+list(task("b", "EVENT"))+`]`)))): {
			"tasks[0].decisionCases.a[0]:…sink", "tasks[0].defaultCase[0].forkTasks[1][0]:…sink",
		},
		workflow(simple("a", input(`"h":{"l":["${typo.output}"]},"p":"${workflow.input[}","e":"${HOME}"`))): {
			`tasks[0].inputParameters.h.l[0]:…"typo"`, "tasks[0].inputParameters.p:…not a valid path", "tasks[0].inputParameters.e:",
		},
		workflow(loop(task("templated", "INLINE"))): {"tasks[0].loopOver[0].inputParameters.evaluatorType:…--python"},
		`{"name":"\u0001","tasks":[{"name":"\u0001","taskReferenceName":"\u0001","type":"\u0001"}]}`: {
			"name:…control", "tasks[0].name:…control", "tasks[0].taskReferenceName:…control", "tasks[0].type:…control",
		},
		workflow(sub(workflow(task("a", tooLong, `"name":"a\u0000"`)))): {
			"tasks[0].subWorkflowParam.workflowDefinition.tasks[0].name:…NUL", "tasks[0].subWorkflowParam.workflowDefinition.tasks[0].type:…1024",
		},
	} {
		wantFindings(t, text, validate.Workflow(decode[model.WorkflowDef](t, text), options), want)
	}
}

func TestWorkflowAccepts(t *testing.T) {
	withPython := options
	withPython.Python = true
	for _, text := range []string{
		workflow(task("t", "MY_OWN_TYPE"), simple(tooLong[1:])),
		workflow(simple("a", input(`"x":"${b.output.x} ${CPEWF_TASK_ID} $${HOME} ${REGION} ${workflow.input.${b.output.k}}"`)), simple("b")),
		workflow(choice(list(simple("a", reads("typo"))), "[]")),
		workflow(loop(task("e", "EVENT"))),
		workflow(sub(`{}`)),
		workflow(task("l", "DO_WHILE", `"items":"${workflow.input.l}","loopOver":`+list(simple("a")))),
		workflow(task("l", "DO_WHILE", input(`"_items":[]`), `"loopOver":`+list(simple("a")))),
		workflow(task("f", "FORK_JOIN_DYNAMIC", input(`"forkTaskInputs":[],"forkTaskWorkflowVersion":1`))),
		workflow(task("templated", "HTTP"), task("h", "HTTP", input(`"uri":"x"`))),
		workflow(task("q", "JSON_JQ_TRANSFORM", `"taskDefinition":{"inputTemplate":{"queryExpression":"."}}`)),
		workflow(task("a", "WAIT"), task("b", "WAIT", input(`"duration":"${workflow.input.n} seconds","until":null`))),
		workflow(task("p", "INLINE", input(`"evaluatorType":"python"`))),
	} {
		wantFindings(t, text, validate.Workflow(decode[model.WorkflowDef](t, text), withPython), nil)
	}
}

func TestOptionsMayBeEmpty(t *testing.T) {
	def := decode[model.WorkflowDef](t, workflow(
		task("h", "HTTP", reads("typo")), task("d", "DECISION", `"caseExpression":"broken","decisionCases":{"a":[]}`)))
	wantFindings(t, "", validate.Workflow(def, validate.Options{}), []string{"tasks[0]:", "tasks[0].inputParameters.x:"})
}

func TestReportOfAHugeDefinitionIsCutShort(t *testing.T) {
	got := validate.Workflow(decode[model.WorkflowDef](t, workflow(slices.Repeat([]string{"{}"}, 5000)...)), options)
	if last := got[len(got)-1]; len(got) != 1001 || !strings.Contains(last.Message, "the list stops") {
		t.Errorf("%d violations, the last %v", len(got), last)
	}
}

func TestTaskDef(t *testing.T) {
	for text, want := range map[string][]string{
		`{"name":"a","timeoutSeconds":3600,"totalTimeoutSeconds":3600}`: nil,
		`{"name":"a","timeoutSeconds":60}`:                              {"timeoutSeconds:…3600"},
		`{"name":"a","timeoutSeconds":4000,"totalTimeoutSeconds":3999}`: {"timeoutSeconds:…3999"},
		`{"name":"` + tooLong + `"}`:                                    {"name:…1024"},
		`{"retryCount":-1,"backoffScaleFactor":0,"maxRetryDelaySeconds":-1,"backoffJitterMs":-1,` +
			`"responseTimeoutSeconds":0,"pollTimeoutSeconds":-1,"totalTimeoutSeconds":-1}`: {
			"name:", "retryCount:", "backoffScaleFactor:", "maxRetryDelaySeconds:", "backoffJitterMs:",
			"responseTimeoutSeconds:", "pollTimeoutSeconds:", "totalTimeoutSeconds:",
		},
	} {
		wantFindings(t, text, validate.TaskDef(decode[model.TaskDef](t, text), options), want)
	}
}

func TestStartRequest(t *testing.T) {
	for text, want := range map[string][]string{
		`{"name":"w","priority":99,"taskToDomain":{"*":"a,b"}}`: nil,
		`{"priority":100,"workflowDef":{"name":"w"}}`:           {"name:", "priority:", "workflowDef.tasks:"},
		`{"name":"w","correlationId":"\u0000","idempotencyKey":"` + tooLong + `","taskToDomain":{"t":"a,\u0000"}}`: {
			"correlationId:…NUL", "idempotencyKey:…1024", "taskToDomain.t:…NUL",
		},
	} {
		wantFindings(t, text, validate.StartRequest(decode[model.StartWorkflowRequest](t, text), options), want)
	}
}

func TestName(t *testing.T) {
	wantFindings(t, "", validate.Name("domain", "订单"), nil)
	wantFindings(t, "", validate.Name("domain", "\xff"), []string{"domain:…UTF-8"})
}

func TestPrefix(t *testing.T) {
	inner := fault.Violations{{Path: "name"}, {Path: "[0].name"}, {}}
	wantFindings(t, "", validate.Prefix("[2]", inner), []string{"[2].name:", "[2][0].name:", "[2]:"})
	wantFindings(t, "the original", inner, []string{"name:", "[0].name:", ":"})
}
