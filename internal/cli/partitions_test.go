package cli_test

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

const twoJobs = `name: orders
tasks: [{name: load, taskReferenceName: load, type: NOOP}]
outputParameters: {rows: "${workflow.input.rows}"}
---
name: report
tasks: [{name: up, taskReferenceName: up, type: AWAIT_WORKFLOW, inputParameters: {name: orders}}]
`

func TestPartitionsAreListedAndRedone(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(twoJobs)
	report := n.start("report", "--partition", "2026-03-01")
	n.call("get", report).exits(0, `^Partition +2026-03-01`, `up waits for the workflow orders: attacca explain`)
	orders := n.start("orders", "--partition", "2026-03-01")
	n.start("orders", "--partition", "2026-03-02")
	n.call("watch", report).exits(0)

	n.call("partitions", "--to", "2026-03-01").exits(0, `^orders +2026-03-01 +COMPLETED .*\nreport +2026-03-01 +COMPLETED .*`+report)
	n.call("partitions", "orders", "--limit", "1").exits(0, `add --offset 1`)
	n.call("partitions", "--graph").exits(0, `^report +orders$`)
	listed := n.call("list", "--partition", "2026-03-02").exits(0, ` orders `)
	equal(t, "another partition is listed", strings.Contains(listed.output(), orders), false)

	n.call("redo", "orders", "2026-03-01", "--downstream", "--dry-run").exits(0, `^report +2026-03-01 +`+report+`$`, `nothing has changed`)
	redone := n.call("redo", "orders", "2026-03-01", "--downstream", "--input", `{"rows": 815}`).exits(0).prints(report + ` +(\S+)`)
	n.call("watch", redone[0]).exits(0, `"rows": ?815`)
	n.call("redo", "orders", "2026-03-09").exits(cli.ExitFailure, `no run of the partition 2026-03-09`)
}

func TestValidateWarnsOfACycleAcrossFiles(t *testing.T) {
	t.Parallel()
	cycle := strings.Replace(twoJobs, "type: NOOP", "type: AWAIT_WORKFLOW, inputParameters: {name: report}", 1)
	launch(t, "validate", write(t, "jobs.yaml", cycle)).exits(0, `orders needs report needs orders`)
}
