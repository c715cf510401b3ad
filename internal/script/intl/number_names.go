package intl

import (
	"cmp"
	"strings"
)

func (f *NumberFormat) readCurrency(r *reader) {
	code, given := r.text("currency")
	display := r.choice("currencyDisplay", "symbol", "symbol", "narrowSymbol", "code", "name")
	sign := r.choice("currencySign", "standard", "standard", "accounting")
	if code = strings.ToUpper(code); given && (len(code) != 3 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		r.fail(rangeError("the currency %.60q is not a code of three letters", code))
	}
	if f.style != "currency" {
		return
	}
	if !given {
		r.fail(typeError("the style currency needs the option currency"))
	}
	f.currency, f.currencyDisplay, f.words = code, display, display == "name"
	if !f.words {
		f.pattern = cmp.Or(f.table("currencies")[code+"/pattern"], f.numbers["currencyFormats-numberSystem-latn/"+sign])
	}
	r.resolved.Set("currency", code)
	r.resolved.Set("currencyDisplay", display)
	r.resolved.Set("currencySign", sign)
}

func (f *NumberFormat) currencySymbol() string {
	symbols, key := f.table("currencies"), f.currency+"/symbol"
	switch f.currencyDisplay {
	case "symbol":
		return cmp.Or(symbols[key], f.currency)
	case "narrowSymbol":
		return cmp.Or(symbols.First(key+"-alt-narrow", key), f.currency)
	}
	return f.currency
}

func (f *NumberFormat) nameCurrency(number Parts, plural string) Parts {
	const patterns = "currencyFormats-numberSystem-latn/unitPattern-count-"
	key := f.currency + "/displayName"
	name := cmp.Or(f.table("money").First(key+"-count-"+plural, key+"-count-other", key), f.currency)
	return around(fill(cmp.Or(f.numbers.First(patterns+plural, patterns+"other"), "{0} {1}"), "{0}", name), "currency", number)
}

func (f *NumberFormat) readUnit(r *reader) {
	unit, given := r.text("unit")
	f.unitDisplay = r.choice("unitDisplay", "short", "short", "narrow", "long")
	if top, bottom, ratio := strings.Cut(unit, "-per-"); given && (f.unitKey(top) == "" || ratio && f.unitKey(bottom) == "") {
		r.fail(rangeError("the unit %.60q is not supported", unit))
	}
	switch f.style {
	case "percent":
		f.unit, f.unitDisplay = "percent", "short"
	case "unit":
		f.unit = unit
		if !given {
			r.fail(typeError("the style unit needs the option unit"))
		}
		r.resolved.Set("unit", unit)
		r.resolved.Set("unitDisplay", f.unitDisplay)
	default:
		return
	}
	if f.words = f.unit != "percent" || f.unitDisplay == "long" || f.notation == "compact"; !f.words {
		f.pattern = f.numbers["percentFormats-numberSystem-latn/standard"]
	}
}

// unitKey returns the start of a unit's keys, or "" if it has none.
func (f *NumberFormat) unitKey(unit string) string {
	for kind := range strings.FieldsSeq("length mass duration digital temperature volume area angle concentr speed consumption") {
		if key := f.unitDisplay + "/" + kind + "-" + unit + "/"; f.table("units")[key+"unitPattern-count-other"] != "" {
			return key
		}
	}
	return ""
}

func (f *NumberFormat) unitPattern(plural string) string {
	units := f.table("units")
	patternOf := func(unit, plural string) string {
		key := f.unitKey(unit) + "unitPattern-count-"
		return units.First(key+plural, key+"other")
	}
	if pattern := patternOf(f.unit, plural); pattern != "" {
		return pattern
	}
	top, bottom, _ := strings.Cut(f.unit, "-per-")
	name := strings.TrimSpace(fill(patternOf(bottom, "one"), ""))
	per := cmp.Or(units[f.unitKey(bottom)+"perUnitPattern"], fill(units[f.unitDisplay+"/per/compoundUnitPattern"], "{0}", name))
	return fill(per, patternOf(top, plural))
}
