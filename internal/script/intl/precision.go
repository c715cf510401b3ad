package intl

import "slices"

// precision says which digits of a number are shown.
type precision struct {
	minInteger, minFraction, maxFraction, minSignificant, maxSignificant, increment int
	// priority is "auto" unless both kinds of digits are limited.
	priority, mode string
	stripZeros     bool
}

func (r *reader) precision(minDefault, maxDefault int, compact bool) precision {
	p := precision{
		minInteger:  max(r.number("minimumIntegerDigits", 1, 21), 1),
		minFraction: r.number("minimumFractionDigits", 0, 100), maxFraction: r.number("maximumFractionDigits", 0, 100),
		minSignificant: r.number("minimumSignificantDigits", 1, 21), maxSignificant: r.number("maximumSignificantDigits", 1, 21),
		increment: max(r.number("roundingIncrement", 1, 5000), 1),
		priority:  r.pick("roundingPriority", "auto", "morePrecision", "lessPrecision"),
		mode:      r.pick("roundingMode", "halfExpand", "ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfTrunc", "halfEven"),
	}
	p.stripZeros = r.pick("trailingZeroDisplay", "auto", "stripIfInteger") != "auto"
	hasFraction, hasSignificant := max(p.minFraction, p.maxFraction) != unset, max(p.minSignificant, p.maxSignificant) != unset
	if p.increment != 1 {
		maxDefault = minDefault
	}
	if compact && p.priority == "auto" && !hasFraction && !hasSignificant {
		p.minFraction, p.maxFraction, p.maxSignificant, p.priority = 0, 0, 2, "morePrecision"
	}
	if hasSignificant || p.priority != "auto" {
		p.limitSignificant(r)
	}
	if !hasSignificant || p.priority != "auto" {
		p.limitFraction(r, minDefault, maxDefault)
	}
	p.checkIncrement(r)
	r.resolveNumber("minimumIntegerDigits", p.minInteger)
	r.resolveNumber("roundingIncrement", p.increment)
	return p
}

func (p *precision) limitSignificant(r *reader) {
	p.minSignificant = max(p.minSignificant, 1)
	if p.maxSignificant == unset {
		p.maxSignificant = 21
	}
	if p.minSignificant > p.maxSignificant {
		r.fail(rangeError("minimumSignificantDigits is more than maximumSignificantDigits"))
	}
	r.resolveNumber("minimumSignificantDigits", p.minSignificant)
	r.resolveNumber("maximumSignificantDigits", p.maxSignificant)
}

func (p *precision) limitFraction(r *reader, minDefault, maxDefault int) {
	if p.maxFraction == unset {
		p.maxFraction = max(maxDefault, p.minFraction)
	}
	if p.minFraction == unset {
		p.minFraction = min(minDefault, p.maxFraction)
	}
	if p.minFraction > p.maxFraction {
		r.fail(rangeError("minimumFractionDigits is more than maximumFractionDigits"))
	}
	r.resolveNumber("minimumFractionDigits", p.minFraction)
	r.resolveNumber("maximumFractionDigits", p.maxFraction)
}

func (p *precision) checkIncrement(r *reader) {
	switch {
	case p.increment == 1:
	case !slices.Contains([]int{2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000}, p.increment):
		r.fail(rangeError("the option roundingIncrement cannot be %d: give 1, 2, 5 or 25 times a power of ten", p.increment))
	case p.maxSignificant != unset:
		r.fail(typeError("roundingIncrement does not go with significant digits"))
	case p.minFraction != p.maxFraction:
		r.fail(rangeError("roundingIncrement needs minimumFractionDigits and maximumFractionDigits to be the same"))
	}
}

// rounded is a number with the digits that are shown.
type rounded struct {
	Decimal
	whole, fraction string
}

func (p *precision) round(d Decimal) rounded {
	bySignificant := p.maxSignificant != unset
	if p.priority != "auto" {
		finer := d.round(d.magnitude()-p.maxSignificant+1, 1, p.mode).magnitude()-p.maxSignificant+1 <= -p.maxFraction
		bySignificant = finer == (p.priority == "morePrecision")
	}
	minFraction := p.minFraction
	if bySignificant {
		d = d.round(d.magnitude()-p.maxSignificant+1, 1, p.mode)
		minFraction = p.minSignificant - d.magnitude() - 1
	} else {
		d = d.round(-p.maxFraction, p.increment, p.mode)
	}
	if p.stripZeros && (d.exponent >= 0 || d.isZero()) {
		minFraction = 0
	}
	whole, fraction := d.split(minFraction)
	return rounded{d, whole, fraction}
}
