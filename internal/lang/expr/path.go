package expr

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// path is a parsed JSONPath.
type path struct {
	relative bool     // starts at a filter's item, not the root
	names    []string // the leading members, which are all that most paths have
	steps    []step
	many     bool // gives a list of matches, however few
	mixes    bool // calls a function with arguments, which may read elsewhere
	broken   bool // calls an unknown function: valid to register, but never has a value
}

// step appends to out what it selects from v. The root is what $ means in a filter or an argument.
type step interface {
	apply(ev *evaluator, v, root any, out []any) []any
}

// read returns the value that the path leads to, or the list of its matches.
func (p *path) read(ev *evaluator, item, root any) (v any, found bool) {
	if p.broken || !ev.spend(1) {
		return nil, false
	}
	v = root
	if p.relative {
		v = item
	}
	found = true
	for i := 0; found && i < len(p.names); i++ {
		parent := v
		if v, found = ev.member(parent, p.names[i]); !found && i > 1 && p.names[i-2] == "response" && p.names[i-1] == "headers" {
			v, found = ev.header(parent, p.names[i])
		}
	}
	if len(p.steps) == 0 {
		return v, found
	}
	matches := []any{}
	if found {
		matches = append(matches, v)
	}
	for i := 0; len(matches) > 0 && i < len(p.steps); i++ {
		next := []any{}
		for _, match := range matches {
			if call, ok := p.steps[i].(callStep); ok && call.refuses(ev, match) {
				return nil, false
			}
			before := len(next)
			next = p.steps[i].apply(ev, match, root, next)
			if !ev.spend(1 + len(next) - before) {
				return nil, false
			}
		}
		matches = next
	}
	if p.many {
		return matches, true
	}
	if len(matches) == 0 {
		return nil, false
	}
	return matches[0], true
}

// header finds a header of an HTTP task's reply in any case, since a proxy or HTTP/2 may change how it is spelt.
func (ev *evaluator) header(headers any, name string) (any, bool) {
	object, _ := ev.open(headers).(*jsonv.Object)
	for spelt, value := range object.All() {
		if ev.spend(1) && strings.EqualFold(spelt, name) {
			return value, true
		}
	}
	return nil, false
}

// membersStep selects each of the named members.
type membersStep []string

func (s membersStep) apply(ev *evaluator, v, _ any, out []any) []any {
	for _, name := range s {
		if member, ok := ev.member(v, name); ok {
			out = append(out, member)
		}
	}
	return out
}

// pickStep is ['x','y'] at the end of a path: an object of those members.
type pickStep struct {
	names   []string
	needAll bool // after a deep scan, only objects with every name match
}

func (s pickStep) apply(ev *evaluator, v, _ any, out []any) []any {
	if _, lazy := v.(jsonv.Lazy); !lazy {
		v = ev.open(v)
		if _, ok := v.(*jsonv.Object); !ok {
			return out
		}
	}
	picked := jsonv.NewObject()
	for _, name := range s.names {
		if member, ok := ev.member(v, name); ok {
			picked.Set(name, member)
		} else if s.needAll {
			return out
		}
	}
	return append(out, picked)
}

// indexesStep selects items by position; a negative one counts from the end.
type indexesStep []int

func (s indexesStep) apply(ev *evaluator, v, _ any, out []any) []any {
	list := ev.list(v)
	ev.spend(len(s))
	for _, index := range s {
		if item, ok := itemAt(list, index); ok {
			out = append(out, item)
		}
	}
	return out
}

func itemAt(list []any, index int) (any, bool) {
	if index < 0 {
		index += len(list)
	}
	if index < 0 || index >= len(list) {
		return nil, false
	}
	return list[index], true
}

type sliceStep struct{ from, to int }

func (s sliceStep) apply(ev *evaluator, v, _ any, out []any) []any {
	list := ev.list(v)
	clamp := func(index int) int {
		if index < 0 {
			return max(index+len(list), 0)
		}
		return min(index, len(list))
	}
	if from, to := clamp(s.from), clamp(s.to); from < to {
		out = append(out, list[from:to]...)
	}
	return out
}

type wildcardStep struct{}

func (wildcardStep) apply(ev *evaluator, v, _ any, out []any) []any {
	switch v := ev.open(v).(type) {
	case []any:
		out = append(out, v...)
	case *jsonv.Object:
		for _, member := range v.All() {
			out = append(out, member)
		}
	}
	return out
}

// scanStep selects v and every list and object below it, parents first, for the next step to read.
type scanStep struct{}

func (scanStep) apply(ev *evaluator, v, _ any, out []any) []any { return scan(ev, v, 0, out) }

func scan(ev *evaluator, v any, depth int, out []any) []any {
	if !ev.descend(depth) {
		return out
	}
	v = ev.openAll(v)
	switch container := v.(type) {
	case []any:
		out = append(out, v)
		for _, item := range container {
			out = scan(ev, item, depth+1, out)
		}
	case *jsonv.Object:
		out = append(out, v)
		for _, member := range container.All() {
			out = scan(ev, member, depth+1, out)
		}
	}
	return out
}

// filterStep selects the items of a list that pass, or an object if it passes itself.
type filterStep struct {
	condition condition
	scanning  bool // a deep scan reaches the objects in a list by itself
}

func (s filterStep) apply(ev *evaluator, v, root any, out []any) []any {
	if _, lazy := v.(jsonv.Lazy); !lazy {
		v = ev.open(v)
	}
	switch container := v.(type) {
	case []any:
		for i := 0; !s.scanning && i < len(container) && ev.spend(1); i++ {
			if s.condition(ev, container[i], root) {
				out = append(out, container[i])
			}
		}
	case *jsonv.Object, jsonv.Lazy:
		if s.condition(ev, v, root) {
			out = append(out, v)
		}
	}
	return out
}
