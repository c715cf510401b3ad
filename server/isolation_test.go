package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// What a team has is named "hidden", and holds the word "classified".
var teamsData = []string{
	`POST /metadata/taskdefs | [{"name": "hidden", "description": "classified"}]`,
	`PUT /metadata/workflow | [{"name": "hidden", "version": 1, "description": "classified", "tasks": [{"name": "hidden", "taskReferenceName": "hidden", "inputParameters": {"a": "classified"}}]}]`,
	`PUT /secrets/hidden | classified`,
	`PUT /environment/hidden | classified`,
	`POST /event | {"name": "hidden", "event": "conductor:hidden", "active": true, "actions": [{"action": "complete_task", "complete_task": {"taskId": "classified"}}]}`,
	`POST /event/publish | {"event": "conductor:hidden", "payload": {"a": "classified"}}`,
	`POST /scheduler/schedules | {"name": "hidden", "cronExpression": "@yearly", "startWorkflowRequest": {"name": "hidden", "input": {"a": "classified"}}}`,
	`POST /metadata/alerts | {"name": "hidden", "type": "RUN_FAILED", "sink": "conductor:classified"}`,
	`PUT /metadata/workflow | [{"name": "rolled", "tasks": [{"name": "a", "taskReferenceName": "a"}]}]`,
	`POST /rollouts | {"name": "hidden", "workflowName": "rolled", "includeFuture": true, "skill": {"id": "classified", "version": 1, "tasks": [{"name": "a", "taskReferenceName": "a"}]}}`,
	`POST /workflow | {"name": "hidden", "correlationId": "hidden", "partition": "hidden", "input": {"a": "classified"}}`,
}

// teamsReads must answer the same before and after the walk.
var teamsReads = []string{
	"/metadata/taskdefs", "/metadata/workflow", "/secrets/hidden", "/environment", "/event", "/scheduler/schedules", "/scheduler/admin/status",
	"/metadata/alerts", "/metadata/webhook", "/workflow/$run", "/tasks/$task/log", "/workflow/running/hidden", "/tasks/queue/sizes?taskType=hidden",
}

// send makes the request "METHOD target" or "METHOD target | body" with a key.
func (r running) send(key, line string) (int, string) {
	r.t.Helper()
	head, body, _ := strings.Cut(line, " | ")
	method, target, _ := strings.Cut(head, " ")
	request, err := http.NewRequest(method, r.url+target, strings.NewReader(body))
	if err != nil {
		r.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func (r running) mustSend(key, line string, into any) string {
	r.t.Helper()
	status, reply := r.send(key, strings.Replace(line, " ", " /api", 1))
	if status != http.StatusOK || into != nil && json.Unmarshal([]byte(reply), into) != nil {
		r.t.Fatalf("%s: %d %s", line, status, reply)
	}
	return reply
}

var pathVariable = regexp.MustCompile(`\{\w+\}`)

func TestNoRouteReachesAnotherNamespace(t *testing.T) {
	script, err := os.ReadFile("testdata/routes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, owner := range []string{"default", "hidden"} {
		t.Run(owner, func(t *testing.T) { walkRoutes(t, owner, string(script)) })
	}
}

func walkRoutes(t *testing.T, owner, script string) {
	r := run(t, local(t))
	r.must("POST", "/namespaces", `{"name": "hidden", "description": "classified"}`)
	r.must("POST", "/namespaces", `{"name": "visitor"}`)
	var root, visitor struct{ Secret string }
	r.mustSend("", `POST /keys | {"name": "root", "role": "admin"}`, &root)
	r.mustSend(root.Secret, `POST /keys | {"name": "hidden", "role": "worker", "taskTypes": ["classified"], "namespaces": ["`+owner+`"]}`, nil)
	r.mustSend(root.Secret, `POST /keys | {"name": "visitor", "role": "admin", "namespaces": ["visitor"]}`, &visitor)
	team := r.in(owner)
	for _, line := range teamsData {
		team.mustSend(root.Secret, line, nil)
	}
	// Anyone may deliver to a webhook of default, so that one has another id.
	team.mustSend(root.Secret, `POST /metadata/webhook | {"id": "`+owner+`", "name": "hidden", "verifier": "STRIPE", "secretValue": "a", "sourcePlatform": "classified"}`, nil)
	var task struct{ TaskID, WorkflowInstanceID string }
	team.mustSend(root.Secret, "GET /tasks/poll/hidden?workerid=hidden", &task)
	team.mustSend(root.Secret, "POST /tasks/"+task.TaskID+"/log | classified", nil)
	ids := strings.NewReplacer("$run", task.WorkflowInstanceID, "$task", task.TaskID, "$owner", owner,
		"{workflowId}", task.WorkflowInstanceID, "{taskId}", task.TaskID, "{status}", "COMPLETED", "{version}", "1")
	read := func() (all string) {
		for _, path := range teamsReads {
			all += team.mustSend(root.Secret, "GET "+ids.Replace(path), nil) + "\n"
		}
		return all
	}

	before, unknown := read(), r.routes(root.Secret)

	for line := range strings.Lines(script) {
		want, request, _ := strings.Cut(strings.TrimSpace(line), " ")
		if want == "" || want == "#" {
			continue
		}
		head, _, _ := strings.Cut(request, " | ")
		pattern, _, _ := strings.Cut(head, "?")
		needsKey, listed := unknown[pattern]
		if delete(unknown, pattern); !listed {
			t.Errorf("%s is no route, or has two lines", pattern)
		}
		request = pathVariable.ReplaceAllString(ids.Replace(request), "hidden")
		for _, lacked := range []string{owner, "absent"} {
			if status, reply := r.in(lacked).send(visitor.Secret, request); needsKey && status != http.StatusForbidden || strings.Contains(reply, "classified") {
				t.Errorf("%s in %s: %d %.300s", pattern, lacked, status, reply)
			}
		}
		status, reply := r.send(visitor.Secret, request)
		if strconv.Itoa(status) != want || strings.Contains(reply, "classified") {
			t.Errorf("%s in the visitor's own namespace: %d %.300s; want %s", pattern, status, reply, want)
		}
	}
	for pattern := range unknown {
		t.Errorf("testdata/routes.txt has no line for %s", pattern)
	}
	if after := read(); after != before {
		t.Errorf("the team had\n%s\nand now has\n%s", before, after)
	}
}

// routes tells of each route whether it needs a key.
func (r running) routes(key string) map[string]bool {
	var document struct {
		Paths map[string]map[string]struct{ Security []any }
	}
	if _, reply := r.send(key, "GET /api-docs"); json.Unmarshal([]byte(reply), &document) != nil {
		r.t.Fatal(reply)
	}
	routes := map[string]bool{}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			routes[fmt.Sprint(strings.ToUpper(method), " ", path)] = operation.Security != nil
		}
	}
	return routes
}

func TestAnAdminOfDefaultAloneReadsNoOtherTeamsCalls(t *testing.T) {
	r := run(t, local(t))
	r.must("POST", "/namespaces", `{"name": "hidden"}`)
	var root, limited, team struct{ Secret string }
	r.mustSend("", `POST /keys | {"name": "root", "role": "admin"}`, &root)
	r.mustSend(root.Secret, `POST /keys | {"name": "limited", "role": "admin", "namespaces": ["default"]}`, &limited)
	r.mustSend(root.Secret, `POST /keys | {"name": "hidden-admin", "role": "admin", "namespaces": ["hidden"]}`, &team)
	r.mustSend(team.Secret, `POST /keys | {"name": "hidden-ci", "role": "viewer", "namespaces": ["hidden"]}`, nil)
	r.in("absent").send(team.Secret, "PUT /api/environment/hidden-try | x")
	r.mustSend(root.Secret, "PUT /environment/ours | x", nil)
	r.shows(r.mustSend(root.Secret, "GET /audit", nil), "ours", "hidden-ci", "hidden-try")
	if log := r.mustSend(limited.Secret, "GET /audit", nil); strings.Contains(log, "hidden") || !strings.Contains(log, "ours") {
		t.Errorf("it reads %s", log)
	}
}
