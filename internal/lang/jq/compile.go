package jq

import (
	"fmt"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

type compiler struct {
	flaws []string
	// library has the functions of library.jq that have been compiled so far.
	library map[string]*function
	// supposing keeps definitions within one that is compiled again from doubling the work at each level.
	supposing bool
}

// flaw records a part that cannot work, and returns a filter that fails in a way that try does not hide.
func (c *compiler) flaw(format string, args ...any) *node {
	err := fmt.Errorf(format, args...)
	c.flaws = append(c.flaws, err.Error())
	return computed(func(*frame, any) (any, error) { return nil, err })
}

// query compiles q. If tail is true, nothing of the enclosing function is left to do after it.
func (c *compiler) query(q *gojq.Query, s *scope, tail bool) *node {
	for _, def := range q.FuncDefs {
		s = c.define(def, s)
	}
	switch q = asConductorReads(q); {
	case q.Term != nil:
		return c.term(q.Term, s, tail)
	case q.Left == nil:
		return identity
	}
	left := c.query(q.Left, s, false)
	switch {
	case len(q.Patterns) > 0:
		pattern, inner := c.patterns(q.Patterns, s)
		return binding(left, pattern, c.query(q.Right, inner, tail && left.one != nil && pattern.plain), sharesInput(q.Left))
	case q.Op == gojq.OpPipe:
		return pipe(left, c.query(q.Right, s, tail && left.one != nil))
	case q.Op == gojq.OpComma:
		return comma(left, c.query(q.Right, s, tail))
	}
	right := c.query(q.Right, s, false)
	switch {
	case q.Op == gojq.OpAnd:
		return conditional(left, asBoolean(right), constant(false))
	case q.Op == gojq.OpOr:
		return conditional(left, constant(true), asBoolean(right))
	case q.Op == gojq.OpAlt:
		return alternative(left, right)
	case q.Op == gojq.OpModify:
		return modification(left, right)
	case isAssignment(q.Op):
		return assignment(left, right, q.Op, sharesInput(q.Right))
	case q.Op == gojq.OpAdd && left == identity && right.one != nil:
		return extension(right, sharesInput(q.Right))
	default:
		return binary(left, right, operators[q.Op])
	}
}

// queryOr compiles a part that may be left out.
func (c *compiler) queryOr(q *gojq.Query, s *scope, otherwise *node) *node {
	if q == nil {
		return otherwise
	}
	return c.query(q, s, false)
}

// suffixesOf reads .a.b as two suffixes of the identity.
func suffixesOf(term *gojq.Term) []*gojq.Suffix {
	if term.Type == gojq.TermTypeIndex {
		return append([]*gojq.Suffix{{Index: term.Index}}, term.SuffixList...)
	}
	return term.SuffixList
}

func (c *compiler) term(term *gojq.Term, s *scope, tail bool) *node {
	n, suffixes := identity, suffixesOf(term)
	if term.Type != gojq.TermTypeIndex {
		n = c.primary(term, s, tail && len(suffixes) == 0)
	}
	for i := 0; i < len(suffixes); i++ {
		suffix := suffixes[i]
		if suffix.Optional {
			n = attempt(n, empty)
			continue
		}
		// A question mark after an index covers that index alone.
		optional := i+1 < len(suffixes) && suffixes[i+1].Optional
		i += bit(optional)
		if suffix.Iter {
			n = pipe(n, iteration(optional))
		} else {
			n = access(n, c.index(suffix.Index, s), optional)
		}
	}
	return n
}

func (c *compiler) index(index *gojq.Index, s *scope) *node {
	if !index.IsSlice {
		return c.key(index.Name, index.Str, index.Start, s)
	}
	return binary(c.queryOr(index.Start, s, constant(nil)), c.queryOr(index.End, s, constant(nil)),
		func(start, end any) (any, error) { return jsonv.NewObject("start", start, "end", end), nil })
}

// key compiles whichever of a key's three forms is given.
func (c *compiler) key(name string, text *gojq.String, q *gojq.Query, s *scope) *node {
	switch {
	case text != nil:
		return c.text(text, formats["text"], s)
	case q != nil:
		return c.query(q, s, false)
	case isVariable(name):
		return c.variable(name, s)
	default:
		return literal(name)
	}
}

func (c *compiler) primary(term *gojq.Term, s *scope, tail bool) *node {
	switch term.Type {
	case gojq.TermTypeIdentity:
		return identity
	case gojq.TermTypeRecurse:
		return descent
	case gojq.TermTypeNull:
		return constant(nil)
	case gojq.TermTypeTrue, gojq.TermTypeFalse:
		return constant(term.Type == gojq.TermTypeTrue)
	case gojq.TermTypeNumber:
		return constant(numberLiteral(term.Number))
	case gojq.TermTypeString:
		return c.text(term.Str, formats["text"], s)
	case gojq.TermTypeFormat:
		return c.format(term, s)
	case gojq.TermTypeArray:
		return array(c.queryOr(term.Array.Query, s, empty))
	case gojq.TermTypeObject:
		return c.object(term.Object, s)
	case gojq.TermTypeUnary:
		if term.Unary.Op == gojq.OpAdd {
			return c.term(term.Unary.Term, s, false)
		}
		return pipe(c.term(term.Unary.Term, s, false), unary(negate))
	case gojq.TermTypeFunc:
		return c.call(term.Func, s, tail)
	case gojq.TermTypeQuery:
		return c.query(term.Query, s, tail)
	default:
		return c.control(term, s, tail)
	}
}

func (c *compiler) control(term *gojq.Term, s *scope, tail bool) *node {
	switch term.Type {
	case gojq.TermTypeIf:
		return c.branches(append([]*gojq.IfElif{{Cond: term.If.Cond, Then: term.If.Then}}, term.If.Elif...), term.If.Else, s, tail)
	case gojq.TermTypeTry:
		return attempt(c.query(term.Try.Body, s, false), c.queryOr(term.Try.Catch, s, empty))
	case gojq.TermTypeReduce:
		r := term.Reduce
		pattern, inner := c.patterns(r.Patterns, s)
		return reduction(c.query(r.Query, s, false), pattern, c.query(r.Start, s, false), c.query(r.Update, inner, false))
	case gojq.TermTypeForeach:
		f := term.Foreach
		pattern, inner := c.patterns(f.Patterns, s)
		return iterationWithState(c.query(f.Query, s, false), pattern, c.query(f.Start, s, false),
			c.query(f.Update, inner, false), c.queryOr(f.Extract, inner, identity))
	case gojq.TermTypeLabel:
		return labelled(c.query(term.Label.Body, s.withFrame("label "+term.Label.Ident), false))
	case gojq.TermTypeBreak:
		label := s.find("label " + term.Break)
		if label == nil {
			return c.flaw("the label %s is not defined", term.Break)
		}
		levels := s.levelsTo(label)
		return &node{each: func(env *frame, _ any, _ *trail, _ emit) error { return env.up(levels) }}
	default:
		return c.flaw("%s is not supported", term)
	}
}

func (c *compiler) branches(cases []*gojq.IfElif, otherwise *gojq.Query, s *scope, tail bool) *node {
	switch {
	case len(cases) == 0 && otherwise == nil:
		return identity
	case len(cases) == 0:
		return c.query(otherwise, s, tail)
	}
	condition := c.query(cases[0].Cond, s, false)
	tail = tail && condition.one != nil
	return conditional(condition, c.query(cases[0].Then, s, tail), c.branches(cases[1:], otherwise, s, tail))
}
