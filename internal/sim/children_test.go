package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// shard's child has a task "read" that completes by itself, and then a HUMAN task, "store".
func shard(ref string, fields ...any) object {
	def := object{"name": "shard", "tasks": []object{taskJSON("read", model.TypeNoop), human("store")}}
	return taskJSON(ref, model.TypeSubWorkflow, append(fields, "subWorkflowParam", object{"name": "shard", "workflowDefinition": def})...)
}

func forEach(batches, atOnce int, body ...object) object {
	return taskJSON("each", model.TypeForEach, "loopOver", body,
		"inputParameters", object{"items": make([]int, batches), "batches": batches, "maxConcurrency": atOnce})
}

func (s scene) shards(keep func(*run) bool) []*run {
	return slices.DeleteFunc(slices.Clone(s.oracle.runs), func(r *run) bool { return r.Name != "shard" || !keep(r) })
}

// storeAll ends the open shards one by one until there are none, and returns the most that were open at once.
func (s scene) storeAll(status model.TaskStatus) (widest int) {
	for open := s.shards((*run).open); len(open) > 0 && !s.over; open = s.shards((*run).open) {
		widest = max(widest, len(open))
		s.end(open[0], "store", status)
	}
	return widest
}

func TestAFailedChildGoesOnFromItsFailedTaskOnce(t *testing.T) {
	pair := []object{fork([]object{shard("a")}, []object{shard("b")}), join([]string{"a", "b"})}
	places := map[string]struct {
		tasks          []object
		shards, atOnce int
	}{
		"alone":             {[]object{shard("a")}, 1, 1},
		"fork":              {pair, 2, 2},
		"permissive":        {[]object{shard("a", "permissive", true), shard("b", "permissive", true)}, 2, 2},
		"FOR_EACH":          {[]object{forEach(5, 2, shard("a"))}, 5, 2},
		"forks in FOR_EACH": {[]object{forEach(3, 1, pair...)}, 6, 2},
		"DAG":               {[]object{taskJSON("dag", model.TypeDAG, "tasks", []object{shard("a"), shard("b")})}, 2, 2},
		"in a child": {[]object{taskJSON("sub", model.TypeSubWorkflow, "subWorkflowParam",
			object{"name": "middle", "workflowDefinition": object{"name": "middle", "tasks": []object{forEach(3, 1, shard("a"))}}})}, 3, 1},
	}
	ways := map[string]func(context.Context, scene, *engine.Engine) error{
		"resume": func(ctx context.Context, s scene, e *engine.Engine) error {
			return e.Retry(ctx, s.oracle.runs[0].ID, true)
		},
		"bulk": func(ctx context.Context, s scene, e *engine.Engine) error {
			var ids []string
			for _, r := range slices.Backward(s.oracle.runs) {
				ids = append(ids, r.ID)
			}
			return errors.Join(e.RetryAll(ctx, ids, false)...)
		},
	}
	for place, c := range places {
		for way, send := range ways {
			t.Run(place+" "+way, func(t *testing.T) {
				runScenario(t, 0, func(s scene) {
					r := s.begin(c.tasks...)
					s.storeAll(model.TaskFailed)
					s.expect(r.Status == model.WorkflowFailed, "a failure, not %s", r.Status)
					s.do("retry", func(ctx context.Context, e *engine.Engine) error { return send(ctx, s, e) })
					widest := s.storeAll(model.TaskCompleted)
					s.expect(r.Status == model.WorkflowCompleted && widest == c.atOnce, "success with %d at once, not %s with %d", c.atOnce, r.Status, widest)
					all := s.shards(func(*run) bool { return true })
					s.expect(len(all) == c.shards, "%d shards, not %d", c.shards, len(all))
					for _, child := range all {
						s.expect(len(child.tasks) == 3, "one read and two attempts to store in %s", s.oracle.describeRun(child))
					}
				})
			})
		}
	}
}

func TestAFailedChildInASkillGoesOnToo(t *testing.T) {
	runScenario(t, 0, func(s scene) {
		r := s.begin(human("own"))
		s.giveSkills(r, []model.Raw{encode(object{"id": skillIDs[0], "version": 1, "after": "own", "tasks": []object{shard("a")}})})
		s.end(r, "own", model.TaskCompleted)
		s.storeAll(model.TaskFailed)
		s.control(r, retryDeepest)
		s.storeAll(model.TaskCompleted)
		s.expect(r.Status == model.WorkflowCompleted && len(s.oracle.runs) == 2, "success with one child, not %s with %d", r.Status, len(s.oracle.runs)-1)
	})
}

func TestARemovedChildIsStartedAnewByARetry(t *testing.T) {
	runScenario(t, 0, func(s scene) {
		r := s.begin(forEach(1, 1, shard("a")))
		s.storeAll(model.TaskFailed)
		s.do("remove", func(ctx context.Context, e *engine.Engine) error { return e.Remove(ctx, s.child(r, "a__1").ID, false) })
		s.control(r, retryDeepest)
		s.storeAll(model.TaskCompleted)
		s.expect(r.Status == model.WorkflowCompleted, "success, not %s", r.Status)
	})
}

func TestAReplacedChildCannotBeReopened(t *testing.T) {
	middle := taskJSON("sub", model.TypeSubWorkflow, "subWorkflowParam",
		object{"name": "middle", "workflowDefinition": object{"name": "middle", "tasks": []object{shard("a")}}})
	for name, replace := range map[string]func(scene, *run){
		"retry":   func(s scene, r *run) { s.control(r, retry) },
		"restart": func(s scene, r *run) { s.control(r, restartAsItWas) },
		"rerun":   func(s scene, r *run) { s.rerun(r, "sub") },
	} {
		t.Run(name, func(t *testing.T) {
			runScenario(t, 0, func(s scene) {
				r := s.begin(middle)
				s.storeAll(model.TaskFailed)
				old := slices.Clone(s.oracle.runs[1:])
				replace(s, r)
				for _, child := range old {
					for _, c := range []control{retry, retryDeepest, restartAsItWas, rerun} {
						err := s.call(c.name, func(ctx context.Context, e *engine.Engine) error { return c.send(ctx, s.world, e, child) })
						s.expect(errors.Is(err, fault.ErrConflict) || c.name == rerun.name && errors.Is(err, fault.ErrInvalid), "a conflict, not %v", err)
						s.expect(!child.open(), "%s to leave %s alone", c.name, child.label)
					}
				}
			})
		})
	}
}

func TestAChildIsEitherRetriedOrReplaced(t *testing.T) {
	for lead := range 60 {
		t.Run(fmt.Sprint(lead), func(t *testing.T) {
			runScenario(t, 0, func(s scene) {
				r := s.begin(shard("a"))
				old := s.child(r, "a")
				s.storeAll(model.TaskFailed)
				first, second := old, r
				if lead%2 == 1 {
					first, second = r, old
				}
				s.meanwhile(func() { s.operator.send(first, retry) })
				s.sleep(lead / 2)
				s.operator.send(second, retry)
				s.sleep(500)
				s.expect((old.Generation > 0) != (len(s.oracle.runs) == 3), "the child retried or else replaced, not %s", s.oracle.describeRun(old))
				s.expect(len(s.shards((*run).open)) == 1, "one shard at work, not %d", len(s.shards((*run).open)))
			})
		})
	}
}

func TestCallbacksAreResetInSteps(t *testing.T) {
	var branches [][]object
	for _, delayed := range many(9, model.TypeSimple) {
		delayed["name"], delayed["startDelay"] = taskTypes[0], 3600
		branches = append(branches, []object{delayed})
	}
	runScenario(t, 4, func(s scene) {
		r := s.begin(fork(branches...), join([]string{"t0"}))
		before := r.Revision
		s.control(r, resetCallbacks)
		s.expect(!slices.ContainsFunc(r.tasks, func(t *state.Task) bool { return t.Delayed }), "no delay in %s", s.oracle.describeRun(r))
		s.expect(r.Revision-before == 3, "3 steps of 4 attempts, not %d", r.Revision-before)
		s.control(r, terminate)
	})
}
