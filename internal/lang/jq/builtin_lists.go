package jq

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

func listBuiltins() table {
	t := table{
		"add/0":     fixed(sum(iteration(false))),
		"add/1":     func(args []*node) *node { return sum(args[0]) },
		"reverse/0": ofInput(reverse),
		"flatten/0": ofInput(func(in any) (any, error) { return flatten(in, math.MaxInt) }),
		"flatten/1": ofArgument(flatten),
		"indices/1": ofArgument(indices),
		"bsearch/1": ofArgument(binarySearch),
	}
	for name, f := range map[string]func([]keyed) any{"sort": sorted, "unique": unique, "min": least, "max": greatest} {
		t[name+"/0"] = fixed(byKey(identity, f))
		t[name+"_by/1"] = func(args []*node) *node { return byKey(args[0], f) }
	}
	t["group_by/1"] = func(args []*node) *node { return byKey(args[0], func(items []keyed) any { return groups(items) }) }
	return t
}

func sum(terms *node) *node {
	return computed(func(env *frame, in any) (any, error) {
		var result any
		var own ownership
		var text strings.Builder // holds result while that is a string
		err := terms.each(env, in, nil, func(term any, _ *trail) (err error) {
			if part, ok := term.(string); ok && (result == nil || kindOf(result) == kindString) {
				text.WriteString(part)
				result = text.String()
				return nil
			}
			result, err = own.add(result, term)
			return err
		})
		return result, err
	})
}

func reverse(in any) (any, error) {
	switch v := in.(type) {
	case nil:
		return []any{}, nil
	case string:
		runes := []rune(v)
		slices.Reverse(runes)
		return string(runes), nil
	case []any:
		list := slices.Clone(v)
		slices.Reverse(list)
		return list, nil
	}
	return nil, badValue(in, "cannot be reversed")
}

func flatten(in, depth any) (any, error) {
	levels, ok := toInt(depth)
	if !ok || levels < 0 {
		return nil, throw("flatten depth must not be negative")
	}
	items, err := valuesOf(in)
	return appendFlat(nil, items, levels), err
}

func appendFlat(flat, items []any, levels int) []any {
	for _, item := range items {
		if inner, ok := item.([]any); ok && levels > 0 {
			flat = appendFlat(flat, inner, levels-1)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

func indices(in, part any) (any, error) {
	switch {
	case in == nil:
		return nil, nil
	case both(kindString, in, part):
		return offsetsOf(in.(string), part.(string)), nil
	case kindOf(in) == kindString:
		return nil, badValue(part, "is not a string")
	case both(kindArray, in, part):
		return positionsOf(in.([]any), part.([]any)), nil
	case kindOf(in) == kindArray:
		return positionsOf(in.([]any), []any{part}), nil
	}
	return nil, badValue(in, "cannot be searched, as it is not a string")
}

// offsetsOf counts in characters.
func offsetsOf(text, part string) []any {
	found, runes := []any{}, 0
	for offset := range text {
		if part != "" && strings.HasPrefix(text[offset:], part) {
			found = append(found, runes)
		}
		runes++
	}
	return found
}

func binarySearch(in, wanted any) (any, error) {
	list, ok := in.([]any)
	if !ok {
		return nil, badValue(in, "cannot be searched from")
	}
	i, found := slices.BinarySearchFunc(list, wanted, compare)
	if !found {
		return -1 - i, nil
	}
	return i, nil
}

// keyed is an item of a list with what it is ordered by.
type keyed struct {
	key, item any
	position  int
}

func byKey(key *node, f func([]keyed) any) *node {
	if key.one == nil {
		key = array(key)
	}
	return computed(func(env *frame, in any) (any, error) {
		list, ok := in.([]any)
		if !ok {
			return nil, badValue(in, "cannot be sorted, as it is not an array")
		}
		items := make([]keyed, len(list))
		for i, item := range list {
			value, err := key.one(env, item)
			if err != nil {
				return nil, err
			}
			items[i] = keyed{parsed(value), item, i}
		}
		return f(items), nil
	})
}

// sorted keeps the order of items with equal keys. It also sorts its argument.
func sorted(items []keyed) any {
	slices.SortFunc(items, func(a, b keyed) int {
		if isNaN(a.key) && isNaN(b.key) {
			return a.position - b.position
		}
		return cmp.Or(compare(a.key, b.key), a.position-b.position)
	})
	return slice.Map(items, func(item keyed) any { return item.item })
}

func groups(items []keyed) []any {
	list := sorted(items).([]any)
	var all []any
	for from, to := 0, 1; to <= len(items); to++ {
		if to == len(items) || !equal(items[from].key, items[to].key) {
			all, from = append(all, list[from:to:to]), to
		}
	}
	return all
}

func unique(items []keyed) any {
	return slice.Map(groups(items), func(group any) any { return group.([]any)[0] })
}

func least(items []keyed) any { return extreme(items, func(order int) bool { return order < 0 }) }

func greatest(items []keyed) any { return extreme(items, func(order int) bool { return order >= 0 }) }

func extreme(items []keyed, beats func(order int) bool) any {
	var best keyed
	for i, item := range items {
		if i == 0 || beats(compare(item.key, best.key)) {
			best = item
		}
	}
	return best.item
}
