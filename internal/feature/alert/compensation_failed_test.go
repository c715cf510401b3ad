package alert

import (
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestEachCompensationThatFailsRaisesAnAlert(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("order", `{"name": "work", "taskReferenceName": "hold", "compensate": {"name": "work", "taskReferenceName": "release", "retryCount": 0}},
			{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}`)
		c.save(`"type": "COMPENSATION_FAILED", "workflowName": "order"`)
		c.start("order", "undone", "Oslo")
		c.report(c.poll(), model.TaskCompleted)
		c.report(c.poll(), model.TaskCompleted)

		id := c.start("order", "stuck", "Oslo")
		c.report(c.poll(), model.TaskCompleted)
		c.report(c.poll(), model.TaskFailed)
		alert := c.sees("stuck1")
		c.equal("the alert", []any{alert.Compensation, alert.FailedTask.ReferenceTaskName, alert.FailedTask.Reason}, "[FAILED release disk full]")

		c.ok(c.engine.Compensate(c.Context(), id, nil))
		c.report(c.poll(), model.TaskFailed)
		c.sees("stuck1 stuck1")
	})
}
