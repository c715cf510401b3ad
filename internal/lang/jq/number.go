package jq

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// fromFloat gives a whole number as an int, so that it is written without a fraction.
func fromFloat(f float64) any {
	if whole := int(f); math.Abs(f) < math.MaxInt && float64(whole) == f {
		return whole
	}
	return f
}

func fromBig(n *big.Int) any { return parsed(jsonv.Number(n.String())) }

// parsed reads a jsonv.Number, unless it is an integer past an int's range. Other values are returned unchanged.
func parsed(value any) any {
	text, ok := value.(jsonv.Number)
	if !ok {
		return value
	}
	if !text.IsInteger() {
		return fromFloat(text.Float64())
	}
	if n, err := strconv.Atoi(string(text)); err == nil {
		return n
	}
	return value
}

func toFloat(value any) (float64, bool) {
	switch n := value.(type) {
	case int:
		return float64(n), true
	case float64:
		return n, true
	case jsonv.Number:
		return n.Float64(), true
	default:
		return 0, false
	}
}

// toInt drops a fraction, and gives the nearest int for a number out of range.
func toInt(value any) (int, bool) {
	if n, ok := parsed(value).(int); ok {
		return n, true
	}
	f, ok := toFloat(value)
	switch {
	case f >= math.MaxInt:
		return math.MaxInt, ok
	case f > math.MinInt:
		return int(f), ok
	default:
		return math.MinInt, ok
	}
}

// toBig takes a parsed integer.
func toBig(value any) *big.Int {
	if n, ok := value.(int); ok {
		return big.NewInt(int64(n))
	}
	n, _ := new(big.Int).SetString(string(value.(jsonv.Number)), 10)
	return n
}

func isFloat(value any) bool {
	_, ok := value.(float64)
	return ok
}

func isNaN(value any) bool {
	f, ok := value.(float64)
	return ok && math.IsNaN(f)
}

// parseNumber reads decimal text, which may have a plus sign, leading zeros or a bare point.
func parseNumber(text string) (any, bool) {
	if strings.Trim(text, "+-.0123456789eE") != "" || strings.ContainsAny(text, "_xX") {
		return nil, false
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n, true
	}
	if n, ok := new(big.Int).SetString(text, 10); ok {
		return fromBig(n), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return fromFloat(f), err == nil || math.IsInf(f, 0)
}

// compareNumbers puts NaN below every number, itself included.
func compareNumbers(a, b any) int {
	a, b = parsed(a), parsed(b)
	x, smallA := a.(int)
	y, smallB := b.(int)
	switch {
	case smallA && smallB:
		return cmp.Compare(x, y)
	case isNaN(a):
		return -1
	case isFloat(a) || isFloat(b):
		f, _ := toFloat(a)
		g, _ := toFloat(b)
		return cmp.Compare(f, g)
	default:
		return toBig(a).Cmp(toBig(b))
	}
}

// arithmetic is one operation in three precisions. The first two report whether their result is exact.
type arithmetic struct {
	small  func(a, b int) (int, bool)
	large  func(a, b *big.Int) (*big.Int, bool)
	floats func(a, b float64) float64
}

func (op *arithmetic) apply(a, b any) any {
	a, b = parsed(a), parsed(b)
	x, smallA := a.(int)
	y, smallB := b.(int)
	if smallA && smallB {
		if n, exact := op.small(x, y); exact {
			return n
		}
	}
	if !isFloat(a) && !isFloat(b) {
		if n, exact := op.large(toBig(a), toBig(b)); exact {
			return fromBig(n)
		}
	}
	f, _ := toFloat(a)
	g, _ := toFloat(b)
	return fromFloat(op.floats(f, g))
}

var (
	addition = arithmetic{
		func(a, b int) (int, bool) { return a + b, (a+b > a) == (b > 0) },
		func(a, b *big.Int) (*big.Int, bool) { return a.Add(a, b), true },
		func(a, b float64) float64 { return a + b },
	}
	subtraction = arithmetic{
		func(a, b int) (int, bool) { return a - b, (a-b < a) == (b > 0) },
		func(a, b *big.Int) (*big.Int, bool) { return a.Sub(a, b), true },
		func(a, b float64) float64 { return a - b },
	}
	multiplication = arithmetic{
		func(a, b int) (int, bool) { return a * b, math.Abs(float64(a)*float64(b)) < math.MaxInt/2 },
		func(a, b *big.Int) (*big.Int, bool) { return a.Mul(a, b), true },
		func(a, b float64) float64 { return a * b },
	}
	division = arithmetic{
		func(a, b int) (int, bool) { return a / b, a%b == 0 && a != math.MinInt },
		func(a, b *big.Int) (*big.Int, bool) {
			_, rest := a.QuoRem(a, b, new(big.Int))
			return a, rest.Sign() == 0
		},
		func(a, b float64) float64 { return a / b },
	}
	remainder = arithmetic{
		func(a, b int) (int, bool) { return a % b, true },
		func(a, b *big.Int) (*big.Int, bool) { return a.Rem(a, b), true },
		math.Mod,
	}
)
