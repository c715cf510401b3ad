package api

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// edit runs a write to the catalog when its turn comes.
func (c *call) edit(write func() error) error {
	select {
	case c.editors <- struct{}{}:
		defer func() { <-c.editors }()
		return write()
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func createWorkflowDef(c *call) error {
	var def model.WorkflowDef
	if err := c.decode(&def); err != nil {
		return err
	}
	return c.sendVoid(c.edit(func() error { return c.Catalog.SaveWorkflow(c.ctx, &def, c.flag("overwrite")) }))
}

func saveWorkflowDefs(c *call) error {
	var defs []*model.WorkflowDef
	if err := c.decode(&defs); err != nil {
		return err
	}
	var reply model.BulkResponse
	for _, def := range defs {
		reply.BulkSuccessfulResults = append(reply.BulkSuccessfulResults, def.Name)
	}
	return c.sendJSON(reply, c.edit(func() error { return c.Catalog.SaveWorkflows(c.ctx, defs) }))
}

func validateWorkflowDef(c *call) error {
	var def model.WorkflowDef
	if err := c.decode(&def); err != nil {
		return err
	}
	return c.sendVoid(c.Catalog.ValidateWorkflow(c.ctx, &def))
}

func listWorkflowDefs(c *call) error {
	return c.sendList(c.Catalog.Workflows(c.ctx, c.text("classifier")))
}

func listLatestWorkflowDefs(c *call) error { return c.sendList(c.Catalog.LatestWorkflows(c.ctx)) }

func listWorkflowNames(c *call) error { return c.sendJSON(c.Catalog.WorkflowNames(c.ctx)) }

func listAllVersions(c *call) error { return c.sendJSON(c.Catalog.AllVersions(c.ctx)) }

func listVersions(c *call) error {
	versions, err := c.Catalog.Versions(c.ctx, c.text("name"))
	if err == nil && len(versions) == 0 && c.respace() {
		return listVersions(c)
	}
	return c.sendJSON(versions, err)
}

func getWorkflowDef(c *call) error {
	view, err := c.Catalog.Fresh(c.ctx)
	if err != nil {
		return err
	}
	return c.sendJSON(view.Workflow(c.ctx, c.text("name"), c.optionalNumber("version")))
}

func deleteWorkflowDef(c *call) error {
	return c.sendVoid(c.edit(func() error { return c.Catalog.DeleteWorkflow(c.ctx, c.text("name"), c.number("version")) }))
}

func saveTaskDefs(c *call) error {
	var defs []*model.TaskDef
	if err := c.decode(&defs); err != nil {
		return err
	}
	return c.sendVoid(c.edit(func() error { return c.Catalog.SaveTaskDefs(c.ctx, defs) }))
}

func replaceTaskDef(c *call) error {
	var def model.TaskDef
	if err := c.decode(&def); err != nil {
		return err
	}
	return c.sendVoid(c.edit(func() error { return c.Catalog.ReplaceTaskDef(c.ctx, &def) }))
}

func listTaskDefs(c *call) error { return c.sendList(c.Catalog.TaskDefs(c.ctx)) }

func getTaskDef(c *call) error {
	view, err := c.Catalog.Fresh(c.ctx)
	if err != nil {
		return err
	}
	def, err := view.TaskDef(c.ctx, c.text("name"))
	if err == nil && def == nil {
		return fault.NotFound("No such task definition found by name: %.200s", c.text("name"))
	}
	return c.sendJSON(def, err)
}

func deleteTaskDef(c *call) error {
	return c.sendVoid(c.edit(func() error { return c.Catalog.DeleteTaskDef(c.ctx, c.text("name")) }))
}
