package query

import (
	"cmp"
	"slices"
	"strings"
)

// Row is something to try a query on without a store. What it lacks is empty, or 0.
type Row interface {
	Text(field Field) string
	Number(field Field) int64
}

// Holds reports whether a search would find a row. A nil Expr holds for all.
func (e *Expr) Holds(row Row) bool {
	switch {
	case e == nil:
		return true
	case e.And != nil:
		return !slices.ContainsFunc(e.And, func(term *Expr) bool { return !term.Holds(row) })
	case e.Or != nil:
		return slices.ContainsFunc(e.Or, func(term *Expr) bool { return term.Holds(row) })
	case e.Field.IsNumber():
		return compare(row.Number(e.Field), e.Op, e.Numbers)
	case e.Op == OpStartsWith:
		return strings.HasPrefix(row.Text(e.Field), e.Values[0])
	case e.Op == OpLike:
		return isLike(row.Text(e.Field), strings.Split(e.Values[0], "*"))
	}
	return compare(row.Text(e.Field), e.Op, e.Values)
}

func compare[T cmp.Ordered](value T, op Op, operands []T) bool {
	var unset T
	switch op {
	case OpIsNull:
		return value == unset
	case OpIsNotNull:
		return value != unset
	case OpNotEqual:
		return value != operands[0]
	case OpLess:
		return value < operands[0]
	case OpGreater:
		return value > operands[0]
	case OpBetween:
		return operands[0] <= value && value <= operands[1]
	}
	return slices.Contains(operands, value)
}

// isLike reports whether a text is the parts with anything between them.
func isLike(text string, parts []string) bool {
	rest, found := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return found && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if !found {
			break
		}
		_, rest, found = strings.Cut(rest, part)
	}
	return found && strings.HasSuffix(rest, parts[len(parts)-1])
}

// Any reports whether one of the comparisons in e passes a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	if terms := slices.Concat(e.And, e.Or); terms != nil {
		return slices.ContainsFunc(terms, func(term *Expr) bool { return term.Any(test) })
	}
	return test(e)
}
