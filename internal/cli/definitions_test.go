package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/model"
)

// order's task takes its query from a task definition that comes later in the file.
const order = `
name: order/1 + ü
tasks:
  - {name: total, taskReferenceName: total, type: JSON_JQ_TRANSFORM}
inputTemplate: {z: 1.0, a: 12345678901234567890}
---
name: total
inputTemplate: {queryExpression: .}
`

func (n *node) definitions() string {
	n.t.Helper()
	return n.call("list", "workflows", "--json").exits(0).output() + n.call("list", "tasks", "--json").exits(0).output()
}

func TestApply(t *testing.T) {
	t.Parallel()
	n, file := serve(t), write(t, "order.yaml", order)
	n.call("apply", file, "--dry-run").exits(0, `^2 created, 0 updated, 0 unchanged \(a dry run`)
	equal(t, "after a dry run", n.definitions(), "[]\n[]\n")

	n.call("apply", file).exits(0, `\Acreated +task "total"\ncreated +workflow "order/1 \+ ü" version 1\n2 created`)
	saved := n.definitions()
	equal(t, "order and digits are kept", strings.Contains(saved, "\"z\": 1.0,\n      \"a\": 12345678901234567890\n"), true)

	exported := write(t, "export.json", "\uFEFF"+strings.ReplaceAll(`[{"createTime": 5, "updateTime": 6, "ownerApp": null,
		"name": "order\/1 + \u00fc", "version": 1, "description": null, "schemaVersion": 2, "restartable": true, "overwriteTags": true,
		"tasks": [{"name": "total", "taskReferenceName": "total", "type": "JSON_JQ_TRANSFORM", "joinOn": null, "optional": false}],
		"inputTemplate": {"\u007a": 1.0, "a": 12345678901234567890}}]`, "\n", "\r\n"))
	n.call("apply", file, exported, write(t, "listed.json", saved)).exits(0, `^0 created, 0 updated, 2 unchanged`)
	equal(t, "nothing is written, so no time changes", n.definitions(), saved)

	var report struct{ Changes []map[string]any }
	n.call("apply", write(t, "order.yaml", order+"retryCount: 0"), "--json").exits(0).decode(&report)
	equal(t, "changes", fmt.Sprint(report.Changes),
		"[map[action:updated kind:task name:total] map[action:unchanged kind:workflow name:order/1 + ü version:1]]")
	n.call("list", "tasks", "--name", "total").exits(0, `^total +0 `)
}

func TestApplyChecksEverythingFirst(t *testing.T) {
	t.Parallel()
	n, good := serve(t, "--allow-env", "REGION"), write(t, "good.yaml", order)
	reads := func(variable string) string {
		return "name: w\ntasks:\n  - name: t\n    taskReferenceName: t\n    inputParameters:\n      where: ${" + variable + "}"
	}
	for text, want := range map[string]string{
		"name: [":                 `bad.yaml:1:\d+: error: malformed YAML`,
		"name: t\nretryCount: -1": `bad.yaml:2:1: error: retryCount: must be at least 0`,
		reads("STAGE"):            `bad.yaml:6:7: error: tasks\[0\].inputParameters.where: `,
		"name: w\ntasks: [{name: t, taskReferenceName: t, type: INLINE, inputParameters: {evaluatorType: python}}]": `bad.yaml:2:\d+: error: .*--python`,
	} {
		n.call("apply", good, write(t, "bad.yaml", text)).exits(cli.ExitFailure, want, `nothing was written: 1 error`)
	}
	equal(t, "definitions", n.definitions(), "[]\n[]\n")
	n.apply(reads("REGION"))
}

func TestValidate(t *testing.T) {
	t.Parallel()
	doubtful := write(t, "doubtful.yaml", "name: w\ntasks:\n  - name: t\n    taskReferenceName: t\n    retryDelaySeconds: 5\n")
	launch(t, "validate", doubtful).exits(0, `doubtful.yaml:5:5: warning: tasks\[0\].retryDelaySeconds: `, `^1 definition, 0 errors, 1 warning$`)
	launch(t, "validate", doubtful, "--strict").exits(cli.ExitFailure)

	broken := write(t, "broken.yaml", `name: broken
tasks:
  - name: t
    taskReferenceName: t
    type: SWITCH
    inputParameters: {a: "${STAGE}"}
    evaluatorType: javascript
    expression: 1 +
    decisionCases: {1: []}`)
	var result struct{ Findings []definition.Finding }
	launch(t, "validate", broken, write(t, "cut.json", "{"), "--allow-env", "STAGE", "--json").exits(cli.ExitFailure).decode(&result)
	var places []string
	for _, f := range result.Findings {
		places = append(places, fmt.Sprintf("%s %d:%d %s", f.Severity, f.Line, f.Column, f.Path))
	}
	equal(t, "findings", strings.Join(places, "; "), "error 1:2 ; error 8:5 tasks[0].expression")
}

func TestImport(t *testing.T) {
	t.Parallel()
	const step = `"tasks": [{"name": "mail", "taskReferenceName": "mail", "type": "SIMPLE", "joinOn": []}]`
	replies := map[string]string{
		"GET /api/metadata/taskdefs": `[{"name": "mail", "createTime": 1, "rateLimitPerFrequency": 5}]`,
		"GET /api/metadata/workflow": `[{"name": "w", "version": 1, ` + step + `}, {"name": "w", "version": 2, "maskedFields": ["pin"], ` + step + `},
			{"name": "odd", "timeoutPolicy": "SOMETIMES"},
			{"name": "py", "tasks": [{"name": "t", "taskReferenceName": "t", "type": "INLINE", "inputParameters": {"evaluatorType": "python"}}]}]`,
		"GET /api/event": `[{"name": "on_order", "event": "kafka:orders", "active": true, "condition": null,
			"actions": [{"action": "start_workflow", "start_workflow": {"name": "w", "version": null, "taskToDomain": null}, "complete_task": null}]}]`,
	}
	conductor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, "method", r.Method, http.MethodGet)
		reply, ok := replies[r.Method+" "+r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, reply)
	}))
	defer conductor.Close()

	n := serve(t)
	report := []string{
		`^4 created, 0 updated, 0 unchanged`,
		`^refused +workflow "py" version 1`,
		`^workflow "odd": error: timeoutPolicy: `,
		`^workflow "py" version 1: error: .*--python`,
		`^task "mail": difference: rateLimitPerFrequency: the limit of 5 in 1s is enforced`,
		`^workflow "w" version 2: difference: maskedFields: `,
		`^event handler "on_order": difference: event: is consumed as soon as`,
		`2 definitions cannot be copied`,
	}
	n.call("import", "--from", conductor.URL+"/api", "--dry-run").exits(cli.ExitFailure, report...)
	equal(t, "after a dry run", n.definitions(), "[]\n[]\n")
	n.call("import", "--from", conductor.URL).exits(cli.ExitFailure, report...)
	var copied []model.DefSummary
	n.call("list", "workflows", "--json").exits(0).decode(&copied)
	equal(t, "versions copied", len(copied), 2)

	serve(t).call("import", "--from", n.url).exits(0, `^4 created`, `^created +event handler "on_order"`)
	n.call("import", "--from", n.url+"/api").exits(cli.ExitFailure, `--from and --server are both`)
}
