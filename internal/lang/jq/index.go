package jq

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// lookup is in[key]. A slice's key is an object with a start and an end.
// It makes no error, since `..|.a?` would make one for most values.
func lookup(in, key any) (value any, ok bool) {
	switch container := in.(type) {
	case *jsonv.Object:
		name, ok := key.(string)
		return member(container, name), ok
	case nil:
		return nil, kindOf(key) != kindBoolean && kindOf(key) != kindArray
	case []any:
		return lookupInList(container, key)
	case string:
		from, to, ok := bounds(key, utf8.RuneCountInString(container))
		rest := container[byteOffset(container, from):]
		return rest[:byteOffset(rest, to-from)], ok
	}
	return nil, false
}

func lookupInList(list []any, key any) (any, bool) {
	if i, ok := position(key, len(list)); ok {
		if i < 0 || i >= len(list) {
			return nil, true
		}
		return list[i], true
	}
	if part, ok := key.([]any); ok {
		return positionsOf(list, part), true
	}
	from, to, ok := bounds(key, len(list))
	return list[from:to:to], ok
}

func index(in, key any) (any, error) {
	if value, ok := lookup(in, key); ok {
		return value, nil
	}
	return nil, badIndex(in, key)
}

func badIndex(in, key any) error {
	if sliceable := kindOf(in) == kindArray || kindOf(in) == kindString; sliceable && kindOf(key) == kindObject {
		return throw("Array/string slice indices must be integers")
	}
	return throw("Cannot index %s with %s", kindOf(in), describe(key))
}

// position counts a negative index from the end. The result may be out of range.
func position(key any, length int) (int, bool) {
	i, ok := toInt(key)
	if i < 0 {
		i += length
	}
	return i, ok
}

// bounds reads the key of a slice, and fits it to a length.
func bounds(key any, length int) (from, to int, ok bool) {
	slice, ok := key.(*jsonv.Object)
	if !ok {
		return 0, 0, false
	}
	from, fromOK := bound(slice, "start", 0, length, math.Floor)
	to, toOK := bound(slice, "end", length, length, math.Ceil)
	return from, max(from, to), fromOK && toOK
}

func bound(slice *jsonv.Object, name string, otherwise, length int, round func(float64) float64) (int, bool) {
	value, given := slice.Get(name)
	if value == nil || isNaN(value) {
		return otherwise, given
	}
	f, ok := toFloat(value)
	if f < 0 {
		f += float64(length)
	}
	return int(max(0, min(round(f), float64(length)))), ok
}

func byteOffset(text string, runes int) int {
	for offset := range text {
		if runes == 0 {
			return offset
		}
		runes--
	}
	return len(text)
}

func positionsOf(list, part []any) []any {
	found := []any{}
	for i := 0; len(part) > 0 && i+len(part) <= len(list); i++ {
		if slices.EqualFunc(list[i:i+len(part)], part, equal) {
			found = append(found, i)
		}
	}
	return found
}

// access is target[key]. Both filters get the same input. An optional access passes over what it cannot index.
func access(target, key *node, optional bool) *node {
	step := func(value any, at *trail, key any, out emit) error {
		if at == nowhere {
			return throw("Invalid path expression near attempt to access element %s of %s", preview(key), preview(value))
		}
		found, ok := lookup(value, key)
		switch {
		case ok:
			return out(found, stepTo(at, key))
		case optional:
			return nil
		default:
			return badIndex(value, key)
		}
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		return target.each(env, in, at, func(value any, at *trail) error {
			if key.literal != nil {
				return step(value, at, key.literal, out)
			}
			return key.each(env, in, nil, func(key any, _ *trail) error { return step(value, at, key, out) })
		})
	}}
	if optional || !allSingle(target, key) {
		return n
	}
	return withShortcut(n, binary(target, key, index).one)
}

// withShortcut gives n its one, and uses that wherever no path is wanted.
func withShortcut(n *node, one func(*frame, any) (any, error)) *node {
	withPaths, without := n.each, computed(one).each
	return &node{one: one, each: func(env *frame, in any, at *trail, out emit) error {
		if at == nil {
			return without(env, in, nil, out)
		}
		return withPaths(env, in, at, out)
	}}
}

// iterate is .[]
func iterate(in any, at *trail, out emit) error {
	if at == nowhere {
		return throw("Invalid path expression near attempt to iterate through %s", preview(in))
	}
	switch container := in.(type) {
	case []any:
		for i, item := range container {
			if err := out(item, stepTo(at, i)); err != nil {
				return err
			}
		}
	case *jsonv.Object:
		for key, value := range container.All() {
			if err := out(value, stepTo(at, key)); err != nil {
				return err
			}
		}
	default:
		return throw("Cannot iterate over %s", describe(in))
	}
	return nil
}

func iteration(optional bool) *node {
	return &node{each: func(_ *frame, in any, at *trail, out emit) error {
		if optional && !isContainer(in) {
			return nil
		}
		return iterate(in, at, out)
	}}
}

// descent is ..
var descent = &node{each: func(_ *frame, in any, at *trail, out emit) error {
	var visit emit
	visit = func(value any, at *trail) error {
		if err := out(value, at); err != nil || !isContainer(value) {
			return err
		}
		return iterate(value, at, visit)
	}
	return visit(in, at)
}}

// valuesOf is [.[]], whose result the caller must not change.
func valuesOf(in any) ([]any, error) {
	if list, ok := in.([]any); ok {
		return list, nil
	}
	return iteration(false).collect(nil, in)
}
