package api

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const defaultSignalMillis = 5000

func updateTask(c *call) error {
	result, err := c.taskResult()
	if err != nil {
		return err
	}
	return c.sendText(result.TaskID, c.Engine.Update(c.ctx, result))
}

func (c *call) taskResult() (*model.TaskResult, error) {
	var result model.TaskResult
	if err := c.decode(&result); err != nil {
		return nil, err
	}
	broken := validate.Name("workerId", result.WorkerID)
	if strings.TrimSpace(result.WorkflowInstanceID) == "" {
		broken = append(broken, fault.Violation{Path: "workflowInstanceId", Message: "the workflow id must not be empty"})
	}
	if strings.TrimSpace(result.TaskID) == "" {
		broken = append(broken, fault.Violation{Path: "taskId", Message: "the task id must not be empty"})
	}
	if !result.ExtendLease && !result.Status.Reportable() {
		broken = append(broken, fault.Violation{
			Path: "status", Message: "the status must be one of " + strings.Join(reportableStatuses(), ", "), InvalidValue: string(result.Status),
		})
	}
	return &result, broken.Err()
}

// updateByRef returns the id of the task it updated, or "" if none matched.
func (c *call) updateByRef(workerID string) (string, error) {
	output, err := c.object()
	if err != nil {
		return "", err
	}
	taskID, err := c.Engine.UpdateByRef(c.ctx, c.workflowID(), c.text("taskRefName"), c.status(), workerID, output)
	if err == nil && taskID == "" && c.respace() {
		return c.updateByRef(workerID)
	}
	return taskID, err
}

func updateTaskByRef(c *call) error { return c.sendText(c.updateByRef(c.text("workerid"))) }

func updateTaskByRefSync(c *call) error {
	ref := c.text("taskRefName")
	taskID, err := c.updateByRef(c.text("workerid"))
	if err != nil {
		return err
	}
	if taskID == "" {
		return fault.NotFound("workflow %s has no open task with the reference name %.200q", c.workflowID(), ref)
	}
	return failedAfter(c.sendStreamed(c.Engine.WriteWorkflow(c.ctx, c.reply(), c.workflowID(), true)), "task %s is updated", taskID)
}

// signal reports whether there was an open WAIT.
func (c *call) signal() (bool, error) {
	output, err := c.object()
	if err != nil {
		return false, err
	}
	return c.Engine.Signal(c.ctx, c.workflowID(), c.status(), output)
}

func signalWait(c *call) error {
	_, err := c.signal()
	return c.sendVoid(err)
}

func signalWaitSync(c *call) error {
	found, err := c.signal()
	if err != nil {
		return err
	}
	if !found {
		return fault.NotFound("workflow %s has no open WAIT task", c.workflowID())
	}
	err = c.sendStreamed(c.Engine.Await(c.ctx, c.reply(), c.workflowID(), view.Wait{
		RequestID: uuid.NewString(),
		Timeout:   time.Duration(cmp.Or(c.number("timeoutMillis"), defaultSignalMillis)) * time.Millisecond,
		Strategy:  model.ReturnStrategy(c.text("returnStrategy")),
	}))
	return failedAfter(err, "the WAIT of run %s is updated", c.workflowID())
}

func getTask(c *call) error {
	return c.sendStreamed(c.Engine.WriteTask(c.ctx, c.reply(), c.text("taskId")))
}

func addTaskLog(c *call) error {
	line, err := c.body()
	if err != nil {
		return err
	}
	if len(line) == 0 {
		return fault.Invalid("the request needs a body: the text to log")
	}
	if most := c.Limits.LogLine; int64(len(line)) > most {
		return fault.New(fault.ErrTooLarge, "the line is larger than the limit of %s (--max-log-line)", limit.Size(most))
	}
	return c.sendVoid(c.Engine.Log(c.ctx, c.text("taskId"), string(line)))
}

func listTaskLogs(c *call) error {
	found, err := c.Engine.Logs(c.ctx, c.reply(), c.text("taskId"))
	if !found {
		return c.sendNoContent(err)
	}
	return c.sendStreamed(err)
}
