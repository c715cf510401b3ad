package jsonv

import (
	"math"
	"strconv"
	"strings"
)

// Number is a JSON number's literal text, so integers stay exact and 1.0 stays a float.
type Number string

// Int returns n as a Number.
func Int(n int64) Number { return Number(strconv.FormatInt(n, 10)) }

// Float returns f in Java's form: 1.0, 2.5E7, 1.0E-5. JSON has no NaN or infinity, so those
// encode as null.
func Float(f float64) Number {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "null"
	}
	if size := math.Abs(f); size == 0 || size >= 1e-3 && size < 1e7 {
		return Number(withFraction(strconv.FormatFloat(f, 'f', -1, 64)))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'E', -1, 64), "E")
	power, _ := strconv.Atoi(exponent)
	return Number(withFraction(digits) + "E" + strconv.Itoa(power))
}

func withFraction(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

// IsInteger reports whether n is written without a fraction or an exponent.
func (n Number) IsInteger() bool {
	for i := range len(n) {
		if n[i] == '.' || n[i] == 'e' || n[i] == 'E' {
			return false
		}
	}
	return true
}

// Float64 returns the nearest float, which is infinite for a number out of range.
func (n Number) Float64() float64 {
	f, _ := strconv.ParseFloat(string(n), 64)
	return f
}

// AsInt reads a number or a numeric string that fits in 64 bits, dropping any fraction.
func AsInt(v any) (int64, bool) {
	if _, ok := v.(Lazy); ok {
		return 0, false
	}
	switch v := Open(v).(type) {
	case Number:
		return parseInt(string(v))
	case string:
		return parseInt(strings.TrimSpace(v))
	case int:
		return int64(v), true
	case int64:
		return v, true
	}
	return 0, false
}

func parseInt(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	if decimal := strings.Trim(text, "+-.0123456789eE") == ""; err != nil || !decimal || math.Abs(f) >= 1<<63 {
		return 0, false
	}
	return int64(f), true
}
