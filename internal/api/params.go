package api

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

type paramKind int

const (
	textKind paramKind = iota
	flagKind
	numberKind
	enumKind
	listKind
)

// param declares a variable of the path or a parameter of the query.
type param struct {
	name      string
	kind      paramKind
	inPath    bool
	required  bool
	stored    bool     // the store keeps it as a name, so it must be fit for one
	initial   value    // when absent or empty
	low, high int64    // of a number
	setting   string   // names the flag that sets high
	choices   []string // of an enum or, in any case, of a list's entries
}

// value is a parsed parameter. A flag is the number 0 or 1.
type value struct {
	given  bool
	text   string
	number int64
	list   []string
}

func text(name string) param { return param{name: name} }

func stored(name string) param { return param{name: name, stored: true} }

func list(name string, choices ...string) param {
	return param{name: name, kind: listKind, choices: choices}
}

func flag(name string, initial bool) param {
	p := param{name: name, kind: flagKind}
	if initial {
		p.initial.number = 1
	}
	return p
}

func number(name string, initial, low, high int64) param {
	return param{name: name, kind: numberKind, initial: value{number: initial}, low: low, high: high}
}

func count(name string, initial int64) param { return number(name, initial, 0, math.MaxInt32) }

func integer(name string, initial int64) param {
	return number(name, initial, math.MinInt32, math.MaxInt32)
}

func enum(name, initial string, choices []string) param {
	return param{name: name, kind: enumKind, initial: value{text: initial}, choices: choices}
}

func required(p param) param {
	p.required = true
	return p
}

func names[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}

// pathParam gives a path's variable the type that its name has in every route.
func pathParam(name string) param {
	p := text(name)
	switch name {
	case "version":
		p = integer(name, 0)
	case "taskType":
		p = stored(name)
	case "status":
		p = enum(name, "", reportableStatuses())
	}
	p.inPath = true
	return required(p)
}

func reportableStatuses() []string {
	return names(slices.DeleteFunc(model.TaskCompleted.Values(), func(s model.TaskStatus) bool { return !s.Reportable() }))
}

// parse adds one occurrence to v. Lists gather them all; for the rest, the first that is not empty counts.
func (p *param) parse(raw string, v *value) error {
	// Python's SDK writes an absent value as None.
	if raw == "" || v.given && p.kind != listKind || raw == "None" && p.kind != textKind {
		return nil
	}
	if !utf8.ValidString(raw) {
		return p.refuse(raw, "UTF-8 text")
	}
	switch p.kind {
	case textKind:
		if p.stored {
			if err := validate.Name(p.name, raw).Err(); err != nil {
				return err
			}
		}
	case flagKind:
		switch strings.ToLower(strings.TrimSpace(raw)) {
		case "true", "on", "yes", "1":
			v.number = 1
		case "false", "off", "no", "0":
			v.number = 0
		default:
			return p.refuse(raw, "true or false")
		}
	case numberKind:
		n, err := strconv.ParseInt(strings.TrimSpace(raw), 10, 64)
		if err != nil || n < p.low || n > p.high {
			return p.refuse(raw, fmt.Sprintf("a whole number from %d to %d%s", p.low, p.high, p.setting))
		}
		v.number = n
	case enumKind:
		if !slices.Contains(p.choices, raw) {
			return p.refuseChoice(raw)
		}
	case listKind:
		return p.parseEntries(raw, v)
	}
	v.given, v.text = true, raw
	return nil
}

func (p *param) parseEntries(raw string, v *value) error {
	for entry := range strings.SplitSeq(raw, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		if p.choices != nil {
			if entry = strings.ToUpper(entry); !slices.Contains(p.choices, entry) {
				return p.refuseChoice(entry)
			}
		}
		if len(v.list) == maxPage {
			return fault.Invalid("%s lists more than %d values", p.name, maxPage)
		}
		v.given, v.list = true, append(v.list, entry)
	}
	return nil
}

func (p *param) refuseChoice(raw string) error {
	return p.refuse(raw, "one of "+strings.Join(p.choices, ", "))
}

func (p *param) refuse(raw, want string) error {
	return fault.Invalid("%s must be %s, but is %.100q", p.name, want, raw)
}
