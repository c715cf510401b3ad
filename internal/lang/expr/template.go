// Package expr expands ${} templates, whose expressions are JSONPath in Jayway's dialect.
// docs/reference/expressions.md describes the language.
package expr

import "github.com/attacca-engine/attacca/internal/lang/jsonv"

// Env is what the expressions of a template can read.
type Env struct {
	// Root is the value that paths start from. A jsonv.Lazy is assembled only as far as it is read.
	Root any
	// TaskID is the value of CPEWF_TASK_ID. Empty leaves that expression as it is written.
	TaskID string
	// Stored answers workflow.env.NAME. It may be nil.
	Stored func(name string) (string, bool)
	// Process answers a bare name before Root does. It may be nil.
	Process func(name string) (string, bool)
	// Disarmed tells which secrets' expressions to disarm in what a path reads, given the members that the path
	// starts with and whether it has read a string. It may be nil.
	Disarmed func(path []string, isText bool) func(secret string) bool
	// FromData is for a template that was itself data. It can name a secret only in the plain form that Disarm knows.
	FromData bool
	// MaxBytes bounds the text built by one Expand. Zero means DefaultMaxBytes.
	MaxBytes int
	// Effort, unless nil, gains about the steps that an Expand took. It does not depend on the clock.
	Effort *int
}

// Template is a JSON value whose strings may hold expressions. It is safe for concurrent use.
type Template struct {
	root node
}

// node is a value with holes to fill. Without text or holes it is the constant value.
type node struct {
	value any
	text  text
	holes []hole
}

// hole is a member (key) or an item (index) that depends on an expression.
type hole struct {
	key   string
	index int
	node  node
}

func (n *node) constant() bool { return n.text == nil && n.holes == nil }

// Compile prepares a jsonv value for expansion. It never fails: an invalid path expands to null.
func Compile(v any) *Template { return &Template{root: compile(v)} }

func compile(v any) node {
	switch v := jsonv.OpenAll(v).(type) {
	case string:
		t := parseText(v, 0)
		if literal, ok := t.literal(); ok {
			return node{value: literal}
		}
		return node{text: t}
	case *jsonv.Object:
		fixed := jsonv.NewObjectSize(v.Len())
		n := node{value: fixed}
		for key, member := range v.All() {
			child := compile(member)
			fixed.Set(key, child.value)
			if !child.constant() {
				n.holes = append(n.holes, hole{key: key, node: child})
			}
		}
		return n
	case []any:
		fixed := make([]any, len(v))
		n := node{value: fixed}
		for i, item := range v {
			child := compile(item)
			fixed[i] = child.value
			if !child.constant() {
				n.holes = append(n.holes, hole{index: i, node: child})
			}
		}
		return n
	default:
		return node{value: v}
	}
}

// Constant reports whether the template holds no expression.
func (t *Template) Constant() bool { return t.root.constant() }

// Expand replaces each expression with its value. It fails, with fault.ErrTooLarge, only when a
// bound is passed. A template that is an object gives a fresh *jsonv.Object which the caller may
// change; everything below that is shared with the template or the Env.
func (t *Template) Expand(env *Env) (any, error) {
	if t.Constant() {
		if o, ok := t.root.value.(*jsonv.Object); ok {
			return o.Clone(), nil
		}
		return t.root.value, nil
	}
	ev := newEvaluator(env)
	v := t.root.expand(ev)
	if ev.env.Effort != nil {
		*ev.env.Effort += ev.effort()
	}
	if ev.err != nil {
		return nil, ev.err
	}
	return v, nil
}

func (n *node) expand(ev *evaluator) any {
	if ev.err != nil {
		return nil
	}
	if n.text != nil {
		return n.text.value(ev)
	}
	if o, ok := n.value.(*jsonv.Object); ok {
		filled := o.Clone()
		for i := range n.holes {
			filled.Set(n.holes[i].key, n.holes[i].node.expand(ev))
		}
		return filled
	}
	filled := append([]any(nil), n.value.([]any)...)
	for i := range n.holes {
		filled[n.holes[i].index] = n.holes[i].node.expand(ev)
	}
	return filled
}

// Truthy reports whether v holds as a condition: only true or a number above 0 does.
func Truthy(v any) bool {
	switch v := jsonv.Open(v).(type) {
	case bool:
		return v
	case jsonv.Number:
		return v.Float64() > 0
	}
	return false
}
