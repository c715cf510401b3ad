package intl

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Decimal is a number as its digits, so that 1.005 rounds as it is written.
type Decimal struct {
	negative bool
	// special is "nan" or "infinity", or empty for digits × 10^exponent. Zero has no digits, and no other number has a zero at either end.
	special  string
	digits   string
	exponent int
}

// FromFloat takes the shortest digits that give the number.
func FromFloat(number float64) Decimal {
	switch {
	case math.IsNaN(number):
		return Decimal{special: "nan"}
	case math.IsInf(number, 0):
		return Decimal{special: "infinity", negative: number < 0}
	}
	return fromText(strconv.FormatFloat(number, 'e', -1, 64))
}

// FromText keeps every digit of a decimal text. number is what JavaScript makes of it, and stands for any other text.
func FromText(text string, number float64) Decimal {
	text = strings.TrimSpace(text)
	if number == 0 || math.IsInf(number, 0) || math.IsNaN(number) || strings.Trim(text, "+-0123456789.eE") != "" {
		return FromFloat(number)
	}
	return fromText(text)
}

func fromText(text string) Decimal {
	mantissa, power, _ := strings.Cut(strings.ToLower(strings.TrimLeft(text, "+-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.Atoi(power) // it may be absent
	return Decimal{negative: text[0] == '-'}.with(whole+fraction, exponent-len(fraction))
}

func (d Decimal) with(digits string, exponent int) Decimal {
	short := strings.TrimRight(digits, "0")
	d.digits, d.exponent = strings.TrimLeft(short, "0"), exponent+len(digits)-len(short)
	return d
}

func (d Decimal) isZero() bool { return d.special == "" && d.digits == "" }

// magnitude is the power of ten of the first digit.
func (d Decimal) magnitude() int {
	if d.digits == "" {
		return 0
	}
	return len(d.digits) + d.exponent - 1
}

func (d Decimal) scaled(power int) Decimal {
	d.exponent += power
	return d
}

// round gives a multiple of increment × 10^place.
func (d Decimal) round(place, increment int, mode string) Decimal {
	if d.digits == "" {
		return d
	}
	lowest := min(place, d.exponent)
	value, _ := new(big.Int).SetString(d.digits+strings.Repeat("0", d.exponent-lowest), 10)
	step, _ := new(big.Int).SetString(strconv.Itoa(increment)+strings.Repeat("0", place-lowest), 10)
	steps, rest := new(big.Int).QuoRem(value, step, new(big.Int))
	direction, nearest := strings.CutPrefix(strings.ToLower(mode), "half")
	up := map[string]bool{"expand": true, "ceil": !d.negative, "floor": d.negative, "even": steps.Bit(0) == 1}[direction]
	if side := new(big.Int).Lsh(rest, 1).Cmp(step); nearest && side != 0 {
		up = side > 0
	}
	if up && rest.Sign() != 0 {
		steps.Add(steps, big.NewInt(1))
	}
	return d.with(steps.Mul(steps, big.NewInt(int64(increment))).String(), place)
}

// split returns the digits on both sides of the point, with at least so many after it.
func (d Decimal) split(minFraction int) (whole, fraction string) {
	digits, places := "0", 0
	if d.digits != "" {
		places = max(-d.exponent, 0)
		digits = padLeft(d.digits+strings.Repeat("0", max(d.exponent, 0)), places+1)
	}
	point := len(digits) - places
	return digits[:point], digits[point:] + strings.Repeat("0", max(minFraction-places, 0))
}

func padLeft(digits string, width int) string {
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}
