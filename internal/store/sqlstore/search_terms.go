package sqlstore

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/query"
)

// conjuncts lists the conditions that must all hold.
func conjuncts(e *query.Expr) (terms []*query.Expr) {
	if e == nil {
		return nil
	}
	if e.And == nil {
		return []*query.Expr{e}
	}
	for _, term := range e.And {
		terms = append(terms, conjuncts(term)...)
	}
	return terms
}

// choices returns the values to which a condition confines a field, if it says nothing else.
func choices(e *query.Expr, field query.Field) (values []string, confined bool) {
	for _, term := range e.Or {
		more, confined := choices(term, field)
		if !confined {
			return nil, false
		}
		values = append(values, more...)
	}
	if e.Or != nil {
		return values, true
	}
	return e.Values, e.Field == field && isMatch(e)
}

// confine takes the terms that only list values of a field, and returns the values that all of them allow.
func confine(terms []*query.Expr, field query.Field) (values []string, confined bool, rest []*query.Expr) {
	for _, term := range terms {
		listed, ok := choices(term, field)
		switch {
		case !ok:
			rest = append(rest, term)
		case confined:
			values = slices.DeleteFunc(values, func(value string) bool { return !slices.Contains(listed, value) })
		default:
			values, confined = distinct(listed), true
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return !storable(value) }), confined, rest
}

// known returns the constants of an enumeration that the texts name.
func known[T ~string](all []T, texts []string) []T {
	return slices.DeleteFunc(slices.Clone(all), func(value T) bool { return !slices.Contains(texts, string(value)) })
}

// bounds returns the terms that narrow a time to a range.
func bounds(terms []*query.Expr, field query.Field) []*query.Expr {
	return slices.DeleteFunc(slices.Clone(terms), func(e *query.Expr) bool {
		return e.Field != field || e.Op == query.OpNotEqual || e.Op == query.OpIsNotNull
	})
}

// floorOf returns a time below which the terms allow none, or 0.
func floorOf(terms []*query.Expr, field query.Field) (floor int64) {
	for _, e := range bounds(terms, field) {
		if len(e.Numbers) > 0 && e.Op != query.OpLess {
			floor = max(floor, slices.Min(e.Numbers))
		}
	}
	return floor
}
