package sim

import (
	"context"
	"testing"

	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// slowTasks has a task for each way in which the flow runs a script.
func slowTasks() map[string]object {
	loop := taskJSON("slow", model.TypeDoWhile, "loopOver", []object{taskJSON("pass", model.TypeNoop)}, "loopCondition", slowScript,
		"inputParameters", object{"passes": 1})
	return map[string]object{
		"INLINE":   taskJSON("slow", model.TypeInline, "inputParameters", object{"expression": slowScript}),
		"jq":       taskJSON("slow", model.TypeJQ, "inputParameters", object{"queryExpression": slowScript}),
		"SWITCH":   taskJSON("slow", model.TypeSwitch, "evaluatorType", "javascript", "expression", slowScript, "decisionCases", object{"a": []object{}}),
		"DO_WHILE": loop,
	}
}

// promptly holds a call to a second of the simulation's time.
func (s scene) promptly(what string, request func(context.Context, *engine.Engine) error) {
	began := s.now
	err := s.call(what, request)
	s.expect(err == nil && s.now-began < 1000, "to %s at once, not after %d ms: %v", what, s.now-began, err)
}

func (s scene) completePromptly(r *run, name string) {
	s.promptly("complete "+name, func(ctx context.Context, e *engine.Engine) error {
		return e.Tasks.Update(ctx, s.workers.result(s.attempt(r, name), model.TaskCompleted))
	})
}

func (s scene) expectOneSlowScript(r *run) {
	s.expect(r.open(), "the run to wait for its script")
	s.sleep(slowScriptMillis + 300)
	s.expect(r.Status == model.WorkflowCompleted, "the run to go on as the script ends, not to be %s", r.Status)
	s.expect(s.tally[slowScript] == 1, "the script to run once, not %d times", s.tally[slowScript])
}

func TestAStartDoesNotWaitForAScript(t *testing.T) {
	for name, slow := range slowTasks() {
		t.Run(name, func(t *testing.T) {
			runScenario(t, 0, func(s scene) {
				request := decode(object{"name": "scenario", "workflowDef": object{"name": "scenario", "tasks": []object{slow}}}, new(model.StartWorkflowRequest))
				s.promptly("start", func(ctx context.Context, e *engine.Engine) error {
					_, err := e.Start(ctx, request)
					return err
				})
				s.expectOneSlowScript(s.oracle.runs[0])
			})
		})
	}
}

func TestAResultWaitsNeitherForTheScriptAfterItNorForOneBesideIt(t *testing.T) {
	for name, slow := range slowTasks() {
		t.Run(name, func(t *testing.T) {
			runScenario(t, 0, func(s scene) {
				r := s.begin(fork([]object{human("first"), slow}, []object{human("beside")}), join([]string{"slow", "beside"}))
				s.completePromptly(r, "first")
				s.completePromptly(r, "beside")
				s.expectOneSlowScript(r)
			})
		})
	}
}

func TestEqualSlowScriptsRunOnceEach(t *testing.T) {
	var branches [][]object
	for _, ref := range []string{"a", "b", "c"} {
		branches = append(branches, []object{taskJSON(ref, model.TypeSwitch, "evaluatorType", "javascript", "expression", slowScript, "decisionCases", object{"a": []object{}})})
	}
	runScenario(t, 0, func(s scene) {
		r := s.begin(fork(branches...), join([]string{"a", "b", "c"}))
		s.sleep(3*slowScriptMillis + 1000)
		s.expect(r.Status == model.WorkflowCompleted && s.tally[slowScript] == 3, "3 evaluations, not %d in a run that is %s", s.tally[slowScript], r.Status)
	})
}
