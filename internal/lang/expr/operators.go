package expr

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// operator compares two values that are open at their top level.
type operator func(ev *evaluator, left, right any) bool

var operators = map[string]operator{
	"==":       looselyEqual,
	"!=":       negated(looselyEqual),
	"===":      strictlyEqual,
	"!==":      negated(strictlyEqual),
	"<":        ordered(func(order int) bool { return order < 0 }),
	"<=":       ordered(func(order int) bool { return order <= 0 }),
	">":        ordered(func(order int) bool { return order > 0 }),
	">=":       ordered(func(order int) bool { return order >= 0 }),
	"in":       in,
	"nin":      negated(in),
	"contains": contains,
	"subsetof": overlapping(func(shared, total int) bool { return shared == total }),
	"anyof":    overlapping(func(shared, _ int) bool { return shared > 0 }),
	"noneof":   overlapping(func(shared, _ int) bool { return shared == 0 }),
	"size":     hasSize,
	"empty":    isEmpty,
}

func negated(op operator) operator {
	return func(ev *evaluator, left, right any) bool { return !op(ev, left, right) }
}

// spendOnScalars pays for reading two strings or numbers to their ends.
func (ev *evaluator) spendOnScalars(left, right any) bool {
	return ev.spend(1 + (scalarBytes(left)+scalarBytes(right))/scannedBytesPerStep)
}

func scalarBytes(v any) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case jsonv.Number:
		return len(v) * scannedBytesPerStep / decodedBytesPerStep
	}
	return 0
}

// looselyEqual also takes a number to equal its text: 5 == '5'.
func looselyEqual(ev *evaluator, left, right any) bool {
	if _, ok := left.(jsonv.Number); ok {
		left, right = right, left
	}
	if s, ok := left.(string); ok {
		if _, ok := right.(jsonv.Number); ok && ev.spend(len(s)/decodedBytesPerStep) && isDecimal(s) {
			left = jsonv.Number(s)
		}
	}
	return strictlyEqual(ev, left, right)
}

func isDecimal(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil && strings.Trim(s, "+-.0123456789eE") == ""
}

func strictlyEqual(ev *evaluator, left, right any) bool { return equal(ev, left, right, 0) }

func equal(ev *evaluator, left, right any, depth int) bool {
	left, right = ev.open(left), ev.open(right)
	if !ev.descend(depth) {
		return false
	}
	switch left := left.(type) {
	case nil:
		return right == nil
	case bool:
		return right == left
	case []any:
		other, ok := right.([]any)
		return ok && slices.EqualFunc(left, other, func(a, b any) bool { return equal(ev, a, b, depth+1) })
	case *jsonv.Object:
		other, ok := right.(*jsonv.Object)
		if !ok || left.Len() != other.Len() {
			return false
		}
		for key, member := range left.All() {
			if theirs, ok := ev.member(other, key); !ok || !equal(ev, member, theirs, depth+1) {
				return false
			}
		}
		return true
	}
	order, ok := compare(ev, left, right)
	return ok && order == 0
}

func ordered(accepts func(order int) bool) operator {
	return func(ev *evaluator, left, right any) bool {
		order, ok := compare(ev, left, right)
		return ok && accepts(order)
	}
}

// compare orders two numbers or two strings, and nothing else.
func compare(ev *evaluator, left, right any) (order int, ok bool) {
	if !ev.spendOnScalars(left, right) {
		return 0, false
	}
	switch left := left.(type) {
	case string:
		other, ok := right.(string)
		return strings.Compare(left, other), ok
	case jsonv.Number:
		if other, ok := right.(jsonv.Number); ok {
			return compareNumbers(left, other), true
		}
	}
	return 0, false
}

func compareNumbers(left, right jsonv.Number) int {
	a, b := left.Float64(), right.Float64()
	if a != b || math.Abs(a) < 1<<53 || !left.IsInteger() || !right.IsInteger() {
		return cmp.Compare(a, b)
	}
	// Large integers that round to the same float differ only in their digits.
	x, y := strings.TrimLeft(string(left), "+-0"), strings.TrimLeft(string(right), "+-0")
	order := cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	if a < 0 {
		return -order
	}
	return order
}

func in(ev *evaluator, left, right any) bool {
	list, _ := right.([]any)
	for i := 0; i < len(list) && ev.err == nil; i++ {
		if looselyEqual(ev, left, ev.open(list[i])) {
			return true
		}
	}
	return false
}

func contains(ev *evaluator, left, right any) bool {
	if whole, ok := left.(string); ok {
		part, ok := right.(string)
		return ok && ev.spendOnScalars(left, right) && strings.Contains(whole, part)
	}
	return in(ev, right, left)
}

// overlapping compares two lists by how many of the left's items are in the right.
func overlapping(accepts func(shared, total int) bool) operator {
	return func(ev *evaluator, left, right any) bool {
		items, leftIsList := left.([]any)
		if _, rightIsList := right.([]any); !leftIsList || !rightIsList {
			return false
		}
		shared := 0
		for i := 0; i < len(items) && ev.spend(1); i++ {
			if in(ev, ev.open(items[i]), right) {
				shared++
			}
		}
		return accepts(shared, len(items))
	}
}

func hasSize(ev *evaluator, left, right any) bool {
	size, ok := sizeOf(ev, left)
	return ok && strictlyEqual(ev, jsonv.Int(int64(size)), right)
}

func isEmpty(ev *evaluator, left, right any) bool {
	size, ok := sizeOf(ev, left)
	return ok && right == (size == 0)
}

func sizeOf(ev *evaluator, v any) (int, bool) {
	if s, ok := v.(string); ok && ev.spendOnScalars(v, nil) {
		return utf8.RuneCountInString(s), true
	}
	return count(v)
}

func count(v any) (int, bool) {
	switch v := v.(type) {
	case []any:
		return len(v), true
	case *jsonv.Object:
		return v.Len(), true
	}
	return 0, false
}
