package httpapi

func reviewWorkflowDef(c *call) error {
	written, err := c.object()
	if err != nil {
		return err
	}
	return c.sendJSON(c.Catalog.ReviewWorkflow(c.ctx, written))
}
