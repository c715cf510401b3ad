package jq

import "slices"

// emit takes one output. An error stops the filter that called it, and is returned by that filter.
type emit func(value any, at *trail) error

// give passes on a new value, unless making it has failed.
func (out emit) give(value any, err error) error {
	if err != nil {
		return err
	}
	return out(value, nil)
}

// node is a compiled filter.
type node struct {
	// each gives every output to out. Inside a path expression at is where in stands, and otherwise nil.
	each func(env *frame, in any, at *trail, out emit) error
	// one is a quicker way to run a filter that always has exactly one output. It is nil for any other.
	one func(env *frame, in any) (any, error)
	// edit, if not nil, is like one but may change those parts of in that own lists.
	edit func(env *frame, in any, own *ownership) (any, error)
	// literal is the output of a string literal, and nil for any other filter.
	literal any
	// argument finds the frame of a filter that only runs an argument of its function. It is nil for any other.
	argument func(env *frame) *frame
}

// frame holds one variable, label or argument, and leads to those that were in scope before it.
type frame struct {
	parent *frame
	value  any
	filter *node
	caller *frame // in which filter runs
}

func (f *frame) up(levels int) *frame {
	for range levels {
		f = f.parent
	}
	return f
}

var identity = &node{
	each: func(_ *frame, in any, at *trail, out emit) error { return out(in, at) },
	one:  func(_ *frame, in any) (any, error) { return in, nil },
	edit: func(_ *frame, in any, _ *ownership) (any, error) { return in, nil },
}

var empty = &node{each: func(*frame, any, *trail, emit) error { return nil }}

// computed is a filter whose one output is a new value, and so has no path.
func computed(one func(env *frame, in any) (any, error)) *node {
	return &node{one: one, each: func(env *frame, in any, at *trail, out emit) error {
		value, err := one(env, in)
		if err != nil {
			return err
		}
		return out(value, at.after(in, value))
	}}
}

// generated is a filter with any number of new values as outputs.
func generated(run func(env *frame, in any, out emit) error) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		if at == nil {
			return run(env, in, out)
		}
		return run(env, in, func(value any, _ *trail) error { return out(value, at.after(in, value)) })
	}}
}

func constant(value any) *node {
	return computed(func(*frame, any) (any, error) { return value, nil })
}

func literal(text string) *node {
	n := constant(text)
	n.literal = text
	return n
}

// only runs a filter that has one output, and also tells where that stands.
func (n *node) only(env *frame, in any, at *trail) (any, *trail, error) {
	if at == nil {
		value, err := n.one(env, in)
		return value, nil, err
	}
	last, err := n.last(env, in, at)
	return last.value, last.at, err
}

// output is a value with its path. The zero output stands for none.
type output struct {
	value any
	at    *trail
	given bool
}

func (n *node) last(env *frame, in any, at *trail) (output, error) {
	if n.one != nil && at == nil {
		value, err := n.one(env, in)
		return output{value: value, given: true}, err
	}
	var last output
	err := n.each(env, in, at, func(value any, at *trail) error {
		last = output{value, at, true}
		return nil
	})
	return last, err
}

func (n *node) collect(env *frame, in any) (list []any, err error) {
	err = n.each(env, in, nil, func(value any, _ *trail) error {
		list = append(list, value)
		return nil
	})
	return list, err
}

func allSingle(nodes ...*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return n.one == nil })
}

func valuesOfSingles(env *frame, in any, filters []*node) (values []any, err error) {
	values = make([]any, len(filters))
	for i, filter := range filters {
		if values[i], err = filter.one(env, in); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// product calls visit with each combination of the filters' outputs. The last filter varies fastest.
// The list that visit gets is reused.
func product(env *frame, in any, filters []*node, visit func(values []any) error) error {
	return fill(env, in, filters, make([]any, len(filters)), 0, visit)
}

func fill(env *frame, in any, filters []*node, values []any, from int, visit func([]any) error) (err error) {
	for ; from < len(filters) && filters[from].one != nil; from++ {
		if values[from], err = filters[from].one(env, in); err != nil {
			return err
		}
	}
	if from == len(filters) {
		return visit(values)
	}
	varying := from
	return filters[varying].each(env, in, nil, func(value any, _ *trail) error {
		values[varying] = value
		return fill(env, in, filters, values, varying+1, visit)
	})
}

// combine is the filter that applies f to its input and to each combination of the operands' outputs.
func combine(operands []*node, f func(in any, values []any) (any, error)) *node {
	if allSingle(operands...) {
		return computed(func(env *frame, in any) (any, error) {
			values, err := valuesOfSingles(env, in, operands)
			if err != nil {
				return nil, err
			}
			return f(in, values)
		})
	}
	return generated(func(env *frame, in any, out emit) error {
		return product(env, in, operands, func(values []any) error { return out.give(f(in, values)) })
	})
}

// binary is combine for two operands, without its allocation.
func binary(left, right *node, f func(a, b any) (any, error)) *node {
	if !allSingle(left, right) {
		return generated(func(env *frame, in any, out emit) error {
			var a any
			withRight := func(b any, _ *trail) error { return out.give(f(a, b)) }
			return left.each(env, in, nil, func(value any, _ *trail) error {
				a = value
				return right.each(env, in, nil, withRight)
			})
		})
	}
	return computed(func(env *frame, in any) (any, error) {
		a, err := left.one(env, in)
		if err != nil {
			return nil, err
		}
		b, err := right.one(env, in)
		if err != nil {
			return nil, err
		}
		return f(a, b)
	})
}

func unary(f func(in any) (any, error)) *node {
	return computed(func(_ *frame, in any) (any, error) { return f(in) })
}
