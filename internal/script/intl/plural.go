package intl

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// PluralRules is Intl.PluralRules.
type PluralRules struct {
	format
	precision precision
	kind      string
}

var pluralCategories = []string{"zero", "one", "two", "few", "many"}

// NewPluralRules is the constructor.
func NewPluralRules(locales []string, options Options) (*PluralRules, error) {
	r := newReader(locales, options)
	p := &PluralRules{format: r.format(), kind: r.pick("type", "cardinal", "ordinal"), precision: r.precision(0, 3, false)}
	var categories []any
	for _, category := range pluralCategories {
		if p.pluralRule(p.kind, category) != "" {
			categories = append(categories, category)
		}
	}
	r.resolved.Set("pluralCategories", append(categories, "other"))
	return p, r.finish("PluralRules")
}

// Select returns a number's category.
func (p *PluralRules) Select(number Decimal) string {
	return p.plural(p.kind, p.precision.round(number), 0)
}

func (l *locale) pluralRule(kind, category string) string {
	path := "plurals-type-" + kind + "/*/pluralRule-count-" + category
	return rules().First(strings.Replace(path, "*", l.name, 1), strings.Replace(path, "*", l.language, 1))
}

// plural gives the category of a number that is shown in units of 10^power. x/text's rules are too old to know of that.
func (l *locale) plural(kind string, shown rounded, power int) string {
	if shown.special != "" {
		return "other"
	}
	whole, fraction := shown.whole, shown.fraction
	if power != 0 {
		whole, fraction = shown.scaled(power).split(len(fraction) - power)
	}
	operands := map[string]float64{
		"i": lastDigits(whole), "n": lastDigits(whole), "v": float64(len(fraction)), "e": float64(power),
		"f": lastDigits(fraction), "t": lastDigits(strings.TrimRight(fraction, "0")),
	}
	if operands["t"] != 0 {
		operands["n"] += 0.5 // rules ask only for whole values
	}
	for _, category := range pluralCategories {
		if rule := l.pluralRule(kind, category); rule != "" && holds(rule, operands) {
			return category
		}
	}
	return "other"
}

// lastDigits keeps as many as a rule's remainders need, and keeps a long number large.
func lastDigits(digits string) float64 {
	const kept = 12
	if digits = strings.TrimLeft(digits, "0"); len(digits) > kept {
		digits = "1" + digits[len(digits)-kept:]
	}
	number, _ := strconv.ParseFloat(digits, 64) // no digits are 0
	return number
}

// holds evaluates a rule such as "v = 0 and i % 10 = 2..4 or i = 0,1".
func holds(rule string, operands map[string]float64) bool {
	fails := func(relation string) bool { return !relates(strings.Fields(relation), operands) }
	return slices.ContainsFunc(strings.Split(rule, " or "), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, " and "), fails)
	})
}

func relates(words []string, operands map[string]float64) bool {
	value := operands[words[0]]
	if words[1] == "%" {
		value, words = math.Mod(value, lastDigits(words[2])), words[2:]
	}
	within := false
	for span := range strings.SplitSeq(words[2], ",") {
		ends := strings.Split(span, "..")
		within = within || value == math.Trunc(value) && value >= lastDigits(ends[0]) && value <= lastDigits(ends[len(ends)-1])
	}
	return within == (words[1] == "=")
}
