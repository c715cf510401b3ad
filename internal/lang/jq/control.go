package jq

import "errors"

func pipe(left, right *node) *node {
	if left == identity {
		return right
	}
	if left.one == nil {
		return &node{each: func(env *frame, in any, at *trail, out emit) error {
			return left.each(env, in, at, func(value any, at *trail) error { return right.each(env, value, at, out) })
		}}
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		value, at, err := left.only(env, in, at)
		if err != nil {
			return err
		}
		return right.each(env, value, at, out)
	}}
	if right.one == nil {
		return n
	}
	n.one = func(env *frame, in any) (any, error) {
		value, err := left.one(env, in)
		if err != nil {
			return nil, err
		}
		return right.one(env, value)
	}
	n.edit = func(env *frame, in any, own *ownership) (any, error) {
		value, err := left.editing(env, in, own)
		if err != nil {
			return nil, err
		}
		return right.editing(env, value, own)
	}
	return n
}

func comma(left, right *node) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		if err := left.each(env, in, at, out); err != nil {
			return err
		}
		return right.each(env, in, at, out)
	}}
}

func conditional(condition, then, otherwise *node) *node {
	branch := func(verdict any) *node {
		if truthy(verdict) {
			return then
		}
		return otherwise
	}
	if condition.one == nil {
		return &node{each: func(env *frame, in any, at *trail, out emit) error {
			return condition.each(env, in, nil, func(verdict any, _ *trail) error { return branch(verdict).each(env, in, at, out) })
		}}
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		verdict, err := condition.one(env, in)
		if err != nil {
			return err
		}
		return branch(verdict).each(env, in, at, out)
	}}
	if !allSingle(then, otherwise) {
		return n
	}
	n.one = func(env *frame, in any) (any, error) {
		verdict, err := condition.one(env, in)
		if err != nil {
			return nil, err
		}
		return branch(verdict).one(env, in)
	}
	n.edit = func(env *frame, in any, own *ownership) (any, error) {
		verdict, err := condition.one(env, in)
		if err != nil {
			return nil, err
		}
		return branch(verdict).editing(env, in, own)
	}
	return n
}

func asBoolean(n *node) *node { return conditional(n, constant(true), constant(false)) }

// alternative is left // right.
func alternative(left, right *node) *node {
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		found := false
		err := left.each(env, in, at, func(value any, at *trail) error {
			if !truthy(value) {
				return nil
			}
			found = true
			return out(value, at)
		})
		if err != nil || found {
			return err
		}
		return right.each(env, in, at, out)
	}}
	if !allSingle(left, right) {
		return n
	}
	return withShortcut(n, func(env *frame, in any) (any, error) {
		if value, err := left.one(env, in); err != nil || truthy(value) {
			return value, err
		}
		return right.one(env, in)
	})
}

// attempt is try body catch handler. An error of the filters that come after it is not its to catch.
func attempt(body, handler *node) *node {
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		var later error
		err := body.each(env, in, at, func(value any, at *trail) error {
			later = out(value, at)
			return later
		})
		if value, ok := caught(err); ok && later == nil {
			return handler.each(env, value, at.after(in, value), out)
		}
		return err
	}}
	if !allSingle(body, handler) {
		return n
	}
	return withShortcut(n, func(env *frame, in any) (any, error) {
		result, err := body.one(env, in)
		if value, ok := caught(err); ok {
			return handler.one(env, value)
		}
		return result, err
	})
}

// labelled runs body in a frame of its own, which a break returns as its error.
func labelled(body *node) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		label := &frame{parent: env}
		if err := body.each(label, in, at, out); !errors.Is(err, label) {
			return err
		}
		return nil
	}}
}

// reduction is reduce source as pattern (start; update).
func reduction(source *node, pattern *binder, start, update *node) *node {
	inPlace := update.one != nil && len(pattern.alternatives) == 1 // another alternative would start from the old state
	fold := func(env *frame, in any, state output) (output, error) {
		var own ownership
		step := func(env *frame) (err error) {
			if inPlace && state.at == nil {
				state.value, err = update.editing(env, state.value, &own)
				return err
			}
			last, err := update.last(env, state.value, state.at)
			if !last.given {
				last.at = state.at.after(state.value, nil)
			}
			if err == nil {
				state = last
			}
			return err
		}
		err := source.each(env, in, nil, func(item any, _ *trail) error { return pattern.bind(env, item, step) })
		return state, err
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		return start.each(env, in, at, func(value any, at *trail) error {
			state, err := fold(env, in, output{value: value, at: at})
			if err != nil {
				return err
			}
			return out(state.value, state.at)
		})
	}}
	if start.one != nil {
		n.one = func(env *frame, in any) (any, error) {
			value, err := start.one(env, in)
			if err != nil {
				return nil, err
			}
			state, err := fold(env, in, output{value: value})
			return state.value, err
		}
	}
	return n
}

// iterationWithState is foreach source as pattern (start; update; extract).
func iterationWithState(source *node, pattern *binder, start, update, extract *node) *node {
	return &node{each: func(env *frame, in any, at *trail, out emit) error {
		return start.each(env, in, at, func(state any, stateAt *trail) error {
			step := func(env *frame) error {
				return update.each(env, state, stateAt, func(value any, at *trail) error {
					state, stateAt = value, at
					return extract.each(env, value, at, out)
				})
			}
			return source.each(env, in, nil, func(item any, _ *trail) error { return pattern.bind(env, item, step) })
		})
	}}
}
