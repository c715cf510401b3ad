package validate_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

func wantWarnings(t *testing.T, about string, warnings []validate.Warning, want []string) {
	t.Helper()
	var got fault.Violations
	for _, warning := range warnings {
		got = append(got, fault.Violation{Path: warning.Path, Message: warning.Message})
	}
	wantFindings(t, about, got, want)
}

func fork(branches ...string) string { return task("f", "FORK_JOIN", `"forkTasks":`+list(branches...)) }
func join(refs string) string        { return task("j", "JOIN", `"joinOn":[`+refs+`]`) }

func TestWarnings(t *testing.T) {
	a, b := list(simple("a")), list(simple("b"))
	dynamicFork := task("f", "FORK_JOIN_DYNAMIC", input(`"forkTaskInputs":[]`))
	for text, want := range map[string][]string{
		workflow(simple("a", reads("a")), simple("b", reads("a"))):                               nil,
		workflow(loop(simple("a", reads("b")), simple("b", reads("l")))):                         nil,
		workflow(dynamicFork, join(""), loop(simple("a", reads("child")))):                       nil,
		workflow(choice(a, b), task("x", "EXCLUSIVE_JOIN", `"joinOn":["a","b"]`)):                nil,
		workflow(choice(list(fork(a), join(`"a"`)), list(simple("b"), simple("c", reads("s"))))): nil,

		workflow(simple("a", reads("b")), simple("b")):     {"tasks[0].inputParameters.x:…can never have run"},
		workflow(choice(a, list(simple("b", reads("a"))))): {"tasks[0].defaultCase[0].inputParameters.x:…can never have run"},
		workflow(choice(list(simple("a", reads("s"))), b)): {"tasks[0].decisionCases.a[0].inputParameters.x:…can never have run"},
		workflow(loop(simple("a", reads("typo")))):         {`tasks[0].loopOver[0].inputParameters.x:…"typo"`},
		workflow(fork(a)):           {"tasks[0]:…no JOIN"},
		workflow(fork(a), join("")): {"tasks[1].joinOn:…empty"},
		workflow(fork(a), join(`"typo","b","j"`), simple("b")):       {"tasks[1].joinOn[0]:…no task", "tasks[1].joinOn[1]:…never", "tasks[1].joinOn[2]:…never"},
		workflow(fork(list(choice(a, b))), join(`"a"`)):              {"tasks[1].joinOn[0]:…inside a case"},
		workflow(task("x", "EXCLUSIVE_JOIN")):                        {"tasks[0].joinOn:…forever"},
		workflow(task("t", "GENERATE_VIDEO")):                        {"tasks[0].type:…needs a worker"},
		workflow(loop(task("e", "EVENT"))):                           {"tasks[0].loopOver[0]:…sink"},
		workflow(sub(`{"name":"c"}`)):                                {"tasks[0].subWorkflowParam.workflowDefinition.tasks:"},
		workflow(task("i", "INLINE", input(`"evaluatorType":"js"`))): {"tasks[0].inputParameters.evaluatorType:…not an evaluator"},
		workflow(simple("a", `"cacheConfig":{}`)):                    {"tasks[0].cacheConfig:…no effect"},

		`{"outputParameters":{"x":"${typo.output}"}}`:                     {"outputParameters.x:"},
		`{"inputSchema":{},"outputSchema":{"data":{"type":"broken"}}}`:    {"inputSchema:…no data", "outputSchema:…does not compile"},
		`{"inputSchema":{"type":"AVRO"},"outputSchema":{"data":{"a":1}}}`: {"inputSchema:…AVRO"},
	} {
		wantWarnings(t, text, validate.Warnings(decode[model.WorkflowDef](t, text), options), want)
	}
}

func TestTaskDefWarnings(t *testing.T) {
	def := decode[model.TaskDef](t, `{"name":"a","inputSchema":{"data":{"type":"object"}}}`)
	wantWarnings(t, "", validate.TaskDefWarnings(def, options), []string{"inputSchema:…enforceSchema is false"})
}

func TestIgnoredFields(t *testing.T) {
	text := "\uFEFF" + `{"createdBy":"me","tags":[],"accessPolicy":null,"overwriteTags":true,"timeout_seconds":5,"tasks":` + list(
		simple("a", `"retryCount":1,"timeoutSeconds":5`, input(`"anything":1`)),
		choice(list(sub(workflow(simple("b", `"taskDefinition":{"colour":"red"}`)))), "[]")) + `}`
	wantWarnings(t, text, validate.IgnoredFields[model.WorkflowDef]([]byte(text)), []string{
		"timeout_seconds:…spelled timeoutSeconds",
		"tasks[0].timeoutSeconds:…ignored on a workflow task",
		"tasks[1].decisionCases.a[0].subWorkflowParam.workflowDefinition.tasks[0].taskDefinition.colour:…not a known field",
	})
	wantWarnings(t, "", validate.IgnoredFields[model.TaskDef]([]byte(`{"retrycount":1,"timeoutSeconds":5}`)), []string{"retrycount:…retryCount"})
	wantWarnings(t, "malformed", validate.IgnoredFields[model.WorkflowDef]([]byte(`{"colour":`)), nil)
}
