package intl

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// ListFormat is Intl.ListFormat.
type ListFormat struct {
	format
	key string
}

// widthSuffixes end the keys of a style.
var widthSuffixes = map[string]string{"long": "/", "short": "-short/", "narrow": "-narrow/"}

// NewListFormat is the constructor.
func NewListFormat(locales []string, options Options) (*ListFormat, error) {
	r := newReader(locales, options)
	kind := map[string]string{"conjunction": "standard", "disjunction": "or", "unit": "unit"}[r.pick("type", "conjunction", "disjunction", "unit")]
	return &ListFormat{r.format(), "listPattern-type-" + kind + widthSuffixes[r.pick("style", "long", "short", "narrow")]}, r.finish("ListFormat")
}

// Format is formatToParts.
func (f *ListFormat) Format(items []string) (parts Parts) {
	tail := ""
	for i, item := range items {
		if i > 0 {
			place := "middle"
			switch {
			case len(items) == 2:
				place = "2"
			case i == 1:
				place = "start"
			case i == len(items)-1:
				place = "end"
			}
			var joint string
			joint, tail, _ = strings.Cut(strings.TrimPrefix(f.table("lists")[f.key+place], "{0}"), "{1}")
			parts = parts.add(Part{literal, f.jointBefore(joint, strings.ToLower(item))})
		}
		parts = append(parts, Part{"element", item})
	}
	return parts.add(Part{literal, tail})
}

// jointBefore follows Spanish, which changes "y" and "o" before their own sounds.
func (f *ListFormat) jointBefore(joint, item string) string {
	starts := func(prefixes string) bool {
		return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(item+"_", prefix) })
	}
	switch {
	case f.language != "es":
	case joint == " y " && starts("i hi") && !starts("hia hie"):
		return " e "
	case joint == " o " && starts("o ho 8 11_"):
		return " u "
	}
	return joint
}

// RelativeTimeFormat is Intl.RelativeTimeFormat.
type RelativeTimeFormat struct {
	format
	suffix  string
	inWords bool
	numbers *NumberFormat
}

// NewRelativeTimeFormat is the constructor.
func NewRelativeTimeFormat(locales []string, options Options) (*RelativeTimeFormat, error) {
	r := newReader(locales, options)
	f := &RelativeTimeFormat{format: r.format(), suffix: widthSuffixes[r.pick("style", "long", "short", "narrow")]}
	f.inWords = r.pick("numeric", "always", "auto") == "auto"
	r.pick("numberingSystem", "latn")
	f.numbers, _ = NewNumberFormat([]string{r.name}, nil) // it has no option to refuse
	return f, r.finish("RelativeTimeFormat")
}

// Format is formatToParts.
func (f *RelativeTimeFormat) Format(count float64, unit string) (Parts, error) {
	phrases, key := f.table("relative"), strings.TrimSuffix(unit, "s")+f.suffix
	patterns := key + "relativeTime-type-future/relativeTimePattern-count-"
	switch {
	case phrases[patterns+"other"] == "":
		return nil, rangeError("the unit %.60q is not one of year, quarter, month, week, day, hour, minute and second", unit)
	case math.IsNaN(count) || math.IsInf(count, 0):
		return nil, rangeError("a relative time must be finite")
	case math.Signbit(count):
		patterns = strings.Replace(patterns, "future", "past", 1)
	}
	if word := phrases[key+"relative-type-"+strconv.Itoa(int(count))]; f.inWords && word != "" && count == math.Trunc(count) {
		return Parts{{literal, word}}, nil
	}
	number, plural := f.numbers.formatWithPlural(FromFloat(math.Abs(count)))
	return around(phrases.First(patterns+plural, patterns+"other"), literal, number), nil
}
