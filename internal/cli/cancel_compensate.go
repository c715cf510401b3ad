package cli

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type cancelCommand struct {
	Reason string        `help:"Why; it is kept with the run."`
	Grace  time.Duration `default:"5m" help:"How long the tasks that workers hold may still report."`
	severalRuns
}

func (c *cancelCommand) Run(ctx context.Context, out *terminal.Output) error {
	seconds := int64((c.Grace + time.Second - 1) / time.Second)
	return c.call(ctx, out, "cancelled", http.MethodPost, url.Values{"reason": {c.Reason}, "graceSeconds": {strconv.FormatInt(seconds, 10)}}, "cancel")
}

type compensateCommand struct {
	Skip []string `placeholder:"REF" sep:"none" help:"An undoing that was done by hand, and is only marked SKIPPED. Repeat it for several."`
	severalRuns
}

func (c *compensateCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.call(ctx, out, "compensating", http.MethodPost, url.Values{"skip": c.Skip}, "compensate")
}
