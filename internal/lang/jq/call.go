package jq

import (
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// scope is a name that the compiler can see, and leads to the earlier ones. nil is the empty scope.
type scope struct {
	parent *scope
	// name is "$variable", "label $name" or "function/arity".
	name string
	// depth counts the frames that exist here at run time. A definition has none of its own.
	depth    int
	function *function
	// parameter is set for an argument that is called as a filter.
	parameter *parameter
}

func (s *scope) frames() int {
	if s == nil {
		return 0
	}
	return s.depth
}

func (s *scope) withFrame(name string) *scope {
	return &scope{parent: s, name: name, depth: s.frames() + 1}
}

func (s *scope) levelsTo(outer *scope) int { return s.frames() - outer.frames() }

func (s *scope) find(name string) *scope {
	for s != nil && s.name != name {
		s = s.parent
	}
	return s
}

func isVariable(name string) bool { return strings.HasPrefix(name, "$") }

func signature(name string, arity int) string { return name + "/" + strconv.Itoa(arity) }

type function struct {
	parameters []*parameter
	body       *node // nil while it is being compiled
	// single is true if it always has one output.
	single bool
	// recurs and loops say that it calls itself, and that it does so as the last thing it does.
	recurs, loops bool
}

type parameter struct {
	// byValue is true for $name, whose argument is evaluated before the call.
	byValue bool
	// called is true if the body runs the argument. Otherwise the caller's frames need not be kept.
	called bool
}

// define compiles a definition, and returns the scope that has it.
func (c *compiler) define(def *gojq.FuncDef, outer *scope) *scope {
	f := new(function)
	defined := &scope{parent: outer, name: signature(def.Name, len(def.Args)), depth: outer.frames(), function: f}
	inner := defined
	for _, name := range def.Args {
		p := &parameter{byValue: isVariable(name)}
		f.parameters = append(f.parameters, p)
		inner = inner.withFrame(signature(strings.TrimPrefix(name, "$"), 0))
		inner.parameter = p
		if p.byValue {
			inner = &scope{parent: inner, name: name, depth: inner.depth}
		}
	}
	f.body = c.query(def.Body, inner, true)
	if f.recurs && !f.loops && !c.supposing {
		// Its calls of itself had to be taken as having any number of outputs. Suppose that they have one, which is quicker.
		c.supposing, f.single = true, true
		if body := c.query(def.Body, inner, true); body.one != nil {
			f.body = body
		}
		c.supposing = false
	}
	f.single = f.body.one != nil
	return defined
}

func (c *compiler) variable(name string, s *scope) *node {
	if found := s.find(name); found != nil {
		levels := s.levelsTo(found)
		return computed(func(env *frame, _ any) (any, error) { return env.up(levels).value, nil })
	}
	switch name {
	case "$ENV":
		return constant(jsonv.NewObject())
	case "$__loc__":
		return constant(jsonv.NewObject("file", "<top-level>", "line", 1))
	}
	return c.flaw("%s is not defined", name)
}

func (c *compiler) call(call *gojq.Func, s *scope, tail bool) *node {
	if isVariable(call.Name) {
		return c.variable(call.Name, s)
	}
	args := slice.Map(call.Args, func(arg *gojq.Query) *node { return c.query(arg, s, false) })
	name := signature(call.Name, len(args))
	found := s.find(name)
	if found == nil {
		return c.builtin(name, args, s, tail)
	}
	levels := s.levelsTo(found)
	if found.function != nil {
		return invocation(found.function, levels, args, tail)
	}
	found.parameter.called = true
	return &node{
		argument: func(env *frame) *frame { return env.up(levels) },
		each: func(env *frame, in any, at *trail, out emit) error {
			argument := env.up(levels)
			return argument.filter.each(argument.caller, in, at, out)
		},
	}
}

// tailCall is returned in place of making a call that is the last thing its function does, so that a
// function that calls itself in a loop needs no stack. The nearest call that is not one makes it.
type tailCall struct {
	function *function
	env      *frame
	in       any
	at       *trail
}

func (*tailCall) Error() string { return "tail call" }

func (f *function) run(env *frame, in any, at *trail, out emit) error {
	for {
		err := f.body.each(env, in, at, out)
		next, ok := err.(*tailCall) //nolint:errorlint // it is never wrapped
		if !ok {
			return err
		}
		f, env, in, at = next.function, next.env, next.in, next.at
	}
}

// invocation calls f, whose definition is the given number of frames up.
func invocation(f *function, levels int, args []*node, tail bool) *node {
	if f.body == nil {
		f.recurs, f.loops = true, f.loops || tail
	}
	var byValue []*node
	for i, p := range f.parameters {
		if p.byValue {
			byValue = append(byValue, args[i])
		}
	}
	enter := func(caller *frame, values []any) *frame {
		env := caller.up(levels)
		for i, p := range f.parameters {
			env = &frame{parent: env}
			if p.byValue {
				env.value, values = values[0], values[1:]
			}
			switch {
			case !p.called:
			case args[i].argument != nil: // passed on as it is, so that it costs no more at each level
				passed := args[i].argument(caller)
				env.filter, env.caller = passed.filter, passed.caller
			default:
				env.filter, env.caller = args[i], caller
			}
		}
		return env
	}
	if !allSingle(byValue...) {
		return &node{each: func(env *frame, in any, at *trail, out emit) error {
			return product(env, in, byValue, func(values []any) error { return f.run(enter(env, values), in, at, out) })
		}}
	}
	evaluate := func(env *frame, in any) (*frame, error) {
		values, err := valuesOfSingles(env, in, byValue)
		if err != nil {
			return nil, err
		}
		return enter(env, values), nil
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		env, err := evaluate(env, in)
		switch {
		case err != nil:
			return err
		case tail:
			return &tailCall{f, env, in, at}
		default:
			return f.run(env, in, at, out)
		}
	}}
	if !f.single {
		return n
	}
	tail = false // the filters around one with a single output do not expect a tailCall
	n.one = func(env *frame, in any) (any, error) {
		env, err := evaluate(env, in)
		if err != nil {
			return nil, err
		}
		return f.body.one(env, in)
	}
	return n
}
