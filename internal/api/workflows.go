package api

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const defaultWaitSeconds = 10

func startWorkflow(c *call) error {
	var request model.StartWorkflowRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendText(c.Engine.Start(c.ctx, &request))
}

func startByName(c *call) error {
	input, err := c.object()
	if err != nil {
		return err
	}
	request := model.StartWorkflowRequest{
		Name: c.text("name"), Version: c.optionalNumber("version"), Priority: c.number("priority"), Input: input,
		CreatedBy: c.keyName(),
	}
	if id := c.text("correlationId"); id != "" {
		request.CorrelationID = &id
	}
	return c.sendText(c.Engine.Start(c.ctx, &request))
}

func executeWorkflow(c *call) error {
	var request model.StartWorkflowRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	request.Name, request.Version = c.text("name"), nil
	if version := c.number("version"); version != 0 {
		request.Version = &version
	}
	id, err := c.Engine.Start(c.ctx, &request)
	if err != nil {
		return err
	}
	return failedAfter(awaitRun(c, id), "run %s has started", id)
}

// awaitRun answers a route that has the parameters of execute.
func awaitRun(c *call, id string) error {
	wait := view.Wait{
		RequestID: c.text("requestId"),
		UntilRefs: c.list("waitUntilTaskRef"),
		Timeout:   time.Duration(cmp.Or(c.number("waitForSeconds"), defaultWaitSeconds)) * time.Second,
		Strategy:  model.ReturnStrategy(c.text("returnStrategy")),
	}
	if wait.RequestID == "" {
		wait.RequestID = uuid.NewString()
	}
	return c.sendStreamed(c.Engine.Await(c.ctx, c.reply(), id, wait))
}

func testWorkflow(c *call) error {
	var request model.WorkflowTestRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendRaw(c.Engine.Test(c.ctx, &request))
}

func getWorkflow(c *call) error {
	return c.sendStreamed(c.Engine.WriteWorkflow(c.ctx, c.reply(), c.workflowID(), c.flag("includeTasks")))
}

func getRunState(c *call) error {
	return c.sendStreamed(c.Engine.WriteRunState(c.ctx, c.reply(), c.workflowID(), c.flag("includeOutput"), c.flag("includeVariables")))
}

func listTasksOfRun(c *call) error {
	return c.sendStreamed(c.Engine.TasksOf(c.ctx, c.reply(), c.workflowID(), c.statuses(), c.number("start"), c.number("count")))
}

func listRunning(c *call) error {
	ids, err := c.Engine.Running(c.ctx, c.text("name"), c.number("version"), c.param("startTime").number, c.param("endTime").number)
	if err == nil && len(ids) == 0 && c.respace() {
		return listRunning(c)
	}
	return c.sendJSON(ids, err)
}
