package jq

import (
	"math"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

var operators = map[gojq.Operator]func(a, b any) (any, error){
	gojq.OpAdd: add, gojq.OpUpdateAdd: add,
	gojq.OpSub: subtract, gojq.OpUpdateSub: subtract,
	gojq.OpMul: multiply, gojq.OpUpdateMul: multiply,
	gojq.OpDiv: divide, gojq.OpUpdateDiv: divide,
	gojq.OpMod: modulo, gojq.OpUpdateMod: modulo,
	gojq.OpEq:     infallible(func(a, b any) any { return equal(a, b) }),
	gojq.OpNe:     infallible(func(a, b any) any { return !equal(a, b) }),
	gojq.OpLt:     infallible(func(a, b any) any { return compare(a, b) < 0 }),
	gojq.OpLe:     infallible(func(a, b any) any { return compare(a, b) <= 0 }),
	gojq.OpGt:     infallible(func(a, b any) any { return compare(a, b) > 0 }),
	gojq.OpGe:     infallible(func(a, b any) any { return compare(a, b) >= 0 }),
	gojq.OpAssign: infallible(func(_, b any) any { return b }),
	gojq.OpUpdateAlt: infallible(func(a, b any) any {
		if truthy(a) {
			return a
		}
		return b
	}),
}

func infallible(f func(a, b any) any) func(a, b any) (any, error) {
	return func(a, b any) (any, error) { return f(a, b), nil }
}

func both(k kind, a, b any) bool { return kindOf(a) == k && kindOf(b) == k }

func add(a, b any) (any, error) {
	switch {
	case a == nil:
		return b, nil
	case b == nil:
		return a, nil
	case both(kindNumber, a, b):
		return addition.apply(a, b), nil
	case both(kindString, a, b):
		return a.(string) + b.(string), nil
	case both(kindArray, a, b):
		return slices.Concat(a.([]any), b.([]any)), nil
	case both(kindObject, a, b):
		return new(ownership).add(a, b)
	}
	return nil, badPair(a, b, "cannot be added")
}

func subtract(a, b any) (any, error) {
	switch {
	case both(kindNumber, a, b):
		return subtraction.apply(a, b), nil
	case both(kindArray, a, b):
		unwanted := slices.SortedFunc(slices.Values(b.([]any)), compare)
		return slices.DeleteFunc(slices.Clone(a.([]any)), func(item any) bool {
			_, found := slices.BinarySearchFunc(unwanted, item, compare)
			return found
		}), nil
	}
	return nil, badPair(a, b, "cannot be subtracted")
}

func multiply(a, b any) (any, error) {
	switch {
	case both(kindNumber, a, b):
		return multiplication.apply(a, b), nil
	case both(kindObject, a, b):
		return merge(a.(*jsonv.Object), b.(*jsonv.Object)), nil
	case kindOf(a) == kindString && kindOf(b) == kindNumber:
		return repeatText(a.(string), b)
	case kindOf(a) == kindNumber && kindOf(b) == kindString:
		return repeatText(b.(string), a)
	}
	return nil, badPair(a, b, "cannot be multiplied")
}

func repeatText(text string, times any) (any, error) {
	count, _ := toInt(times)
	if count <= 0 {
		return nil, nil
	}
	if len(text) > math.MaxInt32/count {
		return nil, throw("Repeat string result too long")
	}
	return strings.Repeat(text, count), nil
}

func merge(a, b *jsonv.Object) *jsonv.Object {
	merged := a.Clone()
	for key, value := range b.All() {
		if old := member(a, key); both(kindObject, old, value) {
			value = merge(old.(*jsonv.Object), value.(*jsonv.Object))
		}
		merged.Set(key, value)
	}
	return merged
}

func divide(a, b any) (any, error) {
	switch {
	case both(kindNumber, a, b) && parsed(b) == 0:
		return nil, badPair(a, b, "cannot be divided because the divisor is zero")
	case both(kindNumber, a, b):
		return division.apply(a, b), nil
	case both(kindString, a, b):
		parts := strings.Split(a.(string), b.(string))
		for a != "" && len(parts) > 0 && parts[len(parts)-1] == "" { // as Conductor does; split keeps them
			parts = parts[:len(parts)-1]
		}
		return listOf(parts), nil
	}
	return nil, badPair(a, b, "cannot be divided")
}

func modulo(a, b any) (any, error) {
	if !both(kindNumber, a, b) {
		return nil, badPair(a, b, "cannot be divided (remainder)")
	}
	if isNaN(a) || isNaN(b) {
		return math.NaN(), nil
	}
	divisor := truncated(b)
	if divisor == 0 {
		return nil, badPair(a, b, "cannot be divided (remainder) because the divisor is zero")
	}
	return remainder.apply(truncated(a), divisor), nil
}

func truncated(number any) any {
	if number = parsed(number); isFloat(number) {
		number, _ = toInt(number)
	}
	return number
}

func negate(value any) (any, error) {
	if kindOf(value) != kindNumber {
		return nil, badValue(value, "cannot be negated")
	}
	return subtraction.apply(0, value), nil
}

func listOf[T any](items []T) []any { return slice.Map(items, func(item T) any { return item }) }
