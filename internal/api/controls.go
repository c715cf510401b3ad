package api

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// control acts on one run. The same control serves a route and its bulk form.
type control func(c *call, id string) error

func decide(c *call, id string) error         { return c.Engine.Decide(c.ctx, id) }
func pause(c *call, id string) error          { return c.Engine.Pause(c.ctx, id) }
func resume(c *call, id string) error         { return c.Engine.Resume(c.ctx, id) }
func resetCallbacks(c *call, id string) error { return c.Engine.ResetCallbacks(c.ctx, id) }

func restart(c *call, id string) error {
	return c.Engine.Restart(c.ctx, id, c.flag("useLatestDefinitions"))
}

func retry(c *call, id string) error {
	return c.Engine.Retry(c.ctx, id, c.flag("resumeSubworkflowTasks"))
}

func terminate(c *call, id string) error {
	if c.flag("ifOpen") {
		return c.Engine.TerminateOpen(c.ctx, id, c.text("reason"), c.flag("triggerFailureWorkflow"))
	}
	return c.Engine.Terminate(c.ctx, id, c.text("reason"), c.flag("triggerFailureWorkflow"))
}

func remove(c *call, id string) error {
	return c.Engine.Remove(c.ctx, id, c.flag("archiveWorkflow"))
}

func terminateAndRemove(c *call, id string) error {
	if err := c.Engine.Terminate(c.ctx, id, c.text("reason"), false); err != nil {
		return err
	}
	return remove(c, id)
}

func thenVoid(act control) func(*call) error {
	return func(c *call) error { return c.sendVoid(act(c, c.workflowID())) }
}

func thenNoContent(act control) func(*call) error {
	return func(c *call) error { return c.sendNoContent(act(c, c.workflowID())) }
}

func rerun(c *call) error {
	var request model.RerunRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendText(c.workflowID(), c.Engine.Rerun(c.ctx, c.workflowID(), &request))
}

func skipTask(c *call) error {
	var request model.SkipTaskRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	err := c.Engine.Skip(c.ctx, c.workflowID(), c.text("taskRefName"), &request)
	if errors.Is(err, fault.ErrInvalid) && c.respace() { // an unknown reference is invalid, not missing
		return skipTask(c)
	}
	return c.sendVoid(err)
}

func updateVariables(c *call) error {
	variables, err := c.object()
	if err != nil {
		return err
	}
	if err := c.Engine.UpdateState(c.ctx, c.workflowID(), &model.StateUpdate{Variables: variables}); err != nil {
		return err
	}
	return c.sendStreamed(c.Engine.WriteWorkflow(c.ctx, c.reply(), c.workflowID(), true))
}

func updateState(c *call) error {
	var update model.StateUpdate
	if err := c.decode(&update); err != nil {
		return err
	}
	if err := c.Engine.UpdateState(c.ctx, c.workflowID(), &update); err != nil {
		return err
	}
	return failedAfter(awaitRun(c, c.workflowID()), "run %s is updated", c.workflowID())
}
