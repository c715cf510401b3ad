package jq

import (
	"errors"
	"slices"

	"github.com/itchyny/gojq"
)

// edited is the filter that edit describes.
func edited(edit func(env *frame, in any, own *ownership) (any, error)) *node {
	n := computed(func(env *frame, in any) (any, error) { return edit(env, in, new(ownership)) })
	n.edit = edit
	return n
}

// assignment is target = source, or target op= source. If shares is true, source can give parts of its input.
func assignment(target, source *node, op gojq.Operator, shares bool) *node {
	operator := operators[op]
	assign := func(env *frame, in, operand any, own *ownership) (any, error) {
		paths, err := target.paths(env, in)
		if err != nil {
			return nil, err
		}
		f := func(old any, own *ownership) (any, error) {
			if op == gojq.OpUpdateAdd {
				return own.add(old, operand)
			}
			own.release()
			return operator(old, operand)
		}
		for _, path := range paths {
			if in, err = own.update(in, path, f); err != nil {
				return nil, err
			}
		}
		return in, nil
	}
	if source.one == nil {
		return generated(func(env *frame, in any, out emit) error {
			return source.each(env, in, nil, func(operand any, _ *trail) error { return out.give(assign(env, in, operand, new(ownership))) })
		})
	}
	return edited(func(env *frame, in any, own *ownership) (any, error) {
		operand, err := source.one(env, in)
		if err != nil {
			return nil, err
		}
		if shares && isContainer(operand) {
			own.release()
		}
		return assign(env, in, operand, own)
	})
}

// extension is . + source, for a source that has one output.
func extension(source *node, shares bool) *node {
	n := binary(identity, source, add)
	n.edit = func(env *frame, in any, own *ownership) (any, error) {
		operand, err := source.one(env, in)
		if err != nil {
			return nil, err
		}
		if shares && own.owned && holdsContainer(operand) {
			own.release()
		}
		return own.add(in, operand)
	}
	return n
}

func holdsContainer(value any) bool {
	if !isContainer(value) {
		return false
	}
	items, _ := valuesOf(value)
	return slices.ContainsFunc(items, isContainer)
}

var errNoOutput = errors.New("no output")

// modification is target |= update. It takes update's last output, as Conductor does, and deletes where there is none.
func modification(target, update *node) *node {
	return edited(func(env *frame, in any, own *ownership) (any, error) {
		paths, err := target.paths(env, in)
		if err != nil {
			return nil, err
		}
		f := func(old any, own *ownership) (any, error) {
			if update.one != nil {
				return update.editing(env, old, own)
			}
			own.release()
			last, err := update.last(env, old, nil)
			if err == nil && !last.given {
				return nil, errNoOutput
			}
			return last.value, err
		}
		var unwanted [][]any
		for _, path := range paths {
			switch value, err := own.update(in, path, f); {
			case err == nil:
				in = value
			case errors.Is(err, errNoOutput):
				unwanted = append(unwanted, path)
			default:
				return nil, err
			}
		}
		if len(unwanted) > 0 {
			own.release()
		}
		return deletePaths(in, unwanted)
	})
}

// sharesInput reports whether an output of q might be, or hold, a part of its input. In doubt it says true.
func sharesInput(q *gojq.Query) bool {
	switch {
	case q == nil:
		return false
	case len(q.FuncDefs) > 0 || len(asConductorReads(q).Patterns) > 0:
		return true
	case q.Op == gojq.OpPipe:
		return sharesInput(q.Left)
	case q.Term == nil:
		return isAssignment(q.Op) || sharesInput(q.Left) || sharesInput(q.Right)
	}
	switch term := q.Term; term.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber, gojq.TermTypeString, gojq.TermTypeFormat:
		return false
	case gojq.TermTypeFunc:
		return !isVariable(term.Func.Name)
	case gojq.TermTypeQuery:
		return sharesInput(term.Query)
	case gojq.TermTypeArray:
		return sharesInput(term.Array.Query)
	case gojq.TermTypeObject:
		return slices.ContainsFunc(term.Object.KeyVals, func(entry *gojq.ObjectKeyVal) bool {
			return sharesInput(entry.Val) || entry.Val == nil && !isVariable(entry.Key)
		})
	default:
		return true
	}
}

func isAssignment(op gojq.Operator) bool { return op >= gojq.OpAssign && op <= gojq.OpUpdateAlt }
