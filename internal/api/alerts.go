package api

import "github.com/attacca-engine/attacca/model"

func alertRoutes() []*route {
	return []*route{
		{"POST /api/metadata/alerts", admin, "Create or replace an alert rule", saveAlertRule, nil, model.AlertRule{}, void{}},
		{"GET /api/metadata/alerts", viewer, "List the alert rules", listAlertRules, nil, nil, []model.AlertRule{}},
		{"GET /api/metadata/alerts/{name}", viewer, "Get an alert rule", getAlertRule, nil, nil, model.AlertRule{}},
		{"DELETE /api/metadata/alerts/{name}", admin, "Delete an alert rule", deleteAlertRule, nil, nil, void{}},
		{"GET /api/alerts", viewer, "Page through recent alerts and their delivery, newest first", listAlerts,
			query(text("rule"), count("start", 0), number("size", 100, 0, maxPage)), nil, model.SearchResult[model.AlertDelivery]{}},
	}
}

func saveAlertRule(c *call) error {
	var rule model.AlertRule
	if err := c.decode(&rule); err != nil {
		return err
	}
	return c.sendVoid(c.Alerts.SaveRule(c.ctx, &rule))
}

func listAlertRules(c *call) error { return c.sendJSON(c.Alerts.Rules(c.ctx)) }

func getAlertRule(c *call) error { return c.sendJSON(c.Alerts.Rule(c.ctx, c.text("name"))) }

func deleteAlertRule(c *call) error { return c.sendVoid(c.Alerts.DeleteRule(c.ctx, c.text("name"))) }

func listAlerts(c *call) error {
	return c.sendJSON(c.Alerts.Alerts(c.ctx, c.text("rule"), c.number("start"), c.number("size")))
}
