package intl

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Options holds strings, float64s, bools and nils. An undefined option is absent.
type Options map[string]any

// Computed stands for a value that is not known yet. Only its option's name is checked.
type Computed struct{}

// reader reads the arguments of one constructor, and keeps its first error.
type reader struct {
	*locale
	given    Options
	known    []string
	resolved *jsonv.Object
	err      *Error
}

func newReader(locales []string, given Options) *reader {
	found, err := chooseLocale(locales)
	// What resolvedOptions returns may be passed back.
	r := &reader{locale: found, given: given, err: err, known: []string{"locale", "pluralCategories"}, resolved: jsonv.NewObject("locale", found.tag)}
	r.choice("localeMatcher", "", "lookup", "best fit")
	return r
}

func (r *reader) fail(err *Error) { r.err = cmp.Or(r.err, err) }

// extensionOptions are the options that a locale can set, as en-u-hc-h23 does.
var extensionOptions = map[string]string{
	"hourCycle": "hc", "calendar": "ca", "numberingSystem": "nu", "numeric": "kn", "caseFirst": "kf", "collation": "co",
}

func (r *reader) value(name string) (value any, given bool) {
	r.known = append(r.known, name)
	if value, given = r.given[name]; given {
		return value, value != Computed{}
	}
	text, given := r.extensions[extensionOptions[name]]
	if name == "numeric" {
		return text != "false", given
	}
	return text, given
}

func (r *reader) text(name string) (text string, given bool) {
	value, given := r.value(name)
	if !given {
		return "", false
	} else if value == nil {
		return "null", true
	}
	return fmt.Sprint(value), true
}

func (r *reader) choice(name, fallback string, allowed ...string) string {
	text, given := r.text(name)
	if given && slices.Contains(allowed, text) {
		return text
	} else if given {
		r.fail(rangeError("the option %s cannot be %.60q: give %s", name, text, strings.Join(allowed, ", ")))
	}
	return fallback
}

// pick is choice with the first value as the default, and shows in resolvedOptions.
func (r *reader) pick(name string, allowed ...string) string {
	chosen := r.choice(name, allowed[0], allowed...)
	r.resolved.Set(name, chosen)
	return chosen
}

func (r *reader) flag(name string) (on, given bool) {
	value, given := r.value(name)
	return given && truthy(value), given
}

func truthy(value any) bool { return value != nil && value != false && value != "" && value != 0.0 }

const unset = -1

func (r *reader) number(name string, least, most int) int {
	value, given := r.value(name)
	if !given {
		return unset
	}
	var number float64
	switch value := value.(type) {
	case float64:
		number = value
	case string:
		var err error
		if number, err = strconv.ParseFloat(cmp.Or(strings.TrimSpace(value), "0"), 64); err != nil {
			number = math.NaN()
		}
	case bool:
		if value {
			number = 1
		}
	}
	if math.IsNaN(number) || number < float64(least) || number > float64(most) {
		r.fail(rangeError("the option %s cannot be %.60s: give a number from %d to %d", name, fmt.Sprint(value), least, most))
		return unset
	}
	return int(number)
}

func (r *reader) resolveNumber(name string, value int) { r.resolved.Set(name, jsonv.Int(int64(value))) }

// finish refuses the options that were not read.
func (r *reader) finish(class string) error {
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		if slices.Contains(r.known, name) {
			continue
		}
		hint := ""
		if i := slices.IndexFunc(r.known, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
			hint = ": write " + r.known[i]
		}
		r.fail(rangeError("Intl.%s has no option %.60q%s", class, name, hint))
		r.err.Unknown++
	}
	if r.err == nil {
		return nil
	}
	return r.err
}

// format is what every kind of formatter has.
type format struct {
	*locale
	resolved *jsonv.Object
}

func (r *reader) format() format { return format{r.locale, r.resolved} }

// Resolved returns what resolvedOptions does. It must not be changed.
func (f format) Resolved() *jsonv.Object { return f.resolved }
