package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/access/provider/providertest"
	"github.com/attacca-engine/attacca/model"
)

const (
	centsForm = `{"type": "object", "required": ["cents"], "properties": {"cents": {"type": "integer", "maximum": 50}}}`
	fits      = `{"cents": 5}`
	typo      = `{"cnets": 5}`
)

// review is assigned to ada, an operator, and to vic, a viewer.
var review = taskOf("review", "HUMAN", `, "inputParameters": {"assignees": ["ada", "vic", "group:finance"], "form": `+centsForm+`}`)

// office is a server with keys on.
type office struct {
	running
	keys map[string]string
	runs *int
}

func newOffice(t *testing.T) office {
	o := office{run(t, local(t)), map[string]string{}, new(int)}
	for _, key := range [][2]string{{"root", "admin"}, {"ada", "operator"}, {"otto", "operator"}, {"vic", "viewer"}, {"val", "viewer"}, {"will", "worker"}} {
		var made struct{ Secret string }
		o.mustSend(o.keys["root"], fmt.Sprintf(`POST /keys | {"name": %q, "role": %q}`, key[0], key[1]), &made)
		o.keys[key[0]] = made.Secret
	}
	return o
}

func (o office) of(t *testing.T) office {
	o.t = t
	return o
}

// gets fails unless a key's request gets a status, and a reply with some texts.
func (o office) gets(name, line string, want int, texts ...string) string {
	o.t.Helper()
	status, reply := o.send(o.keys[name], strings.Replace(line, " ", " /api", 1))
	if status == http.StatusNoContent {
		status = http.StatusOK
	}
	if status != want {
		o.t.Fatalf("%s by %s: %d %.600s; want %d", line, name, status, reply, want)
	}
	o.shows(reply, texts...)
	return reply
}

func (o office) register(name, fields string, tasks ...string) {
	o.t.Helper()
	o.gets("root", "PUT /metadata/workflow | ["+workflowOf(name, fields, tasks...)+"]", 200)
}

// begin starts a new workflow of some tasks, and returns the run's id.
func (o office) begin(tasks ...string) string {
	o.t.Helper()
	*o.runs++
	name := fmt.Sprint("w", *o.runs)
	o.register(name, "", tasks...)
	return o.gets("otto", "POST /workflow/"+name+` | {"who": "ada", "child": "approving"}`, 200)
}

func (o office) run(id string) (run model.Workflow) {
	o.t.Helper()
	o.mustSend(o.keys["root"], "GET /workflow/"+id, &run)
	return run
}

// task returns a reference's newest attempt, once it has a status.
func (o office) task(id, ref string, status model.TaskStatus) (found *model.Task) {
	o.t.Helper()
	o.until(fmt.Sprintf("%s is %s", ref, status), func() bool {
		for _, task := range o.run(id).Tasks {
			if task.ReferenceTaskName == ref {
				found = task
			}
		}
		return found != nil && found.Status == status
	})
	return found
}

func (o office) until(what string, holds func() bool) {
	o.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.t.Fatalf("it never holds that %s", what)
		}
	}
}

func (o office) inbox(name, query string) (page model.SearchResult[model.Approval]) {
	o.t.Helper()
	o.mustSend(o.keys[name], "GET /approvals"+query, &page)
	return page
}

func (o office) answersIn(id string) []model.AuditEntry {
	var page model.SearchResult[model.AuditEntry]
	o.mustSend(o.keys["root"], "GET /audit?workflowId="+id, &page)
	return slices.DeleteFunc(page.Results, func(line model.AuditEntry) bool { return line.Answer == "" })
}

func TestEveryRouteThatEndsAHumanTaskChecksWhoAndWhat(t *testing.T) {
	const result = `{"workflowInstanceId": "$run", "taskId": "$task", "status": "COMPLETED", "workerId": "root", "outputData": $output}`
	routes := []string{
		`POST /approvals/$task | {"status": "COMPLETED", "output": $output}`,
		`POST /tasks | ` + result,
		`POST /tasks/update-v2 | ` + result,
		`POST /tasks/exchange | {"workerId": "root", "results": [` + result + `]}`,
		`POST /tasks/$run/review/COMPLETED?workerid=root | $output`,
		`POST /tasks/$run/review/COMPLETED/sync | $output`,
		`POST /queue/update/$run/review/COMPLETED | $output`,
		`POST /queue/update/$run/task/$task/COMPLETED | $output`,
		`POST /workflow/$run/state | {"taskReferenceName": "review", "variables": {"set": true}, "taskResult": {"status": "COMPLETED", "outputData": $output}}`,
	}
	all := newOffice(t)
	for _, route := range routes {
		t.Run(strings.Fields(route)[1], func(t *testing.T) {
			o := all.of(t)
			id := o.begin(review)
			task := o.task(id, "review", model.TaskInProgress)
			refused := func(name, output, status string, want int, text string) {
				t.Helper()
				line := strings.NewReplacer("$run", id, "$task", task.TaskID, "$output", output, "COMPLETED", status).Replace(route)
				if strings.Contains(route, "exchange") {
					o.gets(name, line, 200, fmt.Sprintf(`"status":%d`, want), text)
				} else {
					o.gets(name, line, want, text)
				}
			}
			refused("otto", fits, "COMPLETED", 403, "not to otto")
			refused("root", fits, "COMPLETED", 403, "not to root")
			refused("otto", fits, "FAILED", 403, "not to otto")
			if !strings.Contains(route, "approvals") {
				refused("otto", fits, "CANCELED", 403, "not to otto")
				refused("otto", fits, "IN_PROGRESS", 403, "not to otto")
			}
			refused("ada", typo, "COMPLETED", 400, "cents")
			refused("ada", `{"cents": 51}`, "COMPLETED", 400, "/cents")
			if run := o.run(id); run.Tasks[0].Status != model.TaskInProgress || !run.Tasks[0].OutputData.Empty() || !run.Variables.Empty() {
				t.Fatalf("a refusal has left the task %s with %s", run.Tasks[0].Status, run.Tasks[0].OutputData)
			}

			o.gets("ada", strings.NewReplacer("$run", id, "$task", task.TaskID, "$output", fits).Replace(route), 200)
			if by := o.task(id, "review", model.TaskCompleted).CompletedBy; by != "ada" {
				t.Errorf("completedBy is %q", by)
			}
			if lines := o.answersIn(id); len(lines) != 1 || lines[0].Key != "ada" || lines[0].Answer != model.TaskCompleted || lines[0].Names[0] != "review" {
				t.Errorf("the audit log has %+v", lines)
			}
			o.gets("vic", "POST /approvals/"+task.TaskID+" | {}", 409, "COMPLETED by ada")
		})
	}

	o, id := all, all.begin(review)
	o.gets("otto", "POST /tasks/"+id+"/COMPLETED/signal | "+fits, 200)
	o.gets("otto", "POST /tasks/"+id+"/COMPLETED/signal/sync | "+fits, 404)
	o.gets("otto", `POST /signals | [{"workflowId": "`+id+`", "name": "review", "payload": `+fits+`}]`, 200)
	o.task(id, "review", model.TaskInProgress)
}

func TestGoingAroundAnApprovalNeedsAnAdmin(t *testing.T) {
	const (
		skip     = `PUT /workflow/$run/skiptask/$ref | {"taskOutput": {"cents": 9000}}`
		end      = `POST /tasks/$run/$ref/COMPLETED | {}`
		newInput = `POST /workflow/$run/rerun | {"reRunFromTaskId": "$task", "taskInput": {"items": [], "value": "no"}}`
	)
	var (
		gate    = taskOf("gate", "WAIT", "")
		fork    = taskOf("fork", "FORK_JOIN", `, "forkTasks": [[`+review+`, `+taskOf("after", "NOOP", "")+`]]`) + "," + taskOf("box", "JOIN", `, "joinOn": ["after"]`)
		loop    = taskOf("box", "DO_WHILE", `, "loopCondition": "false", "loopOver": [`+review+`]`)
		batches = taskOf("box", "FOR_EACH", `, "inputParameters": {"items": [1]}, "loopOver": [`+review+`]`)
		dag     = taskOf("box", "DAG", `, "tasks": [`+review+`]`)
		choice  = taskOf("box", "SWITCH", `, "evaluatorType": "value-param", "expression": "value", "inputParameters": {"value": "yes"}, "decisionCases": {"yes": [`+review+`]}`)
		child   = func(param string) string { return taskOf("box", "SUB_WORKFLOW", `, "subWorkflowParam": `+param) }
		fanOut  = func(inputs string) string {
			return taskOf("fan", "FORK_JOIN_DYNAMIC", `, "inputParameters": `+inputs) + "," + taskOf("box", "JOIN", "")
		}
		written = fanOut(`{"forkTaskType": "HUMAN", "forkTaskName": "sign", "forkTaskInputs": [{"assignees": ["ada"]}]}`)
	)
	all := newOffice(t)
	all.register("approving", "", review)
	all.register("outer", "", child(`{"name": "approving"}`))
	for name, c := range map[string]struct{ tasks, request, ref string }{
		"skip it":                        {gate + "," + review, skip, "review"},
		"skip its fork":                  {gate + "," + fork, skip, "fork"},
		"skip its join":                  {gate + "," + fork, skip, "box"},
		"skip its loop":                  {gate + "," + loop, skip, ""},
		"skip its FOR_EACH":              {gate + "," + batches, skip, ""},
		"skip its DAG":                   {gate + "," + dag, skip, ""},
		"skip its switch":                {gate + "," + choice, skip, ""},
		"skip its sub-workflow":          {gate + "," + child(`{"name": "approving"}`), skip, ""},
		"skip its grandparent":           {gate + "," + child(`{"name": "outer"}`), skip, ""},
		"skip its inline sub-workflow":   {gate + "," + child(`{"name": "x", "workflowDefinition": `+workflowOf("x", "", review)+`}`), skip, ""},
		"skip its dynamic fork":          {gate + "," + written, skip, "fan"},
		"end its join":                   {fork, end, ""},
		"end its loop":                   {loop, end, ""},
		"end its FOR_EACH":               {batches, end, ""},
		"end its DAG":                    {dag, end, ""},
		"end its sub-workflow":           {child(`{"name": "${workflow.input.child}"}`), end, ""},
		"end its dynamic fork's join":    {written, end, ""},
		"end the join of its forked run": {fanOut(`{"forkTaskWorkflow": "approving", "forkTaskInputs": [{}]}`), end, ""},
		"rerun it with another input":    {review, newInput, "review"},
		"rerun its switch":               {choice, newInput, ""},
		"rerun its FOR_EACH":             {batches, newInput, ""},
		"rerun its sub-workflow":         {child(`{"name": "approving"}`), newInput, ""},
		"rerun with a new run's input":   {review, `POST /workflow/$run/rerun | {"workflowInput": {"who": "otto"}}`, "review"},
	} {
		t.Run(name, func(t *testing.T) {
			o, ref, taskID := all.of(t), cmp.Or(c.ref, "box"), ""
			id := o.begin(c.tasks)
			if strings.Contains(c.request, "rerun") {
				o.gets("otto", "DELETE /workflow/"+id, 200)
				tasks := o.run(id).Tasks
				taskID = tasks[slices.IndexFunc(tasks, func(t *model.Task) bool { return t.ReferenceTaskName == ref })].TaskID
			}
			request := strings.NewReplacer("$run", id, "$ref", ref, "$task", taskID).Replace(c.request)
			o.gets("otto", request, 403, "needs the role admin")
			o.gets("ada", request, 403, "needs the role admin")
			o.gets("root", request, 200)
		})
	}

	t.Run("what has no assignees stays open to an operator", func(t *testing.T) {
		o := all.of(t)
		id := o.begin(gate, taskOf("anyone", "HUMAN", ""), taskOf("other", "NOOP", ""), review)
		o.gets("otto", "PUT /workflow/"+id+"/skiptask/anyone", 200)
		o.gets("otto", "PUT /workflow/"+id+"/skiptask/other", 200)
		o.gets("otto", "POST /tasks/"+id+"/gate/COMPLETED | {}", 200)
		o.task(id, "review", model.TaskInProgress)
	})

	t.Run("reopening asks again", func(t *testing.T) {
		o := all.of(t)
		id := o.begin(fork)
		for _, request := range []string{"retry", "restart", `rerun | {"reRunFromTaskId": "$join"}`, `rerun | {"reRunFromTaskId": "$review"}`} {
			asked, join := o.task(id, "review", model.TaskInProgress), o.task(id, "box", model.TaskInProgress)
			o.gets("ada", "POST /approvals/"+asked.TaskID+` | {"status": "FAILED"}`, 200)
			o.gets("otto", "POST /workflow/"+id+"/"+strings.NewReplacer("$join", join.TaskID, "$review", asked.TaskID).Replace(request), 200)
			again := o.task(id, "review", model.TaskInProgress)
			o.gets("otto", "POST /approvals/"+again.TaskID+` | {"output": `+fits+`}`, 403)
			if again.CompletedBy != "" || o.run(id).Status != model.WorkflowRunning {
				t.Errorf("after %s the task is %+v", request, again)
			}
		}
	})

	t.Run("a restart on a definition without it", func(t *testing.T) {
		o := all.of(t)
		o.register("changing", "", review)
		id := o.gets("otto", "POST /workflow/changing | {}", 200)
		restart := func(want int, latest ...string) {
			o.gets("otto", "DELETE /workflow/"+id, 200)
			o.register("changing", "", latest...)
			o.gets("otto", "POST /workflow/"+id+"/restart?useLatestDefinitions=true", want)
		}
		restart(200, review, gate)
		restart(403, gate)
		o.gets("root", "POST /workflow/"+id+"/restart?useLatestDefinitions=true", 200)
	})

	t.Run("skills", func(t *testing.T) {
		o := all.of(t)
		id := o.begin(gate, taskOf("box", "DO_WHILE", `, "loopCondition": "false", "loopOver": [`+taskOf("pay", "NOOP", "")+`]`))
		skills := "POST /workflow/" + id + "/skills | "
		const removal = `{"id": "check", "version": 2, "remove": true}`
		o.gets("root", skills+`{"id": "check", "version": 1, "before": "pay", "tasks": [`+review+`]}`, 200, "ADDED")
		o.gets("otto", skills+removal, 403)
		o.gets("otto", skills+`[{"id": "new", "version": 1, "before": "pay", "tasks": [`+taskOf("a", "SIMPLE", "")+`]},
			{"id": "check", "version": 2, "before": "pay", "tasks": [`+taskOf("a", "SIMPLE", "")+`]}]`, 403)
		o.gets("otto", `POST /signals | [{"workflowId": "`+id+`", "name": "AddSkill", "payload": `+removal+`}]`, 200, "INVALID", "needs the role admin")
		o.gets("otto", "PUT /workflow/"+id+"/skiptask/box", 403)
		if listed := o.gets("otto", "GET /workflow/"+id+"/skills", 200, "PENDING"); strings.Contains(listed, `"new"`) {
			t.Errorf("a refused list has left a skill: %s", listed)
		}
		o.gets("otto", "POST /tasks/"+id+"/gate/COMPLETED | {}", 200)
		o.gets("otto", "POST /tasks/"+id+"/check/COMPLETED | {}", 403)
		o.gets("root", skills+removal, 200)
	})
}

func TestAHandlerEndsOnlyAHumanTaskWithoutAssignees(t *testing.T) {
	o := newOffice(t)
	o.gets("root", `POST /event | {"name": "answers", "event": "answered", "active": true, "actions": [
		{"action": "complete_task", "complete_task": {"workflowId": "${run}", "taskRefName": "${ref}", "output": {"cents": "${cents}"}}}]}`, 200)
	sent := 0
	// publish returns what checks the message's line of the event log.
	publish := func(id, ref string, cents int) func(texts ...string) {
		sent++
		message := fmt.Sprint("m", sent)
		o.gets("ada", fmt.Sprintf(`POST /event/publish | {"event": "answered", "id": %q, "payload": {"run": %q, "ref": %q, "cents": %d}}`, message, id, ref, cents), 200)
		return func(texts ...string) {
			t.Helper()
			o.until(fmt.Sprint(message, " is logged with ", texts), func() bool {
				logged := o.gets("root", "GET /event/log?messageId="+message, 200)
				return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(logged, text) })
			})
		}
	}
	id := o.begin(taskOf("gate", "WAIT", ""), taskOf("anyone", "HUMAN", `, "inputParameters": {"form": `+centsForm+`}`), review,
		taskOf("box", "DAG", `, "tasks": [`+taskOf("inner", "HUMAN", `, "inputParameters": {"assignees": "ada"}`)+`]`))
	publish(id, "review", 5)("FAILED", "has assignees")
	tooMuch, fitting, container := publish(id, "anyone", 51), publish(id, "anyone", 7), publish(id, "box", 5)
	o.gets("otto", "POST /tasks/"+id+"/gate/COMPLETED | {}", 200)
	tooMuch("FAILED", "/cents")
	fitting("COMPLETED")
	if task := o.task(id, "anyone", model.TaskCompleted); !strings.Contains(string(task.OutputData), `"cents":7`) || task.CompletedBy != "" {
		t.Errorf("the early result has left %+v", task)
	}
	publish(id, "review", 5)("FAILED", "has assignees")
	o.gets("vic", "POST /approvals/"+o.task(id, "review", model.TaskInProgress).TaskID+` | {"output": `+fits+`}`, 200)
	container("FAILED", "needs the role admin")
	o.task(id, "inner", model.TaskInProgress)
	if lines := o.answersIn(id); len(lines) != 2 {
		t.Errorf("the audit log has %+v", lines)
	}
}

func TestTheInboxListsWhatEachMayAnswer(t *testing.T) {
	o := newOffice(t)
	o.register("refund", `, "maskedFields": ["pin"]`, taskOf("review", "HUMAN", `, "inputParameters": {"title": 7, "assignees": "${workflow.input.who}",
		"card": {"pin": 1234}, "form": {"properties": {"pin": {"type": "integer", "default": 1234}}}}`))
	assigned := o.gets("otto", `POST /workflow/refund | {"who": ["vic", "group:otto"]}`, 200)
	time.Sleep(2 * time.Millisecond)
	open := o.begin(taskOf("anyone", "HUMAN", `, "inputParameters": {"form": "the expense form"}`))

	for name, want := range map[string][]string{"vic": {assigned}, "val": nil, "will": {open}, "otto": {open}, "root": {open}} {
		page := o.inbox(name, "?mine=true")
		var got []string
		for _, approval := range page.Results {
			got = append(got, approval.WorkflowID)
		}
		if !slices.Equal(got, want) || page.TotalHits != int64(len(want)) {
			t.Errorf("%s may answer %v of %d, want %v", name, got, page.TotalHits, want)
		}
	}
	first, second := o.inbox("val", "?workflowName=refund").Results[0], o.inbox("val", "?start=1").Results[0]
	shown, _ := json.Marshal([]any{first.Title, first.Assignees, first.Form, first.Input, second.Form == nil, second.Input})
	if want := `["7",["vic","group:otto"],{"properties":{"pin":{"type":"integer"}}},{"card":{"pin":"***"}},true,{"form":"the expense form"}]`; string(shown) != want {
		t.Errorf("the inbox shows %s, want %s", shown, want)
	}
	o.gets("val", "GET /workflow/"+assigned+"/explain", 200, "from vic or group:otto")
	if _, metrics := o.send(o.keys["root"], "GET /metrics"); !strings.Contains(metrics, "\nattacca_approvals_open 2\n") {
		t.Error("the gauge of open approvals is not 2")
	}

	o.gets("val", "POST /approvals/"+second.TaskID+" | {}", 403, "role worker")
	o.gets("will", "POST /approvals/"+second.TaskID+` | {"staus": "FAILED"}`, 400, "staus")
	o.gets("will", "POST /approvals/"+second.TaskID+` | {"status": "REJECTED"}`, 400, "REJECTED")
	o.gets("will", "POST /approvals/"+second.TaskID+` | {"output": null}`, 200)
	o.gets("otto", "DELETE /workflow/"+assigned, 200)
	o.gets("vic", "POST /approvals/"+first.TaskID+" | {}", 409, "TERMINATED")
	o.gets("vic", "POST /approvals/nonsense | {}", 404)
	if left := o.inbox("root", ""); left.TotalHits != 0 {
		t.Errorf("the inbox still has %+v", left)
	}
}

func TestAPersonAnswersForTheirGroup(t *testing.T) {
	remote, config := providertest.Start(t), local(t)
	config.Access.OIDC = OIDC{Issuer: remote.Issuer, ClientID: providertest.ClientID, Role: []string{"root=admin", "staff=viewer"}}
	person := func(email string, groups ...string) string {
		return remote.JWT(map[string]any{"email": email, "groups": groups})
	}
	o := office{run(t, config), map[string]string{
		"root": person("root@example.com", "root"), "otto": person("otto@example.com", "root"), "fay": person("fay@example.com", "staff", "finance"),
	}, new(int)}
	id := o.begin(review)
	if theirs, hers := o.inbox("otto", "?mine=true"), o.inbox("fay", "?mine=true"); theirs.TotalHits != 0 || hers.TotalHits != 1 {
		t.Fatalf("one outside the group has %d approvals, and one inside %d", theirs.TotalHits, hers.TotalHits)
	}
	answer := "POST /approvals/" + o.task(id, "review", model.TaskInProgress).TaskID + ` | {"output": ` + fits + `}`
	o.gets("otto", answer, 403)
	o.gets("fay", answer, 200)
	o.shows(o.task(id, "review", model.TaskCompleted).CompletedBy, "fay@example.com")
}

func TestAHumanTaskThatNobodyCouldAnswerFails(t *testing.T) {
	o := newOffice(t)
	for inputs, reason := range map[string]string{
		`{"assignees": "${workflow.input.nobody}"}`: "names nobody",
		`{"assignees": []}`:                         "names nobody",
		`{"assignees": ["ada", null]}`:              "assignees[1]",
		`{"assignees": ""}`:                         "assignees[0]",
		`{"form": {"type": "numbr"}}`:               "does not compile",
		`{"form": {"$ref": "other.json"}}`:          "cannot be resolved",
		`{"form": "{\"type\": \"object\"}"}`:        "not a text",
	} {
		id := o.begin(taskOf("review", "HUMAN", `, "inputParameters": `+inputs))
		o.shows(o.task(id, "review", model.TaskFailedWithTerminalError).ReasonForIncompletion, reason)
	}
	misspelt := workflowOf("w", "", taskOf("review", "HUMAN", `, "inputParameters": {"assignee": "ada", "form": {"type": "numbr"}}`))
	o.gets("val", "POST /metadata/workflow/review | "+misspelt, 200, "inputParameters.assignee", "inputParameters.form")
}

func TestARejectionIsNotRetriedAndAnOutputSchemaKeepsTheTaskOpen(t *testing.T) {
	o := newOffice(t)
	id := o.begin(taskOf("review", "HUMAN", `, "taskDefinition": {"name": "review", "retryCount": 3, "retryDelaySeconds": 0, "enforceSchema": true,
		"outputSchema": {"name": "answer", "version": 1, "type": "JSON", "data": `+centsForm+`}}`))
	answer := "POST /approvals/" + o.task(id, "review", model.TaskInProgress).TaskID + " | "
	o.gets("will", answer+`{"output": `+typo+`}`, 400, "outputSchema", "cents")
	o.gets("will", "POST /tasks/"+id+"/review/COMPLETED | "+typo, 400, "outputSchema", "cents")
	o.gets("will", answer+`{"status": "FAILED", "reason": "too dear"}`, 200)
	if run := o.run(id); run.Status != model.WorkflowFailed || len(run.Tasks) != 1 || !strings.Contains(run.ReasonForIncompletion, "too dear") {
		t.Errorf("the run is %s with %d attempts: %s", run.Status, len(run.Tasks), run.ReasonForIncompletion)
	}
}
