package api

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/view"
)

func getOutline(c *call) error { return c.sendJSON(c.Outlines.Outline(c.ctx, c.workflowID())) }

func listAttempts(c *call) error {
	filter := view.AttemptFilter{
		Ref: c.text("ref"), Fork: c.number("fork"), Failed: c.flag("failed"), After: c.number("after"), Size: c.number("size"),
	}
	for _, pass := range c.list("passes") {
		number, err := strconv.ParseInt(pass, 10, 32)
		if err != nil || number < 1 {
			return fault.Invalid("passes: %.20q is not the number of a pass, which counts from 1", pass)
		}
		filter.Passes = append(filter.Passes, int(number))
	}
	return c.sendJSON(c.Outlines.Attempts(c.ctx, c.workflowID(), filter))
}
