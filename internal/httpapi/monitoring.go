package httpapi

import "github.com/attacca-engine/attacca/internal/service"

// lastMillis is the end of the year 9999.
const lastMillis = 253_402_300_799_999

var statsParams = query(number("from", 0, 0, lastMillis), number("to", 0, 0, lastMillis), count("stepSeconds", 0), text("workflowName"))

func getStats(c *call) error {
	time := func(name string) *int64 {
		if !c.param(name).given {
			return nil
		}
		return new(c.param(name).number)
	}
	return c.sendJSON(c.Stats.Stats(c.ctx, service.StatsQuery{
		From: time("from"), To: time("to"), StepSeconds: c.number("stepSeconds"), Workflow: c.text("workflowName"),
	}))
}

// getLiveness ignores the store: restarting a node does not bring a database back.
func getLiveness(c *call) error { return c.sendJSON(actuatorHealth{Status: "UP"}, nil) }
