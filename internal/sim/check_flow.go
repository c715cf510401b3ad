package sim

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// keepsOrder holds that a task begins after the one before it, and a JOIN ends after what it joins.
// A reopened child takes its parent's attempt back behind its successors, so reopened runs are left out.
func keepsOrder(w *world, r *run) error {
	if r.Generation > 0 || r.Removal != state.Present {
		return nil
	}
	for _, t := range r.tasks {
		if t.Fork != 0 || t.Status == model.TaskSkipped || t.Retired || t.Undoes != 0 || r.dropped(t) {
			continue
		}
		node := w.oracle.plans[t.Plan].Node(t.Ref)
		var awaited []string
		if node.Before != nil && !node.Before.Is(kind.Fork) && node.Before.Task.DecisionCases == nil {
			awaited = append(awaited, node.Before.Ref)
		}
		if node.Kind == model.TypeJoin && t.Status == model.TaskCompleted && t.WorkerID != overruler && !slices.Contains(r.Skipped, node.Before.Ref) {
			for _, ref := range node.Task.JoinOn {
				// A task that an operator has skipped has ended, whatever goes on around it.
				for joined := node.Plan.Node(ref); joined != nil && !slices.Contains(r.Skipped, joined.Ref); joined = joined.Parent {
					if joined.Parent == node.Before {
						awaited = append(awaited, joined.Ref)
					}
				}
			}
			if fork := r.newest(node.Before.Ref, t.Scope); fork == nil || fork.Fan.Ended < fork.Fan.Width {
				return fmt.Errorf("%s ended before its fork's children", describeTask(t))
			}
		}
		for _, ref := range awaited {
			earlier := r.newest(ref, t.Scope)
			if r.upgraded() && (earlier == nil || earlier.N > t.N && earlier.Plan != t.Plan) { // cameTooLate judges those
				continue
			}
			if !slices.Contains(r.Skipped, ref) && (earlier == nil || !earlier.Final()) {
				return fmt.Errorf("%s did not wait for %s", describeTask(t), ref)
			}
		}
	}
	return nil
}

// ranItsDefinition walks a completed run's definition beside its attempts, without the plan's links.
func ranItsDefinition(w *world, r *run) error {
	if r.Name == agentName { // its model, and not the generator, says how many passes and children it has
		return nil
	}
	if r.Status != model.WorkflowCompleted || r.Terminator != 0 || r.Removal != state.Present {
		return nil
	}
	walk := &walk{run: r, plans: w.oracle.plans, called: map[int]bool{}}
	if err := walk.list(w.oracle.plans[r.Plan].Def.Tasks, nil); err != nil {
		return err
	}
	if err := walk.skillsAt(state.SkillAnchor{}, nil, nil); err != nil {
		return err
	}
	for _, t := range r.tasks {
		switch {
		case t.Retried || t.Status == model.TaskSkipped || r.dropped(t) || t.Boundary != 0 || t.Rewound || t.Undoes != 0:
		case !t.Status.Successful():
			return fmt.Errorf("%s did not succeed", describeTask(t))
		case !t.IsSkill() && !walk.called[t.N] && !walk.called[t.Fork]:
			return fmt.Errorf("nothing called for %s", describeTask(t))
		}
	}
	return nil
}

type walk struct {
	*run
	plans  map[string]*plan.Plan
	called map[int]bool
}

func (k *walk) list(tasks []*model.WorkflowTask, scope state.Scope) error {
	for at, task := range tasks {
		t := k.newest(task.TaskReferenceName, scope)
		for _, anchor := range []state.SkillAnchor{{Before: task.TaskReferenceName}, {After: task.TaskReferenceName}} {
			if err := k.skillsAt(anchor, scope, t); err != nil {
				return err
			}
		}
		if slices.Contains(k.Skipped, task.TaskReferenceName) || t == nil && k.cameTooLate(tasks, at, scope) {
			continue
		}
		if t == nil {
			return fmt.Errorf("%s%s never ran", task.TaskReferenceName, scope.Suffix())
		}
		k.called[t.N] = true
		if err := k.inside(task, t); err != nil {
			return err
		}
	}
	return nil
}

func (k *walk) inside(task *model.WorkflowTask, t *state.Task) error {
	switch task.Type {
	case model.TypeSwitch, model.TypeDecision:
		if t.Status == model.TaskCompleted {
			return k.list(k.chosen(task, t), t.Scope)
		}
	case model.TypeForkJoin:
		for _, branch := range task.ForkTasks {
			if err := k.list(branch, t.Scope); err != nil {
				return err
			}
		}
	case model.TypeForkJoinDynamic:
		children := 0
		for _, child := range k.tasks {
			if child.Fork == t.N && child.Forked() && !child.Retried {
				children++
			}
		}
		if width := hint(k.plans[t.Plan].Node(t.PlanRef()).Task, "width"); children != width { // an earlier version may have made it
			return fmt.Errorf("%s has %d children, not %d", describeTask(t), children, width)
		}
	case model.TypeDoWhile:
		return k.passes(task, t)
	case model.TypeForEach, model.TypeDAG:
		return k.units(task, t)
	}
	return nil
}

func (k *walk) chosen(task *model.WorkflowTask, t *state.Task) []*model.WorkflowTask {
	selected := textIn(k.data(t.Input), "case")
	for _, option := range task.DecisionCases {
		if option.Value == selected && (len(option.Tasks) > 0 || task.Type == model.TypeSwitch) {
			return option.Tasks
		}
	}
	return task.DefaultCase
}

func (k *walk) passes(task *model.WorkflowTask, t *state.Task) error {
	if t.Status == model.TaskCompleted && t.WorkerID != overruler && t.Loop.Pass != hint(task, "passes") {
		return fmt.Errorf("%s should have made %d passes", describeTask(t), hint(task, "passes"))
	}
	if t.Loop.Dropped > 0 && t.Loop.Dropped > hint(task, "passes")-hint(task, "keepLastN") {
		return fmt.Errorf("%s dropped a pass that it should keep", describeTask(t))
	}
	for pass := t.Loop.Dropped + 1; pass <= t.Loop.Pass; pass++ {
		if err := k.list(task.LoopOver, t.Scope.Within(t.N, pass)); err != nil {
			return err
		}
	}
	return nil
}

// hint reads a number that the generator left in a task's parameters.
func hint(task *model.WorkflowTask, key string) int { return numberIn(task.InputParameters, key) }
