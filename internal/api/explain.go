package api

func explainRun(c *call) error { return c.sendJSON(c.Explainer.Explain(c.ctx, c.workflowID())) }
