package jq

import (
	"maps"
	"slices"
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// needs works back from what is needed of a filter's outputs to what is needed of its input. A filter that it
// does not know needs everything. So does a catch, since an error's message may show any part of a value.
type needs struct{ unions int }

// maxUnions bounds the work on a query whose paths multiply.
const maxUnions = 10_000

var (
	whole = jsonv.Whole
	// surface is a value without what its children hold.
	surface = new(jsonv.Part)
)

func each(part *jsonv.Part) *jsonv.Part {
	if part == whole {
		return whole
	}
	return &jsonv.Part{Each: part}
}

func named(name string, part *jsonv.Part) *jsonv.Part {
	return &jsonv.Part{Named: map[string]*jsonv.Part{name: part}}
}

func (n *needs) union(a, b *jsonv.Part) *jsonv.Part {
	n.unions++
	switch {
	case a == nil, a == b:
		return b
	case b == nil:
		return a
	case a == whole, b == whole, n.unions > maxUnions:
		return whole
	}
	both := &jsonv.Part{Each: n.union(a.Each, b.Each)}
	if len(a.Named)+len(b.Named) > 0 {
		both.Named = map[string]*jsonv.Part{}
		maps.Copy(both.Named, a.Named)
		maps.Copy(both.Named, b.Named)
	}
	for _, name := range slices.Sorted(maps.Keys(both.Named)) {
		both.Named[name] = n.union(a.Child(name), b.Child(name))
	}
	return both
}

// anyChild is what a value must have to stand anywhere in a list or an object.
func (n *needs) anyChild(container *jsonv.Part) *jsonv.Part {
	part := n.union(surface, container.Each)
	for _, name := range slices.Sorted(maps.Keys(container.Named)) {
		part = n.union(part, container.Named[name])
	}
	return part
}

// all is for filters, of which some may be left out, that get the same input.
func (n *needs) all(out *jsonv.Part, queries ...*gojq.Query) *jsonv.Part {
	in := surface
	for _, q := range queries {
		if q != nil {
			in = n.union(in, n.query(q, out))
		}
	}
	return in
}

func (n *needs) query(q *gojq.Query, out *jsonv.Part) *jsonv.Part {
	if len(q.FuncDefs) > 0 { // they may hide builtins
		return whole
	}
	switch q = asConductorReads(q); {
	case q.Term != nil:
		return n.term(q.Term, out)
	case q.Left == nil:
		return out
	case len(q.Patterns) > 0:
		return n.union(n.query(q.Left, whole), n.query(q.Right, out))
	case q.Op == gojq.OpPipe:
		return n.query(q.Left, n.query(q.Right, out))
	case q.Op == gojq.OpComma, q.Op == gojq.OpAlt:
		return n.all(out, q.Left, q.Right)
	case q.Op == gojq.OpAnd, q.Op == gojq.OpOr:
		return n.all(surface, q.Left, q.Right)
	case operators[q.Op] != nil && !isAssignment(q.Op):
		return n.all(whole, q.Left, q.Right)
	}
	return whole
}

func (n *needs) term(term *gojq.Term, out *jsonv.Part) *jsonv.Part {
	forKeys := surface
	for _, suffix := range slices.Backward(suffixesOf(term)) {
		if index := suffix.Index; index != nil {
			forKeys = n.union(forKeys, n.union(n.text(index.Str), n.all(whole, index.Start, index.End)))
			out = n.indexed(index, out)
		} else if suffix.Iter {
			out = each(out)
		}
	}
	return n.union(forKeys, n.primary(term, out))
}

func (n *needs) indexed(index *gojq.Index, out *jsonv.Part) *jsonv.Part {
	if index.IsSlice {
		return each(n.anyChild(out))
	}
	if name, ok := literalName(index.Name, index.Str); ok {
		return named(name, out)
	}
	if q := index.Start; q != nil && q.Term != nil && len(q.Term.SuffixList) == 0 {
		if name, ok := literalName("", q.Term.Str); ok && q.Term.Type == gojq.TermTypeString {
			return named(name, out)
		}
		if position, err := strconv.Atoi(q.Term.Number); err == nil && position >= 0 {
			return named(strconv.Itoa(position), out)
		}
	}
	return whole
}

func literalName(name string, text *gojq.String) (string, bool) {
	if text != nil {
		return text.Str, text.Queries == nil
	}
	return name, name != "" && !isVariable(name)
}

func (n *needs) text(text *gojq.String) *jsonv.Part {
	if text == nil {
		return surface
	}
	return n.all(whole, text.Queries...)
}

func (n *needs) primary(term *gojq.Term, out *jsonv.Part) *jsonv.Part {
	switch term.Type {
	case gojq.TermTypeIdentity, gojq.TermTypeIndex:
		return out
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return surface
	case gojq.TermTypeString:
		return n.text(term.Str)
	case gojq.TermTypeArray:
		return n.all(n.anyChild(out), term.Array.Query)
	case gojq.TermTypeObject:
		return n.object(term.Object, n.anyChild(out))
	case gojq.TermTypeUnary:
		return n.term(term.Unary.Term, whole)
	case gojq.TermTypeFunc:
		return n.call(term.Func, out)
	case gojq.TermTypeQuery:
		return n.query(term.Query, out)
	case gojq.TermTypeIf:
		return n.branches(term.If, out)
	case gojq.TermTypeReduce:
		return n.all(whole, term.Reduce.Query, term.Reduce.Start)
	case gojq.TermTypeTry:
		if term.Try.Catch == nil {
			return n.query(term.Try.Body, out)
		}
	}
	return whole
}

func (n *needs) branches(choice *gojq.If, out *jsonv.Part) *jsonv.Part {
	in := n.union(n.query(choice.Cond, surface), n.all(out, choice.Then, choice.Else))
	for _, other := range choice.Elif {
		in = n.union(in, n.union(n.query(other.Cond, surface), n.query(other.Then, out)))
	}
	if choice.Else == nil {
		return n.union(in, out)
	}
	return in
}

func (n *needs) object(object *gojq.Object, member *jsonv.Part) *jsonv.Part {
	in := surface
	for _, entry := range object.KeyVals {
		switch name, isLiteral := literalName(entry.Key, entry.KeyString); {
		case entry.Val != nil:
			forKey := n.union(n.text(entry.KeyString), n.all(whole, entry.KeyQuery))
			in = n.union(in, n.union(forKey, n.query(entry.Val, member)))
		case isLiteral:
			in = n.union(in, named(name, member))
		case !isVariable(entry.Key):
			return whole
		}
	}
	return in
}

func (n *needs) call(call *gojq.Func, out *jsonv.Part) *jsonv.Part {
	if isVariable(call.Name) {
		return surface
	}
	switch args := call.Args; signature(call.Name, len(args)) {
	case "length/0", "keys/0", "keys_unsorted/0", "type/0", "not/0", "empty/0":
		return surface
	case "has/1":
		return n.query(args[0], whole)
	case "select/1":
		return n.union(out, n.query(args[0], surface))
	case "map/1":
		return each(n.query(args[0], n.anyChild(out)))
	case "any/1", "all/1":
		return each(n.query(args[0], surface))
	case "first/0":
		return named("0", out)
	case "last/0":
		return each(out)
	case "first/1", "last/1":
		return n.query(args[0], out)
	case "limit/2":
		return n.union(n.query(args[0], whole), n.query(args[1], out))
	case "reverse/0":
		return each(n.anyChild(out))
	case "min_by/1", "max_by/1":
		return each(n.union(out, n.query(args[0], whole)))
	case "sort_by/1", "unique_by/1":
		return each(n.union(n.anyChild(out), n.query(args[0], whole)))
	case "group_by/1":
		return each(n.union(n.anyChild(n.anyChild(out)), n.query(args[0], whole)))
	}
	return whole
}
