package api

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
	found, err := c.Engine.OpenTasks(c.ctx, c.reply(), c.text("taskType"), c.number("start"), c.number("count"))
	if err == nil && !found && c.respace() {
		return listOpenTasks(c)
	}
	return c.sendStreamed(err)
}

func listParked(c *call) error { return c.sendJSON(c.Engine.Parked(c.ctx)) }

func sweep(c *call) error { return c.sendText("true."+c.workflowID(), decide(c, c.workflowID())) }

// verifyAndRepair never finds anything to repair: a run and its queued tasks change in one transaction.
func verifyAndRepair(c *call) error {
	return c.sendText("false", c.Engine.WriteRunState(c.ctx, c.reply(), c.workflowID(), false, false))
}

func getVersion(c *call) error { return c.sendText(c.Version, nil) }

func getOpenAPI(c *call) error { return c.sendRaw(c.openAPI()) }
