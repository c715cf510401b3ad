package jq

import (
	_ "embed"
	"maps"
	"slices"
	"sync"

	"github.com/itchyny/gojq"
)

// builtin makes the filter for a call from the filters of its arguments.
type builtin func(args []*node) *node

// table has builtins by "name/arity".
type table map[string]builtin

var builtins = sync.OnceValue(func() table {
	all := table{}
	for _, part := range []table{
		valueBuiltins(), streamBuiltins(), pathBuiltins(), listBuiltins(), textBuiltins(), regexBuiltins(), mathBuiltins(), timeBuiltins(),
	} {
		maps.Copy(all, part)
	}
	return all
})

//go:embed library.jq
var librarySource string

// library has the builtins that are written in jq, by "name/arity".
var library = sync.OnceValue(func() map[string]*gojq.FuncDef {
	tree, err := gojq.Parse(librarySource)
	if err != nil {
		panic("jq: library.jq: " + err.Error())
	}
	defs := map[string]*gojq.FuncDef{}
	for _, def := range tree.FuncDefs {
		defs[signature(def.Name, len(def.Args))] = def
	}
	return defs
})

func (c *compiler) builtin(name string, args []*node, s *scope, tail bool) *node {
	if build := builtins()[name]; build != nil {
		if err := checkLiteralPattern(name, args); err != nil {
			c.flaws = append(c.flaws, err.Error())
		}
		return build(args)
	}
	if def := library()[name]; def != nil {
		if c.library[name] == nil {
			c.library[name] = c.define(def, nil).function
		}
		return invocation(c.library[name], s.frames(), args, tail)
	}
	if name == "builtins/0" {
		names := slices.AppendSeq(slices.Collect(maps.Keys(builtins())), maps.Keys(library()))
		return constant(listOf(slices.Sorted(slices.Values(append(names, name)))))
	}
	return c.flaw("the function %s is not defined", name)
}

func fixed(n *node) builtin { return func([]*node) *node { return n } }

// ofInput is a builtin without arguments.
func ofInput(f func(in any) (any, error)) builtin { return fixed(unary(f)) }

// total is ofInput for a function that cannot fail.
func total[T any](f func(in any) T) builtin {
	return ofInput(func(in any) (any, error) { return f(in), nil })
}

// ofArgument is a builtin that takes one value.
func ofArgument(f func(in, arg any) (any, error)) builtin {
	return func(args []*node) *node { return binary(identity, args[0], f) }
}
