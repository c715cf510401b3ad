package api

import "github.com/attacca-engine/attacca/model"

func attentionRoutes() []*route {
	return []*route{
		{"GET /api/attention", viewer, "List what needs attention: failures, and work that is stuck or late", listConcerns, nil, nil, model.Attention{}},
		{"POST /api/attention/dismiss", operator, "Take a concern off that list, until there is new trouble", dismissConcern, nil, model.Dismissal{}, void{}},
	}
}

func listConcerns(c *call) error { return c.sendJSON(c.Attention.List(c.ctx)) }

func dismissConcern(c *call) error {
	var dismissal model.Dismissal
	if err := c.decode(&dismissal); err != nil {
		return err
	}
	return c.sendVoid(c.Attention.Dismiss(c.ctx, dismissal))
}
