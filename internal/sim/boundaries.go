package sim

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (a *generator) forEach(at spot) []object {
	items, size := a.between(0, 5-at.depth), oneOf(a.random, 1, 1, 2)
	batches := (items + size - 1) / size
	task := a.task(at, model.TypeForEach, object{
		"items": make([]int, items), "batchSize": size, "maxConcurrency": oneOf(a.random, 1, 2, 10),
		"toleratedFailures": oneOf(a.random, 0, 0, 1), "failFast": a.chance(0.3), "batches": batches,
	})
	inside := spot{at.depth + 1, at.repeats * max(batches, 1)}
	var body []object
	if a.chance(0.5) { // a sharded job
		body = a.subWorkflow(inside)
	}
	task["loopOver"] = append(body, a.list(inside.depth, inside.repeats, 2-len(body))...)
	return []object{task}
}

func (a *generator) dag(at spot) []object {
	task := a.task(at, model.TypeDAG, object{})
	var members []object
	for range a.between(2, 4) {
		write := oneOf(a.random, (*generator).worker, (*generator).worker, (*generator).subWorkflow, (*generator).script, (*generator).builtin, (*generator).loop, (*generator).forEach)
		member, needs := write(a, spot{at.depth + 1, at.repeats})[0], []string{}
		for _, earlier := range members {
			if a.chance(0.4) {
				needs = append(needs, refOf(earlier))
			}
		}
		a.undoable(member, "$")
		member["dependsOn"], members = needs, append(members, member)
	}
	a.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	task["tasks"] = members
	return []object{task}
}

// unitOf numbers the batch or member that an attempt of a failure boundary is in.
func unitOf(t *state.Task) int {
	if t.Member != 0 {
		return t.Member
	}
	return t.Scope.Batches().Innermost().Number
}

// boundariesHoldLimits holds that nothing goes on in a FOR_EACH or DAG that is over, and that batches and members start only when they may.
func boundariesHoldLimits(w *world, r *run) error {
	if !r.open() || r.Undo.Active() {
		return nil
	}
	busy := map[int][]int{}
	for _, t := range r.tasks {
		if t.Boundary == 0 || t.Settled {
			continue
		}
		boundary := r.task(t.Boundary)
		if boundary == nil || boundary.Settled {
			return fmt.Errorf("%s goes on though its failure boundary is over", describeTask(t))
		}
		if r.Generation > 0 {
			continue
		}
		if !slices.Contains(busy[boundary.N], unitOf(t)) {
			busy[boundary.N] = append(busy[boundary.N], unitOf(t))
		}
		if limit := hint(w.oracle.node(boundary).Task, "maxConcurrency"); limit > 0 && len(busy[boundary.N]) > limit {
			return fmt.Errorf("%s runs the batches %v at once, and its limit is %d", describeTask(boundary), busy[boundary.N], limit)
		}
		for _, ref := range w.oracle.node(t).Task.DependsOn {
			need := r.newest(ref, t.Scope)
			if r.upgraded() && (need == nil || t.RetryCount > 0 || r.Skills.Total > 0 || r.upgrades.moments[len(r.upgrades.moments)-1].had(t)) {
				continue // it may have begun under other dependencies
			}
			if !slices.Contains(r.Skipped, ref) && (need == nil || !need.Final() || !need.Status.Successful()) {
				return fmt.Errorf("%s did not wait for %s", describeTask(t), ref)
			}
		}
	}
	return nil
}

// units walks the batches or members of a failure boundary that has completed, but for those with a failure.
func (k *walk) units(task *model.WorkflowTask, boundary *state.Task) error {
	if boundary.Status != model.TaskCompleted || boundary.WorkerID == overruler {
		return nil
	}
	halted := 0
	for unit := 1; unit <= max(hint(task, "batches"), len(task.Tasks)); unit++ {
		number := unit
		if task.Type == model.TypeDAG {
			number = k.memberNumber(boundary, task.Tasks[unit-1].TaskReferenceName)
		}
		failures := slices.DeleteFunc(slices.Clone(k.tasks), func(t *state.Task) bool {
			return t.Boundary != boundary.N || unitOf(t) != number || t.Retried || t.Rewound || t.Status.Successful()
		})
		if slices.ContainsFunc(failures, func(t *state.Task) bool { return t.Halt != state.NotHalted }) {
			halted++
		}
		tasks, scope := task.LoopOver, append(slices.Clip(boundary.Scope), state.Pass{Loop: boundary.N, Number: unit, Batch: true})
		if task.Type == model.TypeDAG {
			tasks, scope = task.Tasks[unit-1:unit], boundary.Scope
		}
		if failures == nil {
			if err := k.list(tasks, scope); err != nil {
				return err
			}
		}
	}
	if halted > hint(task, "toleratedFailures") {
		return fmt.Errorf("%s completed though %d of its units failed", describeTask(boundary), halted)
	}
	return nil
}
