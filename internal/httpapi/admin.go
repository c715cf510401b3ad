package httpapi

import (
	"maps"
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
