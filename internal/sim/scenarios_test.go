package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func TestARunRetriedBesideATerminateEndsByItAgain(t *testing.T) {
	stop := taskJSON("stop", model.TypeTerminate, "inputParameters", object{"terminationStatus": "FAILED"})
	for name, tasks := range map[string][]object{
		"before the joined task": {fork([]object{human("other")}, []object{stop, human("past")}), join([]string{"other", "past"}), human("next")},
		"joined itself":          {fork([]object{human("other")}, []object{stop}), join([]string{"other", "stop"}), human("next")},
		"in a loop":              {loop("loop", 3, 0, fork([]object{human("other")}, []object{stop}), join([]string{"other"}))},
	} {
		t.Run(name, func(t *testing.T) {
			runScenario(t, 0, func(s scene) {
				r := s.begin(tasks...)
				s.control(r, retry)
				attempts := len(r.tasks)
				s.expect(r.open(), "the cancelled task to get another attempt")
				s.end(r, r.tasks[attempts-1].Name(), model.TaskCompleted)
				s.expect(r.Status == model.WorkflowFailed && len(r.tasks) == attempts, "the TERMINATE to end the run, with no task past it")
			})
		})
	}
}

func TestRerunInAForkWhoseJoinIsSkippedRepeatsWhatFollows(t *testing.T) {
	runScenario(t, 0, func(s scene) {
		r := s.begin(human("first"), fork([]object{human("branch")}), join([]string{"branch"}), human("last"))
		s.do("skip", func(ctx context.Context, e *engine.Engine) error { return e.Skip(ctx, r.ID, "join", nil) })
		s.end(r, "first", model.TaskCompleted)
		s.end(r, "branch", model.TaskFailed)
		s.rerun(r, "branch")
	})
}

func TestARetriedJoinOfAnEarlierPassEnds(t *testing.T) {
	inner := loop("inner", 1, 0, fork([]object{human("work", "permissive", true)}), join([]string{"work"}, "permissive", true))
	inner["optional"] = true
	runScenario(t, 0, func(s scene) {
		r := s.begin(loop("outer", 2, 0, inner))
		s.end(r, "work__1__1", model.TaskFailed)
		s.end(r, "work__2__1", model.TaskCompleted)
		s.control(r, retry)
	})
}

func TestAPassWaitsForTheBodyOfALoopThatTimedOut(t *testing.T) {
	inner := loop("inner", 1, 0, human("work"))
	inner["optional"], inner["taskDefinition"] = true, object{"name": "inner", "responseTimeoutSeconds": 1}
	runScenario(t, 0, func(s scene) {
		r := s.begin(loop("outer", 2, 1, inner))
		s.sleep(1500)
		s.end(r, "work__1__1", model.TaskCompleted)
	})
}

func TestAPassThatIsHalfPrunedStaysGone(t *testing.T) {
	forked := taskJSON("fork", model.TypeForkJoinDynamic, "dynamicForkTasksParam", "tasks", "dynamicForkTasksInputParamName", "inputs",
		"inputParameters", object{"width": 9, "inputs": object{}, "tasks": append(many(8, model.TypeNoop), sub())})
	for name, reopen := range map[string]func(scene, *run){
		"rerun":           func(s scene, r *run) { s.rerun(r, "loop") },
		"child's restart": func(s scene, r *run) { s.control(s.child(r, "sub__1"), restartAsItWas) },
	} {
		t.Run(name, func(t *testing.T) {
			runScenario(t, 1, func(s scene) {
				r := s.begin(loop("loop", 2, 1, forked, join(nil)))
				s.sleep(1000)
				s.spawn(nil, func() { s.end(s.child(r, "sub__1"), "inner", model.TaskCompleted) })
				for r.tasks[0].Loop.Pruned == 0 && !s.over {
					s.sleep(1)
				}
				s.control(r, terminate)
				reopen(s, r)
			})
		})
	}
}

var restartAsItWas = control{name: "restart", send: func(ctx context.Context, _ *world, e *engine.Engine, r *run) error {
	return e.Restart(ctx, r.ID, false)
}}

func many(count int, taskType string) (tasks []object) {
	for i := range count {
		tasks = append(tasks, taskJSON(fmt.Sprintf("t%d", i), taskType))
	}
	return tasks
}

func TestAChildRetriedWhileItsParentIsBeingCancelled(t *testing.T) {
	var branches [][]object
	for _, wide := range append(many(60, model.TypeHuman), sub()) {
		branches = append(branches, []object{wide})
	}
	runScenario(t, 1, func(s scene) {
		r := s.begin(fork(branches...), join([]string{"sub"}))
		child := s.child(r, "sub")
		s.spawn(nil, func() { s.control(r, terminate) })
		for r.open() && !s.over {
			s.sleep(1)
		}
		s.spawn(nil, func() { s.operator.send(child, terminate) })
		for child.open() && !s.over {
			s.sleep(1)
		}
		s.operator.send(child, retry)
	})
}

// Two nodes may deliver one launch. If the slower was refused, its report comes after the child's.
func TestALateRefusalOfALaunchThatSucceededIsIgnored(t *testing.T) {
	runScenario(t, 0, func(s scene) {
		r := s.begin(sub())
		attempt := s.attempt(r, "sub")
		body, err := (&state.Message{Report: &state.Report{To: attempt.Address(), LaunchID: attempt.Child.ID, Refusal: "no place"}}).Encode()
		s.expect(err == nil, "a message: %v", err)
		late := &state.Change{Key: 1, Sent: []state.Envelope{{ID: state.MessageID{From: 1, Seq: 1}, Body: body}}}
		_, err = s.store.Commit(context.Background(), &store.Batch{Now: s.now - store.LeaseMillis, Node: 1, Changes: []*state.Change{late}})
		s.expect(err == nil, "a commit: %v", err)
		s.sleep(1000)
		s.expect(r.open(), "the parent to wait for its child")
	})
}

// A task is read piece by piece, so batches may start between the reading of a FOR_EACH and that of its attempts.
func TestAForEachIsShownBesideBatchesNewerThanItself(t *testing.T) {
	each := taskJSON("each", model.TypeForEach, "loopOver", []object{human("work")},
		"inputParameters", object{"items": []int{1, 2}, "batches": 2, "maxConcurrency": 1})
	runScenario(t, 0, func(s scene) {
		r := s.begin(each)
		earlier := s.attempt(r, "each")
		s.end(r, "work__1", model.TaskCompleted)
		shown := render.NewWriter(graph.NewLoaded(r.tasks, s.oracle.plans), r.Run).Task(nil, earlier)
		s.expect(json.Valid(shown), "JSON, not %s", shown)
	})
}

func TestABatchThatAChildReopensFailsAgainIfItsFailureStands(t *testing.T) {
	body := []object{fork([]object{sub()}, []object{human("bad"), human("past")}), join([]string{"sub", "past"})}
	runScenario(t, 0, func(s scene) {
		r := s.begin(taskJSON("each", model.TypeForEach, "loopOver", body, "inputParameters", object{"items": []int{1}, "batches": 1}))
		s.end(r, "bad__1", model.TaskFailed)
		s.control(s.child(r, "sub__1"), retry)
		s.expect(r.Status == model.WorkflowFailed, "the run to fail again, not to be %s", r.Status)
	})
}
