package httpapi

import (
	"maps"
	"net/http"
	"runtime/debug"
)

func getConfig(c *call) error {
	config := map[string]string{"version": c.Version, "buildDate": buildDate()}
	maps.Copy(config, c.Settings)
	return c.sendJSON(config, nil)
}

// buildDate is the time of the commit that was built, if the binary records it.
func buildDate() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.time" {
				return setting.Value
			}
		}
	}
	return ""
}

func listOpenTasks(c *call) error {
	tasks, err := c.Engine.OpenTasks(c.ctx, c.text("taskType"), c.number("start"), c.number("count"))
	if err == nil && len(tasks) == 0 && c.respace() {
		return listOpenTasks(c)
	}
	return c.sendList(tasks, err)
}

func listParked(c *call) error { return c.sendJSON(c.Engine.Parked(c.ctx)) }

func sweep(c *call) error { return c.sendText("true."+c.workflowID(), decide(c, c.workflowID())) }

// verifyAndRepair never finds anything to repair: a run and its queued tasks change in one transaction.
func verifyAndRepair(c *call) error {
	_, err := c.Engine.RunState(c.ctx, c.workflowID())
	return c.sendText("false", err)
}

func getVersion(c *call) error { return c.sendText(c.Version, nil) }

func getOpenAPI(c *call) error { return c.sendRaw(c.openAPI()) }

type health struct {
	HealthResults           []healthResult `json:"healthResults"`
	SuppressedHealthResults []healthResult `json:"suppressedHealthResults"`
	Healthy                 bool           `json:"healthy"`
}

type healthResult struct {
	Healthy      bool   `json:"healthy"`
	ErrorMessage string `json:"errorMessage"`
}

type actuatorHealth struct {
	Status string `json:"status"`
}

func (c *call) checkHealth() error {
	if c.Healthy == nil {
		return nil
	}
	err := c.Healthy(c.ctx)
	if err != nil {
		c.writer.Header().Set("Retry-After", "1")
	}
	return err
}

func getHealth(c *call) error {
	if err := c.checkHealth(); err != nil {
		return c.sendStatus(http.StatusServiceUnavailable, health{HealthResults: []healthResult{{ErrorMessage: err.Error()}}})
	}
	return c.sendJSON(health{Healthy: true}, nil)
}

func getActuatorHealth(c *call) error {
	if c.checkHealth() != nil {
		return c.sendStatus(http.StatusServiceUnavailable, actuatorHealth{Status: "DOWN"})
	}
	return c.sendJSON(actuatorHealth{Status: "UP"}, nil)
}
