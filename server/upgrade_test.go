package server

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

// versions registers a workflow with one version for each list of tasks, from 1, and starts a run of the first.
func (o office) versions(name string, fields []string, lists ...[]string) (id string) {
	o.t.Helper()
	for i, tasks := range lists {
		more := fmt.Sprintf(`, "version": %d`, i+1)
		if i < len(fields) {
			more += fields[i]
		}
		o.register(name, more, tasks...)
	}
	return o.gets("otto", "POST /workflow/"+name+`?version=1 | {"card": "4111", "pin": "1234"}`, 200)
}

func upgradeOf(id string, version int) string {
	return fmt.Sprintf(`POST /workflow/%s/upgrade | {"version": %d}`, id, version)
}

func TestUpgrades(t *testing.T) {
	office := newOffice(t)
	hold, end := taskOf("hold", "WAIT", ""), taskOf("end", "WAIT", "")
	release := func(id string) string { return "POST /tasks/" + id + "/hold/COMPLETED | {}" }

	t.Run("bad requests are refused, and the call is audited", func(t *testing.T) {
		o := office.of(t)
		id := o.versions("plain", nil, []string{hold}, []string{hold, end})
		route := "POST /workflow/" + id + "/upgrade | "
		o.gets("otto", route+`{}`, 400, "version")
		o.gets("otto", route+`{"version": 2, "taskOutput": {"a": {}}}`, 400, "taskOutput")
		o.gets("otto", route+`{"version": 2, "workflowInput": {"a": 1}}`, 400, "workflowInput")
		o.gets("otto", route+`{"version": 2, "dry_run": true}`, 400, "dryRun")
		o.gets("val", upgradeOf(id, 2), 403)
		o.gets("root", "DELETE /metadata/workflow/plain/1", 200)
		o.gets("otto", upgradeOf(id, 1), 200, `"from":1,"to":1,"passed":[]`)
		o.gets("otto", route+`{"version": 2, "name": null, "taskOutput": {}, "workflowInput": null}`, 200, `"from":1,"to":2`)
		o.gets("root", "GET /audit?workflowId="+id, 200, "/upgrade", "otto")
	})

	t.Run("only an admin takes an approval away", func(t *testing.T) {
		o := office.of(t)
		others := taskOf("review", "HUMAN", `, "inputParameters": {"assignees": ["otto"]}`)
		never := taskOf("if", "SWITCH", `, "evaluatorType": "value-param", "expression": "k", "inputParameters": {"k": "b"}, "decisionCases": {"a": [`+review+`]}`)
		id := o.versions("guarded", nil, []string{hold, review}, []string{hold}, []string{hold, others}, []string{review, hold},
			[]string{hold, never}, []string{hold, review, end})
		for version := 2; version <= 5; version++ {
			o.gets("otto", upgradeOf(id, version), 403, "review", "admin")
		}
		o.gets("otto", upgradeOf(id, 6), 200)
		o.gets("root", upgradeOf(id, 2), 200)
	})

	t.Run("masks stay, and an earlier input still gets its secret", func(t *testing.T) {
		o := office.of(t)
		o.gets("root", `PUT /secrets/bank | "hunter2"`, 200)
		pay := func(input string) []string { return []string{taskOf("pay", "SIMPLE", `, "inputParameters": `+input)} }
		id := o.versions("masked", []string{`, "maskedFields": ["card"]`, `, "maskedFields": ["pin"]`}, pay(`{"token": "${workflow.secrets.bank}"}`), pay(`{}`))
		o.gets("otto", upgradeOf(id, 2), 200)
		o.gets("val", "GET /workflow/"+id, 200, `"card":"***"`, `"pin":"***"`)
		o.gets("val", "GET /workflow/"+id+"/explain", 200, "keeps the input of version 1")
		o.gets("will", "GET /tasks/poll/pay?workerid=w", 200, "hunter2")
	})

	t.Run("the new timeout and compensate cover what has run", func(t *testing.T) {
		o := office.of(t)
		undone := taskOf("charge", "SIMPLE", `, "compensate": `+taskOf("refund", "SIMPLE", ""))
		id := o.versions("late", []string{"", `, "timeoutSeconds": 1, "timeoutPolicy": "TIME_OUT_WF"`},
			[]string{taskOf("charge", "SIMPLE", ""), hold}, []string{undone, hold})
		o.gets("otto", "POST /tasks/"+id+"/charge/COMPLETED | {}", 200)
		o.gets("otto", upgradeOf(id, 2), 200)
		o.task(id, "refund", model.TaskScheduled)
		o.gets("otto", upgradeOf(id, 1), 409, "undoing")
		o.gets("otto", "POST /tasks/"+id+"/refund/COMPLETED | {}", 200)
		o.gets("val", "GET /workflow/"+id, 200, `"status":"TIMED_OUT"`, `"compensation":"COMPLETED"`)
	})

	t.Run("a sub-workflow goes on, and its retry starts the new one", func(t *testing.T) {
		o := office.of(t)
		o.register("old_child", "", hold)
		o.register("new_child", "", end)
		call := func(child string) []string {
			return []string{taskOf("call", "SUB_WORKFLOW", `, "subWorkflowParam": {"name": "`+child+`"}`)}
		}
		id := o.versions("parent", nil, call("old_child"), call("new_child"))
		child := o.task(id, "call", model.TaskInProgress).SubWorkflowID
		o.gets("otto", upgradeOf(id, 2), 200)
		o.gets("otto", "POST /tasks/"+child+"/hold/FAILED | {}", 200)
		o.task(id, "call", model.TaskFailed)
		o.gets("otto", "POST /workflow/"+id+"/retry", 200)
		o.gets("val", "GET /workflow/"+o.task(id, "call", model.TaskInProgress).SubWorkflowID, 200, `"workflowName":"new_child"`)
	})

	t.Run("a rollout counts in a dry run what it then does", func(t *testing.T) {
		o := office.of(t)
		extra := taskOf("extra", "WAIT", "")
		fits := o.versions("many", nil, []string{hold, extra}, []string{hold, end})
		o.gets("otto", release(o.gets("otto", "POST /workflow/many?version=1 | {}", 200)), 200)
		o.gets("otto", "POST /workflow/many | {}", 200)
		const request = `POST /rollouts | {"name": "fix", "workflowName": "many", `
		o.gets("root", request+`"version": 3}`, 404)
		o.gets("root", request+`"version": 2, "includeFuture": true}`, 400, "includeFuture")
		o.gets("root", `POST /rollouts/review | {"name": "fix", "workflowName": "many", "version": 3}`, 200, `"path":"version"`)
		for i, begin := range []string{request + `"version": 2, "dryRun": true}`, "POST /rollouts/fix/apply"} {
			o.gets("root", begin, 200)
			o.until("the rollout is done", func() bool {
				var rollout model.Rollout
				o.mustSend(o.keys["root"], "GET /rollouts/fix", &rollout)
				return rollout.State == model.RolloutDone
			})
			o.gets("val", "GET /rollouts/fix", 200, `"UPGRADED":1`, `"SAME":1`, `"INCOMPATIBLE":1`, `the task \"extra\"`)
			if version := o.run(fits).WorkflowVersion; version != i+1 {
				t.Errorf("after %s the run is at version %d", begin, version)
			}
		}
	})
}
