package api

import "github.com/attacca-engine/attacca/model"

var batchStatuses = []model.TaskStatus{model.TaskInProgress, model.TaskCompleted, model.TaskFailed, model.TaskCanceled}

func getForEach(c *call) error {
	return c.sendStreamed(c.Batches.ForEach(c.ctx, c.reply(), c.workflowID(), c.text("taskRefName"), c.statuses(), c.number("start"), c.number("size")))
}

func setConcurrency(c *call) error {
	var request model.Concurrency
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendVoid(c.Batches.SetConcurrency(c.ctx, c.workflowID(), c.text("taskRefName"), request.MaxConcurrency))
}

func heartbeat(c *call) error {
	var request model.Heartbeat
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendJSON(c.Batches.Heartbeat(c.ctx, c.text("taskId"), &request))
}
