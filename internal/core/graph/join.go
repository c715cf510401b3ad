package graph

import (
	"cmp"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Joined returns the newest attempt of each task that a JOIN names and that has an attempt.
func Joined(source Source, join *state.Task, node *plan.Node) []*state.Task {
	if join.Join.Fork != 0 {
		return children(source, join.Join.Fork)
	}
	var joined []*state.Task
	for _, ref := range node.Task.JoinOn {
		if t := Named(source, join, node, ref); t != nil {
			joined = append(joined, t)
		}
	}
	return joined
}

// Named returns the attempt that a join means by ref, or nil: the newest in the passes that they share.
func Named(source Source, join *state.Task, node *plan.Node, ref string) *state.Task {
	awaited, depth := node.Awaits(ref)
	shared := join.Scope[:len(join.Scope)-len(node.Loops)+depth]
	if awaited == ref {
		if t := NewestIn(source, ref, shared); t != nil {
			return t
		}
	} else if t := NewestUnder(source, ref, shared); t != nil && len(t.Scope.Batches()) <= len(shared) {
		return t
	}
	// A skipped task has one attempt, outside every pass.
	if t := NewestIn(source, ref, nil); t != nil && t.Status == model.TaskSkipped {
		return t
	}
	return nil
}

// children returns the newest attempt of each child of a dynamic fork, in the order that they were forked.
func children(source Source, fork int) []*state.Task {
	var newest []*state.Task
	position := map[string]int{}
	for _, t := range forkedAttempts(source, fork) {
		if at, seen := position[t.Ref]; seen {
			newest[at] = t
		} else if t.Forked() {
			position[t.Ref] = len(newest)
			newest = append(newest, t)
		}
	}
	return newest
}

// forkedAttempts reads a dynamic fork's attempts as far as the last attempt of every child.
// It asks for no more than must be there, or the store would look through the rest of the run.
func forkedAttempts(source Source, fork int) (attempts []*state.Task) {
	const rounds = 16
	rest := state.Select{Fork: fork, After: fork}
	if own := cmp.Or(source.Select(state.Select{Numbers: []int{fork}})...); own != nil {
		missing := own.Fan.Spawned
		for range rounds {
			if missing <= 0 {
				return attempts
			}
			rest.Limit = missing
			page := source.Select(rest)
			for _, t := range page {
				rest.After = t.N
				if t.Forked() && !t.Retried {
					missing--
				}
			}
			attempts = append(attempts, page...)
			if len(page) < rest.Limit {
				return attempts
			}
		}
	}
	rest.Limit = 0
	return append(attempts, source.Select(rest)...)
}
