package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/route"
)

// parseParams reads every declared parameter, so that a bad one is refused before anything is done.
func (c *call) parseParams() error {
	params := c.Route.Params
	c.Values = c.Values[:0]
	for i := range params {
		c.Values = append(c.Values, params[i].Default)
	}
	if err := c.parsePath(); err != nil {
		return err
	}
	for pair := range strings.SplitSeq(c.request.URL.RawQuery, "&") {
		name, escaped, _ := strings.Cut(pair, "=")
		i := c.Route.Index(name)
		if i < 0 || params[i].InPath {
			continue
		}
		raw, err := url.QueryUnescape(escaped)
		if err != nil {
			return badValue(&params[i], escaped, "percent-encoded")
		}
		if err := parseValue(&params[i], raw, &c.Values[i]); err != nil {
			return err
		}
	}
	for i := range params {
		if params[i].Required && !c.Values[i].Given {
			return fault.Invalid("the parameter %s is required", params[i].Name)
		}
	}
	return nil
}

func (c *call) parsePath() error {
	params := c.Route.Params
	for i := 0; i < len(params) && params[i].InPath; i++ {
		raw := c.segments.values[i]
		if c.segments.escaped {
			var err error
			if raw, err = url.PathUnescape(raw); err != nil {
				return badValue(&params[i], c.segments.values[i], "percent-encoded")
			}
		}
		c.Values[i] = route.Value{}
		if err := parseValue(&params[i], raw, &c.Values[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) HTTP() *http.Request { return c.request }

func (c *call) RereadPlusAsSpace() bool {
	if c.reply.begun() {
		return false
	}
	params, changed := c.Route.Params, false
	for i := 0; i < len(params) && params[i].InPath; i++ {
		if sent := &c.segments.values[i]; params[i].Kind == route.TextParam && strings.Contains(*sent, "+") {
			*sent, changed = strings.ReplaceAll(*sent, "+", " "), true
		}
	}
	if !changed || c.parsePath() != nil {
		return false
	}
	c.reply.buffer, c.reply.raw = c.reply.buffer[:0], nil
	return true
}

// parseValue adds one occurrence to v. Lists gather them all; for the rest, the first that is not empty counts.
func parseValue(p *route.Param, raw string, v *route.Value) error {
	switch {
	case raw == "", v.Given && p.Kind != route.ListParam:
		return nil
	case raw == "None" && p.Kind != route.TextParam: // as Python's SDK writes an absent value
		return nil
	case !utf8.ValidString(raw):
		return badValue(p, raw, "UTF-8 text")
	}
	switch p.Kind {
	case route.TextParam:
		if p.Stored {
			if err := validate.Name(p.Name, raw).Err(); err != nil {
				return err
			}
		}
	case route.FlagParam:
		switch strings.ToLower(strings.TrimSpace(raw)) {
		case "true", "on", "yes", "1":
			v.Number = 1
		case "false", "off", "no", "0":
			v.Number = 0
		default:
			return badValue(p, raw, "true or false")
		}
	case route.NumberParam:
		n, err := strconv.ParseInt(strings.TrimSpace(raw), 10, 64)
		if err != nil || n < p.Low || n > p.High {
			want := fmt.Sprintf("a whole number from %d to %d", p.Low, p.High)
			if p.PageSize {
				want += " (--max-page)"
			}
			return badValue(p, raw, want)
		}
		v.Number = n
	case route.EnumParam:
		if !slices.Contains(p.Choices, raw) {
			return badChoice(p, raw)
		}
	case route.ListParam:
		return parseList(p, raw, v)
	}
	v.Given, v.Text = true, raw
	return nil
}

func parseList(p *route.Param, raw string, v *route.Value) error {
	for one := range strings.SplitSeq(raw, ",") {
		if one = strings.TrimSpace(one); one == "" {
			continue
		}
		if p.Choices != nil {
			if one = strings.ToUpper(one); !slices.Contains(p.Choices, one) {
				return badChoice(p, one)
			}
		}
		if len(v.List) == route.MaxList {
			return fault.Invalid("%s lists more than %d values", p.Name, route.MaxList)
		}
		v.Given, v.List = true, append(v.List, one)
	}
	return nil
}

func badChoice(p *route.Param, raw string) error {
	return badValue(p, raw, "one of "+strings.Join(p.Choices, ", "))
}

func badValue(p *route.Param, raw, want string) error {
	return fault.Invalid("%s must be %s, but is %.100q", p.Name, want, raw)
}
