package jq

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func valueBuiltins() table {
	return table{
		"type/0":      total(func(in any) string { return kindOf(in).String() }),
		"not/0":       total(func(in any) bool { return !truthy(in) }),
		"values/0":    ofKinds(kindBoolean, kindNumber, kindString, kindArray, kindObject),
		"scalars/0":   ofKinds(kindNull, kindBoolean, kindNumber, kindString),
		"iterables/0": ofKinds(kindArray, kindObject),
		"nulls/0":     ofKinds(kindNull),
		"booleans/0":  ofKinds(kindBoolean),
		"numbers/0":   ofKinds(kindNumber),
		"strings/0":   ofKinds(kindString),
		"arrays/0":    ofKinds(kindArray),
		"objects/0":   ofKinds(kindObject),

		"length/0":        ofInput(length),
		"keys/0":          ofInput(func(in any) (any, error) { return keys(in, sortedKeys) }),
		"keys_unsorted/0": ofInput(func(in any) (any, error) { return keys(in, (*jsonv.Object).Keys) }),
		"has/1":           ofArgument(has),
		"contains/1":      ofArgument(checkedContains),
		"to_entries/0":    ofInput(toEntries),
		"from_entries/0":  ofInput(fromEntries),
		"with_entries/1": func(args []*node) *node {
			return pipe(unary(toEntries), pipe(mapping(args), unary(fromEntries)))
		},
		"map/1":        mapping,
		"map_values/1": func(args []*node) *node { return mapValues(args[0]) },
		"walk/1":       walk,

		"error/0":      ofInput(func(in any) (any, error) { return nil, &thrown{in} }),
		"error/1":      ofArgument(func(_, value any) (any, error) { return nil, &thrown{value} }),
		"halt/0":       ofInput(func(any) (any, error) { return nil, errHalt }),
		"halt_error/1": ofArgument(func(in, _ any) (any, error) { return nil, errors.New(toText(in)) }),

		// A query has one input, no environment and nowhere to write.
		"input/0":                ofInput(func(any) (any, error) { return nil, throw("No more inputs") }),
		"inputs/0":               fixed(empty),
		"input_filename/0":       fixed(constant(nil)),
		"env/0":                  fixed(constant(jsonv.NewObject())),
		"debug/0":                fixed(identity),
		"stderr/0":               fixed(identity),
		"have_literal_numbers/0": fixed(constant(true)),
		"have_decnum/0":          fixed(constant(true)),
	}
}

func ofKinds(kinds ...kind) builtin {
	return fixed(conditional(unary(func(in any) (any, error) { return slices.Contains(kinds, kindOf(in)), nil }), identity, empty))
}

func length(in any) (any, error) {
	switch v := in.(type) {
	case nil:
		return 0, nil
	case bool:
		return nil, badValue(in, "has no length")
	case string:
		return utf8.RuneCountInString(v), nil
	case []any:
		return len(v), nil
	case *jsonv.Object:
		return v.Len(), nil
	default:
		return absolute(parsed(in))
	}
}

func keys(in any, names func(*jsonv.Object) []string) ([]any, error) {
	switch container := in.(type) {
	case *jsonv.Object:
		return listOf(names(container)), nil
	case []any:
		positions := make([]any, len(container))
		for i := range positions {
			positions[i] = i
		}
		return positions, nil
	}
	return nil, badValue(in, "has no keys")
}

func has(in, key any) (any, error) {
	switch {
	case in == nil:
		return false, nil
	case kindOf(in) == kindObject && kindOf(key) == kindString:
		_, found := in.(*jsonv.Object).Get(key.(string))
		return found, nil
	case kindOf(in) == kindArray && kindOf(key) == kindNumber:
		i, _ := toInt(key)
		return i >= 0 && i < len(in.([]any)), nil
	}
	return nil, throw("Cannot check whether %s has a %s key", kindOf(in), kindOf(key))
}

func checkedContains(whole, part any) (any, error) {
	if kindOf(whole) != kindOf(part) {
		return nil, badPair(whole, part, "cannot have their containment checked")
	}
	return contains(whole, part), nil
}

func toEntries(in any) (any, error) {
	entries, err := keys(in, (*jsonv.Object).Keys)
	for i, key := range entries {
		value, _ := lookup(in, key)
		entries[i] = jsonv.NewObject("key", key, "value", value)
	}
	return entries, err
}

func fromEntries(in any) (any, error) {
	entries, err := valuesOf(in)
	if err != nil {
		return nil, err
	}
	object := jsonv.NewObjectSize(len(entries))
	for _, item := range entries {
		entry, ok := item.(*jsonv.Object)
		if !ok {
			return nil, badIndex(item, "key")
		}
		var key any
		for _, name := range [...]string{"key", "Key", "name", "Name"} {
			if key = member(entry, name); truthy(key) {
				break
			}
		}
		name, ok := key.(string)
		if !ok {
			return nil, throw("Cannot use %s as object key", describe(key))
		}
		value, ok := entry.Get("value")
		if !ok {
			value = member(entry, "Value")
		}
		object.Set(name, value)
	}
	return object, nil
}

func mapping(args []*node) *node { return array(pipe(iteration(false), args[0])) }

// mapValues is .[] |= f, without the paths.
func mapValues(f *node) *node {
	return computed(func(env *frame, in any) (any, error) {
		object, ok := in.(*jsonv.Object)
		if !ok {
			return modification(iteration(false), f).one(env, in)
		}
		mapped := jsonv.NewObjectSize(object.Len())
		for key, value := range object.All() {
			last, err := f.last(env, value, nil)
			if err != nil {
				return nil, err
			}
			if last.given {
				mapped.Set(key, last.value)
			}
		}
		return mapped, nil
	})
}

func walk(args []*node) *node {
	var inLists, inObjects *node
	whole := pipe(computed(func(env *frame, in any) (any, error) {
		switch kindOf(in) {
		case kindArray:
			return inLists.one(env, in)
		case kindObject:
			return inObjects.one(env, in)
		default:
			return in, nil
		}
	}), args[0])
	inLists, inObjects = mapping([]*node{whole}), mapValues(whole)
	return whole
}
