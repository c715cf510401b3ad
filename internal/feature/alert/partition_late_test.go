package alert

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/model"
)

func TestALatePartitionNamesWhatHoldsItUp(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		awaits := func(name string) string {
			return fmt.Sprintf(`{"name": "up", "taskReferenceName": "up", "type": "AWAIT_WORKFLOW", "inputParameters": {"name": %q}}`, name)
		}
		start := func(name, partition string) string {
			id, err := c.engine.Start(c.Context(), &model.StartWorkflowRequest{Name: name, Partition: partition})
			c.ok(err)
			return id
		}
		c.define("demand", awaits("job"))
		c.define("report", awaits("demand"))
		c.save(`"type": "PARTITION_LATE", "workflowName": "report", "at": "07:00", "zoneId": "Europe/Paris"`)
		c.after(17*time.Hour-time.Second, "") // the clocks skip an hour tonight

		alert := c.after(time.Second, "1")
		c.equal("with no run at all", alert.Message,
			"the partition 2040-03-24 of report was not complete by 2040-03-25 07:00:00 CEST: it has no run, "+
				"and is held up by the partition 2040-03-24 of job, which has no run")

		job, report := start("job", "2040-03-25"), start("report", "2040-03-25")
		start("demand", "2040-03-25")
		c.report(c.poll(), model.TaskFailed)
		alert = c.after(24*time.Hour, "1 1")
		c.equal("the late run", alert.WorkflowID, report)
		c.equal("what holds it up", *alert.HeldUpBy, model.Upstream{WorkflowName: "job", Partition: "2040-03-25", WorkflowID: job, Status: model.WorkflowFailed})
		c.equal("its wait", alert.Waits[0].Cause, model.CauseUpstream)

		start("job", "2040-03-26")
		start("demand", "2040-03-26")
		report = start("report", "2040-03-26")
		c.report(c.poll(), model.TaskCompleted)
		c.await("the report", func() any {
			run, err := c.host.Header(c.Context(), report)
			c.ok(err)
			return run.Status
		}, model.WorkflowCompleted)
		c.after(24*time.Hour, "1 1")

		c.downFor(48 * time.Hour)
		c.sees("1 1 1 1")
	})
}

func TestARuleForPartitionsIsChecked(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		for fields, want := range map[string]string{
			`"at": "07:00"`:       "workflowName: is required",
			`"workflowName": "w"`: "at: is required",
			`"workflowName": "w", "at": "07:00", "partition": "${yesterday}"`: "partition: has an unknown variable",
			`"workflowName": "w", "at": "07:00", "seconds": 5`:                "seconds: does not apply",
		} {
			err := c.SaveRule(c.Context(), decoded[model.AlertRule](c, `{"name": "r", "sink": "conductor:late", "type": "PARTITION_LATE", `+fields+`}`))
			c.equal(fmt.Sprint(fields, " gives ", err), strings.Contains(fmt.Sprint(err), want), true)
		}
	})
}
