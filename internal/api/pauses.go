package api

func setQueuePaused(paused bool) func(*call) error {
	return func(c *call) error { return c.sendVoid(c.Engine.SetQueuePaused(c.ctx, c.text("taskType"), paused)) }
}

func listPausedQueues(c *call) error { return c.sendJSON(c.Engine.PausedQueues(c.ctx)) }
