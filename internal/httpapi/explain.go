package httpapi

func explainRun(c *call) error { return c.sendJSON(c.Explainer.Explain(c.ctx, c.workflowID())) }
