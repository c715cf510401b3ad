package jq

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// kind is a value's type. Values of different kinds sort in this order.
type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindNumber
	kindString
	kindArray
	kindObject
)

func (k kind) String() string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[k]
}

func kindOf(value any) kind {
	switch value.(type) {
	case nil:
		return kindNull
	case bool:
		return kindBoolean
	case string:
		return kindString
	case []any:
		return kindArray
	case *jsonv.Object:
		return kindObject
	default:
		return kindNumber
	}
}

func isContainer(value any) bool { return kindOf(value) >= kindArray }

func truthy(value any) bool { return value != nil && value != false }

func compare(a, b any) int {
	if order := cmp.Compare(kindOf(a), kindOf(b)); order != 0 {
		return order
	}
	switch x := a.(type) {
	case nil:
		return 0
	case bool:
		return cmp.Compare(bit(x), bit(b.(bool)))
	case string:
		return strings.Compare(x, b.(string))
	case []any:
		return slices.CompareFunc(x, b.([]any), compare)
	case *jsonv.Object:
		return compareObjects(x, b.(*jsonv.Object))
	default:
		return compareNumbers(a, b)
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func compareObjects(a, b *jsonv.Object) int {
	keys := sortedKeys(a)
	if order := slices.Compare(keys, sortedKeys(b)); order != 0 {
		return order
	}
	for _, key := range keys {
		if order := compare(member(a, key), member(b, key)); order != 0 {
			return order
		}
	}
	return 0
}

func sortedKeys(object *jsonv.Object) []string {
	keys := object.Keys()
	slices.Sort(keys)
	return keys
}

func member(object *jsonv.Object, key string) any {
	value, _ := object.Get(key)
	return value
}

// equal is compare(a, b) == 0 without sorting keys.
func equal(a, b any) bool {
	switch x := a.(type) {
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, equal)
	case *jsonv.Object:
		y, ok := b.(*jsonv.Object)
		return ok && x.Len() == y.Len() && allMembers(y, x, equal)
	default:
		return compare(a, b) == 0
	}
}

// allMembers reports whether whole has each key of part, with a value that agrees.
func allMembers(whole, part *jsonv.Object, agree func(a, b any) bool) bool {
	for key, wanted := range part.All() {
		if value, ok := whole.Get(key); !ok || !agree(value, wanted) {
			return false
		}
	}
	return true
}

func contains(whole, part any) bool {
	if kindOf(whole) != kindOf(part) {
		return false
	}
	switch w := whole.(type) {
	case string:
		return strings.Contains(w, part.(string))
	case []any:
		return !slices.ContainsFunc(part.([]any), func(wanted any) bool {
			return !slices.ContainsFunc(w, func(item any) bool { return contains(item, wanted) })
		})
	case *jsonv.Object:
		return allMembers(w, part.(*jsonv.Object), contains)
	default:
		return equal(whole, part)
	}
}
