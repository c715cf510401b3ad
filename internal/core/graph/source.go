// Package graph answers questions about one run from its plan and its attempts, for the decider and for readers alike.
//
// It finds the attempt that a reference name means (source.go, join.go), tallies the units of a failure boundary
// (tally.go), and assembles the inputs and outputs of loops, joins and forks, which store only counters (assemble.go).
//
// The caller supplies a Source, and calls inside Catch: a read that fails does not return, but calls Abort.
package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Source gives the attempts of one run.
type Source interface {
	Select(selection state.Select) []*state.Task
	Open(payload state.Payload) *jsonv.Doc
	Plan(hash string) *plan.Plan
}

// NodeOf returns the task that an attempt behaves as.
func NodeOf(source Source, t *state.Task) *plan.Node {
	if t.Shape != "" {
		return source.Plan(t.Shape).First
	}
	if t.Undoes != 0 {
		return source.Plan(t.Plan).Undoing(t.PlanRef())
	}
	return source.Plan(t.Plan).Node(t.PlanRef())
}

// Paged yields a selection in the order of N, and holds only a page of it at a time. Pages double from first to longest.
func Paged(source Source, s state.Select, first, longest int) iter.Seq[*state.Task] {
	return func(yield func(*state.Task) bool) {
		for s.Limit = first; ; s.Limit = min(2*s.Limit, longest) {
			page := source.Select(s)
			for _, t := range page {
				s.After = t.N
				if !yield(t) {
					return
				}
			}
			if len(page) < s.Limit {
				return
			}
		}
	}
}

// NewestOf returns the newest attempt of a selection, or nil.
func NewestOf(source Source, selection state.Select) *state.Task {
	selection.Newest, selection.Limit = true, 1
	return cmp.Or(source.Select(selection)...)
}

// NewestIn returns the newest attempt of a ref in one scope, or nil.
func NewestIn(source Source, ref string, scope state.Scope) *state.Task {
	return NewestOf(source, state.Select{Refs: []string{ref}, Pass: scope.Key(), InPass: true})
}

// NewestUnder returns the newest attempt of a ref in a scope or in any pass within it, or nil. The nil scope is the whole run.
func NewestUnder(source Source, ref string, scope state.Scope) *state.Task {
	return NewestOf(source, state.Select{Refs: []string{ref}, Pass: scope.Key(), Under: len(scope) > 0})
}

// BySeq returns attempts in the order that the API lists them.
func BySeq(tasks []*state.Task) []*state.Task {
	return slices.SortedStableFunc(slices.Values(tasks), func(a, b *state.Task) int { return cmp.Compare(a.Seq, b.Seq) })
}

// Iteration is a loop's current pass, and for other attempts the pass that they are in.
func Iteration(t *state.Task) int {
	if t.Type == model.TypeDoWhile {
		return t.Loop.Pass
	}
	return t.Scope.Innermost().Number
}

// FirstStart is when the first attempt of an attempt's task started.
func FirstStart(t *state.Task) int64 { return cmp.Or(t.FirstStart, t.StartTime) }
