package sim

import (
	"context"
	"errors"
	"flag"
	"maps"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/model"
)

var rolloutSeeds = flag.Uint64("rollout-seeds", 10, "how many seeds to simulate rollouts with")

// steerRollout repeats a call until it is answered.
func (s scene) steerRollout(what string, call func(context.Context, *rollout.Service) error) {
	for !s.over && errors.Is(s.call(what, func(ctx context.Context, _ *engine.Engine) error { return call(ctx, s.current.node.rollouts) }), fault.ErrUnavailable) {
		s.sleep(100)
	}
}

func (s scene) rolloutNow() (shown *model.Rollout) {
	s.steerRollout("show the rollout", func(ctx context.Context, r *rollout.Service) (err error) {
		shown, err = r.Get(ctx, "risk")
		return err
	})
	return shown
}

func (s scene) createRollout(request object) {
	request["name"], request["workflowName"] = "risk", "scenario"
	request["skill"] = object{"id": skillIDs[0], "version": 1, "after": "first", "optional": true, "tasks": []object{human("check")}}
	s.steerRollout("create the rollout", func(ctx context.Context, r *rollout.Service) error {
		_, err := r.Create(ctx, decode(request, new(model.RolloutRequest)))
		return err
	})
}

// startOrder returns nil if the start was not acknowledged.
func (s scene) startOrder() *run {
	var id string
	if s.call("start", func(ctx context.Context, e *engine.Engine) (err error) {
		def := object{"name": "scenario", "tasks": []object{human("first"), human("last")}}
		id, err = e.Start(ctx, decode(object{"name": "scenario", "workflowDef": def}, new(model.StartWorkflowRequest)))
		return err
	}) != nil {
		return nil
	}
	return s.oracle.byID[id]
}

// expectCounts compares the counts with the marks on the runs.
func (s scene) expectCounts(shown *model.Rollout) {
	marked := map[model.SkillVerdict]int{}
	for _, r := range s.oracle.runs {
		for _, mark := range r.Rollouts {
			marked[mark.Verdict]++
		}
	}
	s.expect(maps.Equal(marked, shown.Counts), "the counts %v to be the marks %v", shown.Counts, marked)
}

// afterEverySweep outlasts the last sweep, and the leases before it.
const afterEverySweep = 120_000

func TestARolloutJudgesAndCountsEachRunOnceUnderFaults(t *testing.T) {
	for seed := range *rolloutSeeds {
		var trace strings.Builder
		w := newWorld(seed, &trace)
		w.nodeFaults, w.steps = true, 0
		if err := w.simulate(func() { scene{w}.rolloutInAStorm(); w.enterActors() }); err != nil {
			t.Fatalf("%s\n%v", &trace, err)
		}
	}
}

func (s scene) rolloutInAStorm() {
	for range 8 {
		s.startOrder()
	}
	s.recovering = false
	for _, act := range []func(*world){(*world).injectNodeFault, func(*world) { s.startOrder(); s.sleep(s.between(0, 900)) }, s.answerOne} {
		s.spawn(nil, func() { s.play(actor{act: act}) })
	}
	s.createRollout(object{"includeFuture": true, "percent": oneOf(s.random, 30, 100), "haltAfterFailures": oneOf(s.random, 0, 1, 2)})
	pause := func(ctx context.Context, r *rollout.Service) error { return r.Pause(ctx, "risk") }
	resume := func(ctx context.Context, r *rollout.Service) error { return r.Resume(ctx, "risk") }
	raise := func(ctx context.Context, r *rollout.Service) error { return r.Raise(ctx, "risk", 100) }
	for range 4 {
		s.sleep(oneOf(s.random, 0, 5, 30, 3000))
		s.steerRollout("steer the rollout", oneOf(s.random, pause, resume, raise))
	}
	s.steerRollout("pause the rollout", pause)
	if r := s.startOrder(); r != nil {
		s.expect(r.history[0].Rollouts == nil, "%s to get nothing from a paused rollout", r.label)
	}
	s.steerRollout("raise the rollout", raise)
	s.steerRollout("resume the rollout", resume)
	if r := s.startOrder(); r != nil && !s.over && s.rolloutNow().State == model.RolloutRunning {
		s.expect(len(r.history[0].Rollouts) == 1, "%s to begin with the skill", r.label)
	}
	s.recovering = true
	if s.sleep(afterEverySweep); s.over {
		return
	}
	shown := s.rolloutNow()
	s.expectCounts(shown)
	for _, r := range s.oracle.runs {
		if shown.State == model.RolloutHalted {
			s.expect(r.Skills.Pending == 0 || !r.open(), "the halt to take the skill back from %s", r.label)
		} else {
			s.expect(!r.open() || len(r.Rollouts) == 1 && r.Rollouts[0].InForce(), "%s to have been judged", r.label)
		}
	}
	s.expect(shown.HaltAfterFailures == 0 || shown.Failures < shown.HaltAfterFailures || shown.State == model.RolloutHalted, "a halt: %+v", shown)
}

// answerOne moves a run on, or fails its skill.
func (s scene) answerOne(*world) {
	s.sleep(s.between(0, 1500))
	if open := s.oracle.openTasks(func(t *state.Task) bool { return t.Type == model.TypeHuman }); len(open) > 0 {
		t, status := oneOf(s.random, open...), model.TaskCompleted
		if t.InSkill != 0 {
			status = model.TaskFailed
		}
		s.workers.report(t, s.workers.result(t, status))
	}
}
