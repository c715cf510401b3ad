package jq

import (
	"strings"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

// binder is the patterns after an `as`. Each variable of any of them has a frame.
type binder struct {
	variables    int
	alternatives []matcher
	// plain is true for a lone variable.
	plain bool
}

// matcher fills frames from a value, and calls matched once for each way of doing so.
type matcher func(env *frame, value any, matched func(*frame) error) error

func (b *binder) bind(env *frame, value any, body func(*frame) error) (err error) {
	if b.plain {
		return body(&frame{parent: env, value: value})
	}
	for _, match := range b.alternatives {
		inner := env
		for range b.variables {
			inner = &frame{parent: inner}
		}
		err = match(inner, value, body)
		if _, tryNext := caught(err); !tryNext {
			break
		}
	}
	return err
}

// binding is source as pattern | body. If shares is true, source can give parts of its input.
func binding(source *node, pattern *binder, body *node, shares bool) *node {
	if source.one == nil || !pattern.plain {
		return &node{each: func(env *frame, in any, at *trail, out emit) error {
			run := func(env *frame) error { return body.each(env, in, at, out) }
			return source.each(env, in, nil, func(value any, _ *trail) error { return pattern.bind(env, value, run) })
		}}
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		value, err := source.one(env, in)
		if err != nil {
			return err
		}
		return body.each(&frame{parent: env, value: value}, in, at, out)
	}}
	if body.one == nil {
		return n
	}
	n.one = func(env *frame, in any) (any, error) {
		value, err := source.one(env, in)
		if err != nil {
			return nil, err
		}
		return body.one(&frame{parent: env, value: value}, in)
	}
	n.edit = func(env *frame, in any, own *ownership) (any, error) {
		value, err := source.one(env, in)
		if err != nil {
			return nil, err
		}
		if shares && isContainer(value) {
			own.release()
		}
		return body.editing(&frame{parent: env, value: value}, in, own)
	}
	return n
}

// patterns compiles them, and returns the scope that has their variables.
func (c *compiler) patterns(patterns []*gojq.Pattern, outer *scope) (*binder, *scope) {
	p := patternCompiler{compiler: c, inner: outer, slots: map[string]*scope{}}
	for _, pattern := range patterns {
		p.reserve(pattern)
	}
	b := &binder{variables: len(p.slots), plain: len(patterns) == 1 && patterns[0].Name != "", alternatives: slice.Map(patterns, p.pattern)}
	return b, p.inner
}

type patternCompiler struct {
	*compiler
	inner *scope
	// slots get their names only once they are filled, so that a computed key before that sees an outer variable.
	slots map[string]*scope
}

func (p *patternCompiler) reserve(pattern *gojq.Pattern) {
	if pattern == nil {
		return
	}
	p.reserveName(pattern.Name)
	for _, item := range pattern.Array {
		p.reserve(item)
	}
	for _, entry := range pattern.Object {
		p.reserveName(entry.Key)
		p.reserve(entry.Val)
	}
}

func (p *patternCompiler) reserveName(name string) {
	if isVariable(name) && p.slots[name] == nil {
		p.inner = p.inner.withFrame("")
		p.slots[name] = p.inner
	}
}

func (p *patternCompiler) variable(name string) matcher {
	slot := p.slots[name]
	slot.name = name
	levels := p.inner.levelsTo(slot)
	return func(env *frame, value any, matched func(*frame) error) error {
		env.up(levels).value = value
		return matched(env)
	}
}

func (p *patternCompiler) pattern(pattern *gojq.Pattern) matcher {
	if pattern.Name != "" {
		return p.variable(pattern.Name)
	}
	var parts []matcher
	for i, item := range pattern.Array {
		parts = append(parts, matchAt(constant(i), p.pattern(item)))
	}
	for _, entry := range pattern.Object {
		key := p.objectKey(strings.TrimPrefix(entry.Key, "$"), entry.KeyString, entry.KeyQuery, p.inner)
		if isVariable(entry.Key) {
			parts = append(parts, matchAt(key, p.variable(entry.Key)))
		}
		if entry.Val != nil {
			parts = append(parts, matchAt(key, p.pattern(entry.Val)))
		}
	}
	return matchAll(parts)
}

func matchAt(key *node, match matcher) matcher {
	part := access(identity, key, false)
	return func(env *frame, value any, matched func(*frame) error) error {
		return part.each(env, value, nil, func(value any, _ *trail) error { return match(env, value, matched) })
	}
}

func matchAll(parts []matcher) matcher {
	if len(parts) == 1 {
		return parts[0]
	}
	first, rest := parts[0], matchAll(parts[1:])
	return func(env *frame, value any, matched func(*frame) error) error {
		return first(env, value, func(env *frame) error { return rest(env, value, matched) })
	}
}
