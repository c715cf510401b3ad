package jq

import "slices"

func streamBuiltins() table {
	always := constant(true)
	return table{
		"empty/0":  fixed(empty),
		"select/1": func(args []*node) *node { return conditional(args[0], identity, empty) },
		"range/1":  func(args []*node) *node { return counting(constant(0), args[0], constant(1)) },
		"range/2":  func(args []*node) *node { return counting(args[0], args[1], constant(1)) },
		"range/3":  func(args []*node) *node { return counting(args[0], args[1], args[2]) },

		"first/0": fixed(access(identity, constant(0), false)),
		"last/0":  fixed(access(identity, constant(-1), false)),
		"first/1": func(args []*node) *node { return limit(constant(1), args[0]) },
		"last/1":  func(args []*node) *node { return lastOf(args[0]) },
		"limit/2": func(args []*node) *node { return limit(args[0], args[1]) },
		"skip/2":  func(args []*node) *node { return skip(args[0], args[1]) },

		"any/0": fixed(search(iteration(false), true)),
		"all/0": fixed(search(iteration(false), false)),
		"any/1": func(args []*node) *node { return search(pipe(iteration(false), args[0]), true) },
		"all/1": func(args []*node) *node { return search(pipe(iteration(false), args[0]), false) },
		"any/2": func(args []*node) *node { return search(pipe(args[0], args[1]), true) },
		"all/2": func(args []*node) *node { return search(pipe(args[0], args[1]), false) },

		"recurse/0": fixed(descent),
		// Conductor ends at null, so that recurse(.next) follows a chain to its end.
		"recurse/1": func(args []*node) *node { return loop(always, pipe(args[0], notNull), true) },
		"recurse/2": func(args []*node) *node {
			return loop(always, pipe(args[0], conditional(args[1], identity, empty)), true)
		},
		"while/2":  func(args []*node) *node { return loop(args[0], args[1], true) },
		"until/2":  func(args []*node) *node { return loop(args[0], args[1], false) },
		"repeat/1": func(args []*node) *node { return repetition(args[0]) },
	}
}

var notNull = conditional(unary(func(in any) (any, error) { return in != nil, nil }), identity, empty)

func counting(bounds ...*node) *node {
	return generated(func(env *frame, in any, out emit) error {
		return product(env, in, bounds, func(values []any) error {
			if slices.ContainsFunc(values, func(value any) bool { return kindOf(value) != kindNumber }) {
				return throw("Range bounds must be numeric")
			}
			next, end, step := parsed(values[0]), parsed(values[1]), parsed(values[2])
			direction := compareNumbers(step, 0)
			for ; direction*compareNumbers(next, end) < 0; next = addition.apply(next, step) {
				if err := out(next, nil); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// counted runs f for each number that count gives.
func counted(count *node, f func(env *frame, in any, at *trail, out emit, count float64) error) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		return count.each(env, in, nil, func(value any, _ *trail) error {
			n, ok := toFloat(value)
			if !ok {
				return badValue(value, "is not a number of outputs")
			}
			return f(env, in, at, out, n)
		})
	}}
}

// limit takes a negative count as no limit, as Conductor does.
func limit(count, stream *node) *node {
	return counted(count, func(env *frame, in any, at *trail, out emit, left float64) error {
		switch {
		case left < 0:
			return stream.each(env, in, at, out)
		case left < 1:
			return nil
		}
		return stoppable(func(stop *frame) error {
			return stream.each(env, in, at, func(value any, at *trail) error {
				if err := out(value, at); err != nil {
					return err
				}
				if left--; left < 1 {
					return stop
				}
				return nil
			})
		})
	})
}

func skip(count, stream *node) *node {
	return counted(count, func(env *frame, in any, at *trail, out emit, left float64) error {
		if left < 0 {
			return throw("skip doesn't support negative count")
		}
		return stream.each(env, in, at, func(value any, at *trail) error {
			if left--; left >= 0 {
				return nil
			}
			return out(value, at)
		})
	})
}

// lastOf gives null for an empty stream, as Conductor does. That null has no path, so nothing is assigned to it.
func lastOf(stream *node) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		last, err := stream.last(env, in, at)
		if err != nil || at != nil && !last.given {
			return err
		}
		return out(last.value, last.at)
	}}
}

// search is any, if wanted is true, and otherwise all. It stops at the first verdict that settles it.
func search(verdicts *node, wanted bool) *node {
	return computed(func(env *frame, in any) (any, error) {
		found := false
		err := stoppable(func(stop *frame) error {
			return verdicts.each(env, in, nil, func(verdict any, _ *trail) error {
				if found = truthy(verdict) == wanted; found {
					return stop
				}
				return nil
			})
		})
		return found == wanted, err
	})
}

// pending is a value that a loop has yet to visit, or the error that its update ended with.
type pending struct {
	value any
	at    *trail
	err   error
}

// loop is while(condition; update) if goesOn is true, and otherwise until. Both give the values that meet the condition.
// It keeps its own stack, so that a million rounds need no more memory than one.
func loop(condition, update *node, goesOn bool) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		var current pending
		stack := []pending{{value: in, at: at}}
		push := func(value any, at *trail) error { //nolint:unparam // it is an emit
			stack = append(stack, pending{value: value, at: at})
			return nil
		}
		test := func(verdict any, _ *trail) error {
			if truthy(verdict) {
				if err := out(current.value, current.at); err != nil {
					return err
				}
			}
			if truthy(verdict) == goesOn {
				if err := update.each(env, current.value, current.at, push); err != nil {
					stack = append(stack, pending{err: err})
				}
			}
			return nil
		}
		for len(stack) > 0 {
			rest := len(stack) - 1
			if current, stack = stack[rest], stack[:rest]; current.err != nil {
				return current.err
			}
			if err := condition.each(env, current.value, nil, test); err != nil {
				return err
			}
			slices.Reverse(stack[rest:])
		}
		return nil
	}}
}

func repetition(f *node) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		for {
			if err := f.each(env, in, at, out); err != nil {
				return err
			}
		}
	}}
}
