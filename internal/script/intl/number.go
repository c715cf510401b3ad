package intl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/lang/cldr"
)

// NumberFormat is Intl.NumberFormat.
type NumberFormat struct {
	format
	numbers   cldr.Table
	precision precision

	style, notation, compactDisplay, signDisplay string
	currency, currencyDisplay, unit, unitDisplay string
	// pattern is such as "¤#,##0.00;(¤#,##0.00)". If words is set, a name goes around what it gives.
	pattern string
	words   bool
	// minGrouping is how many digits the first group needs, or 0 for no grouping.
	minGrouping int
}

// NewNumberFormat is the constructor.
func NewNumberFormat(locales []string, options Options) (*NumberFormat, error) {
	r := newReader(locales, options)
	r.pick("numberingSystem", "latn")
	f := &NumberFormat{format: r.format(), numbers: r.table("numbers"), style: r.pick("style", "decimal", "percent", "currency", "unit")}
	f.notation = r.pick("notation", "standard", "compact", "scientific", "engineering")
	f.pattern = f.numbers["decimalFormats-numberSystem-latn/standard"]
	f.readCurrency(r)
	f.readUnit(r)
	minFraction, maxFraction := 0, 3
	switch f.style {
	case "currency":
		minFraction, _ = strconv.Atoi(rules().First("fractions/"+f.currency+"/_digits", "fractions/DEFAULT/_digits"))
		maxFraction = minFraction
	case "percent":
		maxFraction = 0
	}
	f.precision = r.precision(minFraction, maxFraction, f.notation == "compact")
	f.compactDisplay = r.choice("compactDisplay", "short", "short", "long")
	if f.notation == "compact" {
		r.resolved.Set("compactDisplay", f.compactDisplay)
	}
	f.readGrouping(r)
	f.signDisplay = r.pick("signDisplay", "auto", "always", "exceptZero", "negative", "never")
	return f, r.finish("NumberFormat")
}

func (f *NumberFormat) readGrouping(r *reader) {
	grouping := "auto"
	if f.notation == "compact" {
		grouping = "min2"
	}
	switch value, given := r.value("useGrouping"); {
	case value == true:
		grouping = "always"
	case given && !truthy(value):
		r.resolved.Set("useGrouping", false)
		return
	default:
		grouping = r.choice("useGrouping", grouping, "auto", "always", "min2")
	}
	usual, _ := strconv.Atoi(f.numbers["minimumGroupingDigits"])
	f.minGrouping = map[string]int{"auto": usual, "always": 1, "min2": 2}[grouping]
	r.resolved.Set("useGrouping", grouping)
}

// Format is formatToParts.
func (f *NumberFormat) Format(number Decimal) Parts {
	parts, _ := f.formatWithPlural(number)
	return parts
}

func (f *NumberFormat) formatWithPlural(number Decimal) (parts Parts, plural string) {
	if f.style == "percent" {
		number = number.scaled(2)
	}
	power := f.powerFor(number)
	shown := f.precision.round(number.scaled(-power))
	if carried := f.powerFor(shown.scaled(power)); carried != power && !shown.isZero() { // as 999,999 to 1M
		power, shown = carried, f.precision.round(number.scaled(-carried))
	}
	parts, pattern := f.digits(shown), f.pattern
	switch {
	case shown.special != "":
	case f.notation == "compact" && power != 0:
		pattern = f.compactPattern(shown.magnitude()+power, shown)
	case f.notation == "scientific", f.notation == "engineering":
		parts = parts.add(Part{"exponentSeparator", f.symbol("exponential")})
		if power < 0 {
			parts = parts.add(Part{"exponentMinusSign", f.symbol("minusSign")})
		}
		parts = parts.add(Part{"exponentInteger", strconv.Itoa(max(power, -power))})
	}
	parts, plural = f.affix(pattern, f.signOf(shown.Decimal), parts), f.plural("cardinal", shown, power)
	switch {
	case !f.words:
	case f.style == "currency":
		parts = f.nameCurrency(parts, plural)
	default:
		parts = around(f.unitPattern(plural), "unit", parts)
	}
	return parts, plural
}

// powerFor returns the power of ten in units of which a number is shown.
func (f *NumberFormat) powerFor(number Decimal) int {
	magnitude := number.magnitude()
	switch f.notation {
	case "scientific":
		return magnitude
	case "engineering":
		return magnitude - (magnitude%3+3)%3
	case "compact":
		if key, largest := f.compactKey(magnitude); key != "" {
			pattern, _, _ := strings.Cut(f.numbers[key+"other"], ";")
			return largest - strings.Count(pattern, "0") + 1
		}
	}
	return 0
}

// compactKey returns the start of the keys of a magnitude's patterns, or "" if it is written in full, and the magnitude that they are for.
func (f *NumberFormat) compactKey(magnitude int) (key string, largest int) {
	const mostDigits = 20
	family := "decimalFormats-numberSystem-latn/" + f.compactDisplay + "/decimalFormat/1"
	if f.style == "currency" && !f.words {
		family = "currencyFormats-numberSystem-latn/short/standard/1"
	}
	for largest = min(magnitude, mostDigits); largest > 0; largest-- {
		key = family + strings.Repeat("0", largest) + "-count-"
		if pattern := f.numbers[key+"other"]; pattern == "0" {
			break
		} else if pattern != "" {
			return key, largest
		}
	}
	return "", 0
}

func (f *NumberFormat) compactPattern(magnitude int, shown rounded) string {
	key, _ := f.compactKey(magnitude)
	if shown.fraction == "" && !shown.negative && f.numbers[key+shown.whole] != "" {
		return f.numbers[key+shown.whole]
	}
	return cmp.Or(f.numbers.First(key+f.plural("cardinal", shown, 0), key+"other"), f.pattern)
}

func (f *NumberFormat) symbol(name string) string {
	key := "symbols-numberSystem-latn/"
	if f.style == "currency" && (name == "group" || name == "decimal") {
		return cmp.Or(f.table("currencies")[f.currency+"/"+name], f.numbers.First(key+"currency"+strings.ToUpper(name[:1])+name[1:], key+name))
	}
	return f.numbers[key+name]
}

func (f *NumberFormat) digits(shown rounded) (parts Parts) {
	if shown.special != "" {
		return Parts{{shown.special, f.symbol(shown.special)}}
	}
	whole, size := padLeft(shown.whole, f.precision.minInteger), 3
	if f.minGrouping > 0 && len(whole) >= size+f.minGrouping {
		for len(whole) > size {
			cut := len(whole) - size
			parts, whole = append(parts, Part{"integer", whole[cut:]}, Part{"group", f.symbol("group")}), whole[:cut]
			if strings.Contains(f.pattern, ",##,") {
				size = 2
			}
		}
	}
	parts = append(parts, Part{"integer", whole})
	slices.Reverse(parts)
	if shown.fraction != "" {
		parts = append(parts, Part{"decimal", f.symbol("decimal")}, Part{"fraction", shown.fraction})
	}
	return parts
}

// signOf returns the name of a symbol, or "".
func (f *NumberFormat) signOf(number Decimal) string {
	signless := number.isZero() || number.special == "nan"
	switch display := f.signDisplay; {
	case display == "never", signless && (display == "exceptZero" || display == "negative"):
		return ""
	case number.negative:
		return "minusSign"
	case display == "always", display == "exceptZero":
		return "plusSign"
	}
	return ""
}

// affix puts what a pattern has on either side of its digits around a number.
func (f *NumberFormat) affix(pattern, sign string, number Parts) Parts {
	positive, negative, _ := strings.Cut(pattern, ";")
	switch {
	case sign == "":
		pattern = positive
	case negative == "", sign == "plusSign" && !strings.Contains(negative, "-"):
		pattern = "-" + positive
	default:
		pattern = negative
	}
	start, end := strings.IndexAny(pattern, "#0"), strings.LastIndexAny(pattern, "#0")+1
	if start < 0 {
		return f.symbols(pattern, sign)
	}
	before, after := f.symbols(pattern[:start], sign), f.symbols(pattern[end:], sign)
	if len(before) > 0 && before[len(before)-1].Type == "currency" && number[0].Type == "integer" {
		if last, _ := utf8.DecodeLastRuneInString(f.currencySymbol()); !unicode.In(last, unicode.S, unicode.Z) {
			before = before.add(Part{literal, "\u00a0"})
		}
	}
	return before.add(number...).add(after...)
}

func (f *NumberFormat) symbols(text, sign string) (parts Parts) {
	for text != "" {
		end := strings.IndexAny(text+"-", "-%¤")
		parts, text = parts.add(trimmed("compact", strings.ReplaceAll(text[:end], "'", ""))...), text[end:]
		mark, size := utf8.DecodeRuneInString(text)
		switch text = text[size:]; {
		case mark == '-':
			parts = parts.add(Part{sign, f.symbol(sign)})
		case mark == '¤':
			parts = parts.add(Part{"currency", f.currencySymbol()})
		case mark == '%' && f.style == "unit":
			parts = parts.add(Part{"unit", f.symbol("percentSign")})
		case mark == '%':
			parts = parts.add(Part{"percentSign", f.symbol("percentSign")})
		}
	}
	for i, part := range parts {
		if part.Value == "(" || part.Value == ")" {
			parts[i].Type = literal
		}
	}
	return Parts{}.add(parts...)
}
