package cli_test

import (
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli"
)

const failedRule = `name: failed
type: RUN_FAILED
sink: conductor:alerts
template: {text: "${message}"}
`

func TestAlertRulesAreApplied(t *testing.T) {
	t.Parallel()
	n, file := serve(t, "--public-url", "https://ops.test/attacca"), write(t, "failed.yaml", failedRule)
	n.call("apply", file).exits(0, `^created +alert rule "failed"`)
	n.call("apply", file).exits(0, `^0 created, 0 updated, 1 unchanged`)
	n.call("apply", write(t, "failed.yaml", failedRule+"groupSeconds: 0")).exits(0, `^updated +alert rule "failed"`)
	n.apply(twoWaits)
	id := n.start("waits")
	n.call("signal", id, "--status", "FAILED").exits(0)

	c, _ := client.New(n.url)
	defer c.Close()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		page, err := c.Alerts(t.Context(), "", client.Page{})
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("no alert came: %v", err)
		} else if page.TotalHits == 1 {
			equal(t, "the link", page.Results[0].Link, "https://ops.test/attacca/runs/"+id)
			break
		}
	}
	rule, err := c.AlertRule(t.Context(), "failed")
	equal(t, "getting", err, nil)
	rule.Name = "copy"
	equal(t, "saving", c.SaveAlertRule(t.Context(), rule), nil)
	equal(t, "deleting", c.DeleteAlertRule(t.Context(), "failed"), nil)
	rules, err := c.AlertRules(t.Context())
	equal(t, "the rules", err == nil && len(rules) == 1 && rules[0].Name == "copy" && *rules[0].GroupSeconds == 0, true)

	launch(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--public-url", "ops.test").exits(cli.ExitFailure, `--public-url must be`)
}

func TestAlertRulesAreValidated(t *testing.T) {
	t.Parallel()
	const handler = "---\n{name: h, event: 'conductor:alerts', active: true, actions: [{action: terminate_workflow, terminate_workflow: {workflowId: x}}]}"
	launch(t, "validate", "--strict", write(t, "good.yaml", failedRule+handler)).exits(0)
	const sink = "\nsink: conductor:alerts\nname: r\n"
	for rule, finding := range map[string]string{
		"type: RUN_FAILED\nname: r":                         `either a url or a sink`,
		"type: RUN_SLOW" + sink:                             `:1:\d+: .*RUN_FAILED`,
		"type: RUN_FAILED" + sink + "seconds: 5":            `:4:1: error: seconds: does not apply to RUN_FAILED`,
		"type: RUN_FAILED" + sink + "groupSeconds: -1":      `groupSeconds: must be from 0`,
		"type: RUN_FAILED" + sink + "template: {a: '${[}'}": `template.a: is not a valid expression`,
		"type: RUN_LATE" + sink:                             `needs either seconds or at`,
		"type: RUN_LATE" + sink + "at: 25:00":               `at: must be a time of day`,
		"type: RUN_LATE" + sink + "at: 06:00\nzoneId: Oslo": `zoneId: "Oslo" is not a time zone`,
		"type: NO_POLLER" + sink + "seconds: 5":             `taskType: is required`,
		"type: SCHEDULE_MISSED" + sink + "scheduleName: s":  `seconds: must be from 1 to 2592000`,
		"type: RUN_FAILED" + sink + "workflow: w":           `:4:1: error: workflow: .* the nearest is "workflowName"`,
	} {
		launch(t, "validate", write(t, "bad.yaml", rule)).exits(cli.ExitFailure, finding)
	}
	launch(t, "validate", write(t, "doubtful.yaml", "type: RUN_FAILED"+sink+"template: {a: '${run.id} ${logs[0]}'}")).exits(0,
		`template.a: an alert has no field "run"`, `1 warning`)
}
