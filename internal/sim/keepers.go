package sim

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (a *author) forEach(at spot) []object {
	items, size := a.between(0, 5-at.depth), oneOf(a.dice, 1, 1, 2)
	batches := (items + size - 1) / size
	task := a.task(at, model.TypeForEach, object{
		"items": make([]int, items), "batchSize": size, "maxConcurrency": oneOf(a.dice, 1, 2, 10),
		"toleratedFailures": oneOf(a.dice, 0, 0, 1), "failFast": a.chance(0.3), "batches": batches,
	})
	inside := spot{at.depth + 1, at.repeats * max(batches, 1)}
	var body []object
	if a.chance(0.5) { // a sharded job
		body = a.subWorkflow(inside)
	}
	task["loopOver"] = append(body, a.list(inside.depth, inside.repeats, 2-len(body))...)
	return []object{task}
}

func (a *author) dag(at spot) []object {
	task := a.task(at, model.TypeDAG, object{})
	var members []object
	for range a.between(2, 4) {
		write := oneOf(a.dice, (*author).worker, (*author).worker, (*author).subWorkflow, (*author).script, (*author).builtin, (*author).loop, (*author).forEach)
		member, needs := write(a, spot{at.depth + 1, at.repeats})[0], []string{}
		for _, earlier := range members {
			if a.chance(0.4) {
				needs = append(needs, refOf(earlier))
			}
		}
		member["dependsOn"], members = needs, append(members, member)
	}
	a.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	task["tasks"] = members
	return []object{task}
}

// unitOf numbers the batch or member that a record of a keeper is in.
func unitOf(t *state.Task) int {
	if t.Member != 0 {
		return t.Member
	}
	return t.Scope.Batches().Innermost().Number
}

// keepersKeepBounds holds that nothing goes on in a FOR_EACH or DAG that is over, and that batches and members wait their turn.
func keepersKeepBounds(w *world, r *run) error {
	if !r.open() {
		return nil
	}
	busy := map[int][]int{}
	for _, t := range r.tasks {
		if t.Boundary == 0 || t.Settled {
			continue
		}
		keeper := r.task(t.Boundary)
		if keeper == nil || keeper.Settled {
			return fmt.Errorf("%s goes on though its keeper is over", describeTask(t))
		}
		if r.Generation > 0 {
			continue
		}
		if !slices.Contains(busy[keeper.N], unitOf(t)) {
			busy[keeper.N] = append(busy[keeper.N], unitOf(t))
		}
		if limit := hint(w.ledger.node(keeper).Task, "maxConcurrency"); limit > 0 && len(busy[keeper.N]) > limit {
			return fmt.Errorf("%s runs the batches %v at once, and its limit is %d", describeTask(keeper), busy[keeper.N], limit)
		}
		for _, ref := range w.ledger.node(t).Task.DependsOn {
			if need := r.newest(ref, t.Scope); !slices.Contains(r.Skipped, ref) && (need == nil || !need.Final() || !need.Status.Successful()) {
				return fmt.Errorf("%s did not wait for %s", describeTask(t), ref)
			}
		}
	}
	return nil
}

// units walks the batches or members of a keeper that has completed, but for those with a failure.
func (k *walk) units(task *model.WorkflowTask, keeper *state.Task) error {
	if keeper.Status != model.TaskCompleted || keeper.WorkerID == overruler {
		return nil
	}
	halted := 0
	for unit := 1; unit <= max(hint(task, "batches"), len(task.Tasks)); unit++ {
		var failures []*state.Task
		for _, t := range k.tasks {
			if t.Boundary == keeper.N && unitOf(t) == unit && !t.Retried && !t.Status.Successful() {
				failures = append(failures, t)
			}
		}
		if slices.ContainsFunc(failures, func(t *state.Task) bool { return t.Halt != state.NotHalted }) {
			halted++
		}
		tasks, scope := task.LoopOver, append(slices.Clip(keeper.Scope), state.Pass{Loop: keeper.N, Number: unit, Batch: true})
		if task.Type == model.TypeDAG {
			tasks, scope = task.Tasks[unit-1:unit], keeper.Scope
		}
		if failures == nil {
			if err := k.list(tasks, scope); err != nil {
				return err
			}
		}
	}
	if halted > hint(task, "toleratedFailures") {
		return fmt.Errorf("%s completed though %d of its units failed", describeTask(keeper), halted)
	}
	return nil
}
