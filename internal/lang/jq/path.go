package jq

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// trail is a path from its last key backwards, so that a step costs the same at any depth.
type trail struct {
	parent *trail
	key    any
	length int
}

var (
	origin = new(trail)
	// nowhere is the trail of a value that was computed, and so is no part of the input.
	nowhere = new(trail)
)

// stepTo is generic so that the key is boxed only if paths are wanted.
func stepTo[K any](t *trail, key K) *trail {
	if t == nil {
		return nil
	}
	return &trail{t, key, t.length + 1}
}

// after is the trail of a value computed from in, which stood at t.
func (t *trail) after(in, value any) *trail {
	if t == nil || kindOf(value) != kindArray && value == in {
		return t
	}
	return nowhere
}

func (t *trail) path() []any {
	keys := make([]any, t.length)
	for ; t.length > 0; t = t.parent {
		keys[t.length-1] = t.key
	}
	return keys
}

// eachPath gives the path of each of the filter's outputs.
func (n *node) eachPath(env *frame, in any, visit func(path []any) error) error {
	return n.each(env, in, origin, func(value any, at *trail) error {
		if at == nowhere {
			return throw("Invalid path expression with result %s", preview(value))
		}
		return visit(at.path())
	})
}

func (n *node) paths(env *frame, in any) (paths [][]any, err error) {
	err = n.eachPath(env, in, func(path []any) error {
		paths = append(paths, path)
		return nil
	})
	return paths, err
}

func asPath(value any) ([]any, error) {
	path, ok := value.([]any)
	if !ok {
		return nil, throw("Path must be specified as an array")
	}
	return path, nil
}

func getPath(in any, path []any) (_ any, err error) {
	for _, key := range path {
		if in, err = index(in, key); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// deletePaths removes them all at once, so that no removal moves what another path points at.
func deletePaths(in any, paths [][]any) (any, error) {
	switch {
	case len(paths) == 0:
		return in, nil
	case slices.ContainsFunc(paths, func(path []any) bool { return len(path) == 0 }):
		return nil, nil
	}
	switch container := in.(type) {
	case nil:
		return nil, nil
	case *jsonv.Object:
		return deleteFromObject(container, paths)
	case []any:
		return deleteFromList(container, paths)
	}
	return nil, throw("Cannot delete fields from %s", kindOf(in))
}

// removal is what happens to one member or item: it goes, or paths within it do.
type removal struct {
	whole  bool
	within [][]any
}

func (r removal) with(rest []any) removal {
	if len(rest) == 0 {
		return removal{whole: true}
	}
	return removal{r.whole, append(r.within, rest)}
}

func deleteFromObject(object *jsonv.Object, paths [][]any) (any, error) {
	removals := map[string]removal{}
	for _, path := range paths {
		key, ok := path[0].(string)
		if !ok {
			return nil, throw("Cannot delete %s field of object", kindOf(path[0]))
		}
		removals[key] = removals[key].with(path[1:])
	}
	kept := jsonv.NewObjectSize(object.Len())
	for key, value := range object.All() {
		if r := removals[key]; !r.whole {
			rest, err := deletePaths(value, r.within)
			if err != nil {
				return nil, err
			}
			kept.Set(key, rest)
		}
	}
	return kept, nil
}

func deleteFromList(list []any, paths [][]any) (any, error) {
	removals := map[int]removal{}
	for _, path := range paths {
		from, to := 0, len(list)
		for ; len(path) > 0 && kindOf(path[0]) == kindObject; path = path[1:] {
			start, end, ok := bounds(path[0], to-from)
			if !ok {
				return nil, badIndex(list, path[0])
			}
			from, to = from+start, from+end
		}
		if len(path) == 0 {
			for i := from; i < to; i++ {
				removals[i] = removal{whole: true}
			}
			continue
		}
		i, ok := position(path[0], to-from)
		if !ok {
			return nil, throw("Cannot delete %s element of array", kindOf(path[0]))
		}
		if i >= 0 && i < to-from {
			removals[from+i] = removals[from+i].with(path[1:])
		}
	}
	kept := make([]any, 0, len(list))
	for i, item := range list {
		if r := removals[i]; !r.whole {
			rest, err := deletePaths(item, r.within)
			if err != nil {
				return nil, err
			}
			kept = append(kept, rest)
		}
	}
	return kept, nil
}
