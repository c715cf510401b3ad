package api

import (
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// parseParams reads every declared parameter, so that a bad one is refused before anything is done.
func (c *call) parseParams() error {
	params := c.route.params
	for i := range params {
		c.values = append(c.values, params[i].initial)
	}
	if err := c.parsePath(); err != nil {
		return err
	}
	for pair := range strings.SplitSeq(c.request.URL.RawQuery, "&") {
		name, escaped, _ := strings.Cut(pair, "=")
		i := c.route.index(name)
		if i < 0 || params[i].inPath {
			continue
		}
		raw, err := url.QueryUnescape(escaped)
		if err != nil {
			return params[i].refuse(escaped, "percent-encoded")
		}
		if err := params[i].parse(raw, &c.values[i]); err != nil {
			return err
		}
	}
	for i := range params {
		if params[i].required && !c.values[i].given {
			return fault.Invalid("the parameter %s is required", params[i].name)
		}
	}
	return nil
}

func (c *call) parsePath() error {
	params := c.route.params
	for i := 0; i < len(params) && params[i].inPath; i++ {
		raw := c.segments.values[i]
		if c.segments.escaped {
			var err error
			if raw, err = url.PathUnescape(raw); err != nil {
				return params[i].refuse(c.segments.values[i], "percent-encoded")
			}
		}
		c.values[i] = value{}
		if err := params[i].parse(raw, &c.values[i]); err != nil {
			return err
		}
	}
	return nil
}

// respace reads each bare + in the path's variables as a space, which is what Java's SDK means by it.
// Call it when the literal names found nothing. It reports whether anything changed, which it does at most once.
func (c *call) respace() bool {
	changed := false
	for i := 0; i < len(c.route.params) && c.route.params[i].inPath; i++ {
		if sent := &c.segments.values[i]; c.route.params[i].kind == textKind && strings.Contains(*sent, "+") {
			*sent, changed = strings.ReplaceAll(*sent, "+", " "), true
		}
	}
	return changed && c.parsePath() == nil
}

func (r *route) index(name string) int {
	for i := range r.params {
		if r.params[i].name == name {
			return i
		}
	}
	return -1
}

// param panics unless the route declares the name, so no handler can read an undocumented parameter.
func (c *call) param(name string) *value { return &c.values[c.route.index(name)] }

func (c *call) text(name string) string   { return c.param(name).text }
func (c *call) flag(name string) bool     { return c.param(name).number != 0 }
func (c *call) number(name string) int    { return int(c.param(name).number) }
func (c *call) list(name string) []string { return c.param(name).list }

func (c *call) optionalNumber(name string) *int {
	if !c.param(name).given {
		return nil
	}
	return new(c.number(name))
}

func (c *call) workflowID() string { return c.text("workflowId") }

func (c *call) status() model.TaskStatus { return model.TaskStatus(c.text("status")) }

func (c *call) statuses() (statuses []model.TaskStatus) {
	for _, status := range c.list("status") {
		statuses = append(statuses, model.TaskStatus(status))
	}
	return statuses
}
