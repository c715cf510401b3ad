package api

func listCallbacks(c *call) error { return c.sendJSON(c.Callbacks.Callbacks(c.ctx, c.workflowID())) }

func resendCallback(c *call) error {
	return c.sendVoid(c.Callbacks.Resend(c.ctx, c.workflowID(), c.text("callbackId")))
}

func getWebhookSecret(c *call) error { return c.sendText(c.Callbacks.WebhookSecret(c.ctx)) }
