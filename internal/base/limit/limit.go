// Package limit holds the limits that are settings. An error that meets one names its flag.
package limit

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Limits are those of docs/operations/limits.md. A zero field stands for its default.
type Limits struct {
	Body, HTTPResponse, LogLine, RequestMemory                                  int64
	JSONDepth, DefinitionDepth, WorkflowDepth, ForkWidth, Inbox, Page, Requests int
	ClientTimeout                                                               time.Duration
}

// Defaults are above what users bring.
var Defaults = Limits{
	Body: 32 << 20, HTTPResponse: 16 << 20, LogLine: 256 << 10, RequestMemory: 256 << 20,
	JSONDepth: 1000, DefinitionDepth: 200, WorkflowDepth: 100, ForkWidth: 1_000_000, Inbox: 1000, Page: 5000, Requests: 10_000,
	ClientTimeout: 5 * time.Minute,
}

// maxPayload is the most that one input or output can hold.
const maxPayload = 64 << 20

// OrDefaults fills in the zero fields.
func (l Limits) OrDefaults() Limits {
	d := Defaults
	return Limits{
		Body: cmp.Or(l.Body, d.Body), HTTPResponse: cmp.Or(l.HTTPResponse, d.HTTPResponse), LogLine: cmp.Or(l.LogLine, d.LogLine),
		RequestMemory: cmp.Or(l.RequestMemory, d.RequestMemory), JSONDepth: cmp.Or(l.JSONDepth, d.JSONDepth),
		DefinitionDepth: cmp.Or(l.DefinitionDepth, d.DefinitionDepth), WorkflowDepth: cmp.Or(l.WorkflowDepth, d.WorkflowDepth),
		ForkWidth: cmp.Or(l.ForkWidth, d.ForkWidth), Inbox: cmp.Or(l.Inbox, d.Inbox), Page: cmp.Or(l.Page, d.Page),
		Requests: cmp.Or(l.Requests, d.Requests), ClientTimeout: cmp.Or(l.ClientTimeout, d.ClientTimeout),
	}
}

// Check refuses values that the engine or the store could not honour.
func (l Limits) Check() error {
	l = l.OrDefaults()
	size := func(flag string, value, most int64) error {
		if value < 1<<10 || value > most {
			return fmt.Errorf("%s must be from 1 KB to %s", flag, Size(most))
		}
		return nil
	}
	count := func(flag string, value, least, most int) error {
		if value < least || value > most {
			return fmt.Errorf("%s must be from %d to %d", flag, least, most)
		}
		return nil
	}
	return errors.Join(
		size("--max-body", l.Body, maxPayload), size("--max-http-response", l.HTTPResponse, maxPayload),
		size("--max-log-line", l.LogLine, maxPayload), size("--max-request-memory", l.RequestMemory, 1<<40),
		count("--max-json-depth", l.JSONDepth, 16, Defaults.JSONDepth), count("--max-definition-depth", l.DefinitionDepth, 1, 500),
		count("--max-workflow-depth", l.WorkflowDepth, 1, 10_000), count("--max-fork-width", l.ForkWidth, 1, 10_000_000),
		count("--max-inbox", l.Inbox, 1, 1_000_000), count("--max-page", l.Page, 1, 100_000), count("--max-requests", l.Requests, 1, 10_000_000),
	)
}

// Size words a number of bytes as a flag would take it.
func Size(bytes int64) string {
	for _, unit := range []struct {
		name  string
		shift int
	}{{"GB", 30}, {"MB", 20}, {"KB", 10}} {
		if bytes > 0 && bytes%(1<<unit.shift) == 0 {
			return fmt.Sprintf("%d %s", bytes>>unit.shift, unit.name)
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}
