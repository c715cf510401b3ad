// Package jq evaluates jq queries over jsonv values, so that objects keep the order of their keys.
//
// gojq parses a query, and this package compiles its syntax tree to closures. The language is that of
// jq 1.8, except where docs/reference/scripts.md says that Conductor's answer is given instead.
//
// A value is nil, bool, string, []any, *jsonv.Object or a number: an int, a float64 that no int equals,
// or a jsonv.Number, which is a number that has not been computed with, or an integer past an int's range.
//
// Nothing here bounds time or memory: the caller runs a query in a process that it can end.
package jq

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Query is a compiled query. It is safe for concurrent use.
type Query struct {
	root  *node
	flaws []string
	// needs is the part of an input that decides the outputs.
	needs *jsonv.Part
}

// Compile fails only for bad syntax. See Flaws for the rest.
func Compile(source string) (*Query, error) {
	tree, err := parse(source)
	if err != nil {
		return nil, err
	}
	if len(tree.Imports) > 0 {
		return nil, errors.New("a query cannot import or include a module")
	}
	c := compiler{library: map[string]*function{}}
	root := c.query(tree, nil, false)
	return &Query{root: root, flaws: c.flaws, needs: new(needs).query(tree, whole)}, nil
}

// Flaws name the parts of the query that fail whenever they are reached, such as an unknown function.
// The rest of it runs nonetheless, as it does on Conductor.
func (q *Query) Flaws() []string { return q.flaws }

// Run returns the query's outputs as a JSON list. It decodes only what the query needs of the input.
func (q *Query) Run(input jsonv.Node) ([]byte, error) {
	outputs, err := q.run(input.Decode(q.needs))
	if err != nil && q.needs != whole { // the message may show what was left out
		return q.run(input.Decode(whole))
	}
	return outputs, err
}

// run leaves its input unchanged.
func (q *Query) run(input any) ([]byte, error) {
	outputs := encoder{out: []byte{'['}, verbatim: true}
	err := q.root.each(nil, input, nil, func(value any, _ *trail) error {
		outputs.separate('[')
		outputs.value(value)
		return nil
	})
	if err != nil && !errors.Is(err, errHalt) {
		return nil, err
	}
	return append(outputs.out, ']'), nil
}
