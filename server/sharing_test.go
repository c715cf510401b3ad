package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

const callGeocode = `, "subWorkflowParam": {"name": "geocode", "namespace": "maps"}`

func sharing(t *testing.T, tasks ...string) (caller, owner running) {
	r := run(t, local(t))
	caller, owner = r.team("dispatch", ""), r.team("maps", "")
	owner.define("geocode", `, "sharedWith": ["dispatch"]`, tasks...)
	return caller, owner
}

func (r running) get(id string) (run model.Workflow) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.must("GET", "/workflow/"+id, "")), &run); err != nil {
		r.t.Fatal(err)
	}
	return run
}

func TestASharedWorkflowIsCalledFromInsideEachOperator(t *testing.T) {
	caller, owner := sharing(t, taskOf("n", "NOOP", ""))
	caller.define("geocode", `, "version": 7`, taskOf("own", "HUMAN", "")) // which must not lend its version
	call := func(ref string) string { return taskOf(ref, "SUB_WORKFLOW", callGeocode) }
	caller.define("w", "", taskOf("h", "HUMAN", ""), call("plain"),
		taskOf("chosen", "SUB_WORKFLOW", `, "subWorkflowParam": {"name": "geocode", "namespace": "${workflow.input.owner}"}`),
		taskOf("each", "FOR_EACH", `, "inputParameters": {"items": [1, 2, 3]}, "loopOver": [`+call("batch")+`]`),
		taskOf("loop", "DO_WHILE", `, "loopCondition": "$.loop.iteration < 2", "loopOver": [`+call("pass")+`]`),
		taskOf("fork", "FORK_JOIN_DYNAMIC", `, "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs",
			"inputParameters": {"inputs": {"x": {}, "y": {}}, "tasks": [`+call("x")+","+call("y")+`]}`),
		taskOf("join", "JOIN", ""))
	id := caller.must("POST", "/workflow/w", `{"owner": "maps"}`)
	caller.must("POST", "/workflow/"+id+"/skills", `[{"id": "s", "version": 1, "after": "h", "tasks": [`+call("skilled")+`]}]`)
	caller.must("POST", "/tasks/"+id+"/h/COMPLETED", "{}")
	caller.await("/workflow/"+id+"/status", "COMPLETED")
	owner.shows(owner.must("GET", "/workflow/search?query=labels.caller=dispatch", ""), `"totalHits":10`)
	caller.shows(caller.must("GET", "/workflow/search", ""), `"totalHits":1`)
}

func TestAForeignChildInheritsLittleAndShowsLittle(t *testing.T) {
	caller, owner := sharing(t, taskOf("hidden", "WAIT", ""))
	caller.define("w", "", taskOf("call", "SUB_WORKFLOW", callGeocode))
	id := caller.must("POST", "/workflow", `{"name": "w", "correlationId": "c", "partition": "p", "fairnessKey": "f", "taskToDomain": {"*": "blue"},
		"labels": {"city": "Oslo", "caller": "someone"}}`)
	caller.await("/workflow/"+id+"/outline", `"subWorkflowNamespace":"maps"`)
	childID := caller.get(id).Tasks[0].SubWorkflowID
	owner.shows(owner.must("GET", "/workflow/"+childID, ""), `"correlationId":"c"`, `"partition":"p"`, `"fairnessKey":"f"`, `"taskToDomain":{}`,
		`"city":"Oslo"`, `"caller":"dispatch"`, `"parentNamespace":"dispatch"`)

	if explained := caller.must("GET", "/workflow/"+id+"/explain", ""); strings.Contains(explained, "hidden") || !strings.Contains(explained, "maps") {
		t.Errorf("the caller is told %s", explained)
	}
	caller.call("POST", "/tasks/"+id+"/COMPLETED/signal", "{}")
	hidden := owner.get(childID).Tasks[0]
	if hidden.Status != model.TaskInProgress {
		t.Errorf("the caller's signal has made the child's task %s", hidden.Status)
	}
	caller.must("DELETE", "/workflow/"+id, "")
	owner.shows(owner.must("GET", "/workflow/"+childID+"/status", ""), "TERMINATED")
	caller.want(400, "POST", "/workflow/"+id+"/rerun", `{"reRunFromTaskId": "`+hidden.TaskID+`"}`)
	caller.must("DELETE", "/workflow/"+id+"/remove?archiveWorkflow=false", "")
	owner.must("GET", "/workflow/"+childID, "")
}

func TestAParentsTimeoutStopsItsForeignChild(t *testing.T) {
	caller, owner := sharing(t, taskOf("h", "HUMAN", ""))
	caller.define("w", "", taskOf("call", "SUB_WORKFLOW", callGeocode+`, "taskDefinition": {"name": "call", "timeoutSeconds": 1, "responseTimeoutSeconds": 1, "retryCount": 0}`))
	caller.outcome("w", "{}", "TIMED_OUT")
	owner.await("/workflow/search", "TERMINATED")
}

func TestNoSecretIsNamedAcrossNamespaces(t *testing.T) {
	echo := func(value string) string {
		return taskOf("echo", "JSON_JQ_TRANSFORM", `, "inputParameters": {"v": "is `+value+`", "key": "${workflow.secrets.token}", "queryExpression": ".v"}`)
	}
	caller, owner := sharing(t, echo("${workflow.input.v}"))
	owner.must("PUT", "/secrets/token", "of-the-owner")
	caller.must("PUT", "/secrets/token", "of-the-caller")
	owner.define("quote", `, "sharedWith": ["*"], "outputParameters": {"v": "${workflow.secrets.token}"}`, taskOf("n", "NOOP", ""))
	caller.define("w", "",
		taskOf("named", "SUB_WORKFLOW", callGeocode+`, "inputParameters": {"v": "${workflow.secrets.token}"}`),
		taskOf("escaped", "SUB_WORKFLOW", callGeocode+`, "inputParameters": {"v": "${workflow.input.data}"}`),
		taskOf("back", "SUB_WORKFLOW", `, "subWorkflowParam": {"name": "quote", "namespace": "maps"}`), awaitOf("quote"),
		echo("${back.output.v} ${up.output.output.v}"))
	shown := caller.outcome("w", `{"data": ["\u0024{workflow.secrets.token}"]}`, "COMPLETED")
	if strings.Contains(shown, "of-the-") || !strings.Contains(shown, `"result":"is ${foreign.secrets.token} ${foreign.secrets.token}"`) {
		t.Errorf("the caller sees %s", shown)
	}
}

func TestACallerCannotHaveASecretsNameAssembled(t *testing.T) {
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"v": r.FormValue("a") + r.FormValue("b")})
	}))
	defer remote.Close()
	const pieces = `"a": "${workflow.input.a}", "b": "${workflow.input.b}"`
	caller, owner := sharing(t,
		taskOf("script", "JSON_JQ_TRANSFORM", `, "inputParameters": {`+pieces+`, "queryExpression": ".a + .b"}`),
		taskOf("call", "HTTP", `, "inputParameters": {"uri": "`+remote.URL+`?a=${workflow.input.a}&b=${workflow.input.b}", "method": "GET"}`),
		taskOf("work", "SIMPLE", ""),
		taskOf("echo", "JSON_JQ_TRANSFORM", `, "inputParameters": {"key": "${workflow.secrets.token}", "queryExpression": "{v, keyed: (.key | length)}",
			"v": ["${workflow.input.a}${workflow.input.b}", "${script.output.result}", "${call.output.response.body.v}", "${work.output.v}"]}`))
	owner.must("PUT", "/secrets/token", "of-the-owner")
	owner.define("outer", `, "sharedWith": ["*"]`, taskOf("inner", "SUB_WORKFLOW", `, "subWorkflowParam": {"name": "geocode"}, "inputParameters": {`+pieces+`}`))
	for _, name := range []string{"geocode", "outer"} {
		caller.define(name, "", taskOf("call", "SUB_WORKFLOW", `, "subWorkflowParam": {"name": "`+name+`", "namespace": "maps"}, "inputParameters": {`+pieces+`}`))
		id := caller.must("POST", "/workflow/"+name, `{"a": "${workflow.", "b": "secrets.token}"}`)
		var task model.Task
		if err := json.Unmarshal([]byte(owner.must("GET", "/tasks/poll/batch/work?timeout=5000", "")), &[]*model.Task{&task}); err != nil {
			t.Fatal(err)
		}
		owner.must("POST", "/tasks/"+task.WorkflowInstanceID+"/work/COMPLETED", `{"v": "${workflow.secrets.token}"}`)
		caller.await("/workflow/"+id+"/status", "COMPLETED")
		caller.shows(caller.must("GET", "/workflow/"+id, ""), `{"v":[`+strings.Repeat(`"${foreign.secrets.token}",`, 3)+`"${foreign.secrets.token}"],"keyed":12}`)
	}
}

func TestNoReasonNamesASecretAcrossNamespaces(t *testing.T) {
	caller, owner := sharing(t, taskOf("h", "HUMAN", ""))
	caller.define("w", "", taskOf("call", "SUB_WORKFLOW", callGeocode))
	id := caller.must("POST", "/workflow/w", "{}")
	owner.await("/workflow/search", "RUNNING")
	caller.must("DELETE", "/workflow/"+id+"?reason=${workflow.secrets.token}", "")
	owner.await("/workflow/search", "${foreign.secrets.token}")

	owner.define("geocode", `, "sharedWith": ["*"], "enforceSchema": true,
		"inputSchema": {"name": "s", "type": "JSON", "data": {"required": ["${workflow.secrets.token}"]}}`, taskOf("h", "HUMAN", ""))
	caller.shows(caller.outcome("w", "{}", "FAILED"), "${foreign.secrets.token}")
}

func TestNoCodeCrossesAsData(t *testing.T) {
	caller, owner := sharing(t, taskOf("n", "NOOP", ""))
	caller.define("w", "", taskOf("call", "SUB_WORKFLOW", callGeocode+`, "inputParameters": {"steps": "${workflow.input.steps}"}`))
	script := `{"steps": [` + taskOf("x", "INLINE", "") + `]}`
	caller.outcome("w", `{"steps": [`+taskOf("x", "SIMPLE", "")+`]}`, "COMPLETED")
	caller.shows(caller.outcome("w", script, "FAILED"), "The input brings a task of type INLINE")
	owner.define("geocode", `, "sharedWith": ["*"], "outputParameters": `+script, taskOf("n", "NOOP", ""))
	caller.shows(caller.outcome("w", "{}", "FAILED"), "The output brings a task of type INLINE")
	caller.define("awaits", "", awaitOf("geocode"))
	caller.shows(caller.outcome("awaits", "{}", "FAILED"), "The output brings a task of type INLINE")
}

func awaitOf(name string) string {
	return taskOf("up", "AWAIT_WORKFLOW", `, "inputParameters": {"name": "`+name+`", "namespace": "maps", "partition": "p", "startIfMissing": true}`)
}

func TestACallThatCannotWorkSaysWhy(t *testing.T) {
	caller, owner := sharing(t, taskOf("n", "NOOP", ""))
	call := func(param string) string { return taskOf("call", "SUB_WORKFLOW", `, "subWorkflowParam": {`+param+`}`) }
	caller.shows(caller.want(400, "POST", "/metadata/workflow", workflowOf("w", "", call(`"name": "geocode", "namespace": "Maps"`))), "subWorkflowParam.namespace")
	caller.shows(caller.want(400, "POST", "/metadata/workflow", workflowOf("w", `, "sharedWith": ["a b"]`, call(`"name": "x"`))), "sharedWith[0]")
	inline := `"name": "geocode", "namespace": "maps", "workflowDefinition": ` + workflowOf("geocode", "", taskOf("n", "NOOP", ""))
	caller.want(400, "POST", "/metadata/workflow", workflowOf("w", "", call(inline)))
	caller.define("forked", "", taskOf("fork", "FORK_JOIN_DYNAMIC", `, "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs",
		"inputParameters": {"inputs": {"call": {}}, "tasks": [`+call(inline)+`]}`), taskOf("join", "JOIN", ""))
	caller.shows(caller.outcome("forked", "{}", "FAILED"), "cannot run in the namespace maps")

	caller.define("typo", "", call(`"name": "geocode", "namespace": "mops"`))
	caller.shows(caller.outcome("typo", "{}", "FAILED"), "not shared")
	caller.define("w", "", call(`"name": "geocode", "namespace": "maps", "version": 1`))
	caller.shows(caller.must("POST", "/workflow/test", `{"name": "w"}`), "give the task a mock")
	caller.shows(caller.must("POST", "/workflow/test", `{"name": "w", "taskRefToMockOutput": {"call": [{"output": {"lat": 59}}]}}`), `"lat":59`)
	owner.shows(owner.must("GET", "/workflow/search", ""), `"totalHits":0`)
	owner.define("geocode", `, "version": 2`, taskOf("n", "NOOP", ""))
	caller.shows(caller.outcome("w", "{}", "FAILED"), "not shared")
	owner.define("self", "", call(`"name": "geocode", "namespace": "maps"`))
	owner.outcome("self", "{}", "COMPLETED")
}

func TestARootCauseStopsAtTheBorder(t *testing.T) {
	caller, owner := sharing(t, taskOf("hidden", "HUMAN", ""))
	caller.define("w", "", taskOf("call", "SUB_WORKFLOW", callGeocode))
	for _, in := range []running{caller, owner} {
		in.must("POST", "/metadata/alerts", `{"name": "r", "type": "RUN_FAILED", "sink": "conductor:alerts"}`)
	}
	id := caller.must("POST", "/workflow/w", "{}")
	caller.await("/workflow/"+id+"/outline", `"subWorkflowNamespace":"maps"`)
	childID := caller.get(id).Tasks[0].SubWorkflowID
	owner.await("/workflow/"+childID, "hidden")
	owner.must("POST", "/tasks/"+owner.get(childID).Tasks[0].TaskID+"/log", "a private line")
	owner.must("POST", "/tasks/"+childID+"/hidden/FAILED?workerid=private-worker", "{}")
	caller.await("/alerts", `"rootCause"`)
	if alerts := caller.must("GET", "/alerts", ""); strings.Contains(alerts, "private") || strings.Contains(alerts, `"referenceTaskName":"hidden"`) {
		t.Errorf("the caller is told %s", alerts)
	}
}

func TestRetentionIsEachSidesOwn(t *testing.T) {
	r := run(t, local(t))
	caller, owner := r.team("dispatch", ""), r.team("maps", "")
	owner.define("geocode", `, "sharedWith": ["*"], "outputParameters": {"lat": 59}`, taskOf("h", "HUMAN", ""))
	caller.define("w", `, "outputParameters": {"lat": "${call.output.lat}"}`, taskOf("call", "SUB_WORKFLOW", callGeocode))
	id := caller.must("POST", "/workflow/w", "{}")
	endChild := func(status string) (childID string) {
		owner.await("/workflow/search?query=status=RUNNING", `"totalHits":1`)
		var open []string
		_ = json.Unmarshal([]byte(owner.must("GET", "/workflow/running/geocode", "")), &open)
		owner.must("POST", "/tasks/"+open[0]+"/h/"+status, "{}")
		caller.await("/workflow/"+id+"/status", status)
		return open[0]
	}
	endChild("FAILED")
	r.team("maps", `, "retain": "1ms"`)
	owner.await("/workflow/search", `"totalHits":0`)
	r.team("maps", "")

	caller.must("POST", "/workflow/"+id+"/retry?resumeSubworkflowTasks=true", "")
	second := endChild("COMPLETED")
	caller.shows(string(caller.get(id).Output), "59")
	r.team("dispatch", `, "retain": "1ms"`)
	caller.await("/workflow/search", `"totalHits":0`)
	owner.must("GET", "/workflow/"+second, "")
}

func TestTwoCallersDoNotShareAFairnessKey(t *testing.T) {
	r := run(t, local(t))
	owner := r.team("maps", "")
	owner.define("geocode", `, "sharedWith": ["*"]`, taskOf("work", "SIMPLE", ""))
	for i, name := range []string{"shop", "shop", "shop", "dispatch"} {
		caller := r.team(name, "")
		caller.define("w", "", taskOf("call", "SUB_WORKFLOW", callGeocode))
		caller.must("POST", "/workflow", `{"name": "w", "fairnessKey": "batch", "correlationId": "`+name+`"}`)
		owner.await("/workflow/search", `"totalHits":`+strconv.Itoa(i+1))
	}
	owner.shows(owner.must("GET", "/tasks/poll/batch/work?count=2", ""), `"correlationId":"shop"`, `"correlationId":"dispatch"`)
}

func TestStartWorkflowIsWarnedOfANamespace(t *testing.T) {
	r := run(t, local(t))
	start := taskOf("s", "START_WORKFLOW", `, "inputParameters": {"startWorkflow": {"name": "w", "namespace": "maps"}}`)
	r.shows(r.must("POST", "/metadata/workflow/review", workflowOf("w", "", start)), "startWorkflow.namespace")
}
