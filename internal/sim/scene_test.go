package sim

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// scene plays a written scenario without faults, under all the invariants. Unlike a seed, it outlasts changes to the engine.
type scene struct{ *world }

// runScenario plays a scenario under a few schedules. Whatever it leaves open is then answered, and must end.
func runScenario(t *testing.T, steps int, scenario func(scene)) {
	t.Helper()
	for seed := range uint64(3) {
		var trace strings.Builder
		w := newWorld(seed, &trace)
		w.profile = profile{nodes: 1, steps: steps}
		if err := w.simulate(func() { scenario(scene{w}); w.enterActors() }); err != nil {
			t.Fatalf("%s\n%v", &trace, err)
		}
	}
}

func (s scene) expect(holds bool, format string, args ...any) {
	if !holds {
		s.fail("the scenario", "expected "+format, args...)
	}
}

// do makes a call that must succeed, and gives its consequences time.
func (s scene) do(what string, request func(context.Context, *engine.Engine) error) {
	err := s.call(what, request)
	s.expect(err == nil, "to %s: %v", what, err)
	s.sleep(300)
}

func (s scene) begin(tasks ...object) (r *run) {
	request := decode(object{"name": "scenario", "workflowDef": object{"name": "scenario", "tasks": tasks}}, new(model.StartWorkflowRequest))
	s.do("start", func(ctx context.Context, e *engine.Engine) error {
		id, err := e.Start(ctx, request)
		r = s.oracle.byID[id]
		return err
	})
	return r
}

func (s scene) control(r *run, c control) {
	s.do(c.name+" "+r.label, func(ctx context.Context, e *engine.Engine) error { return c.send(ctx, s.world, e, r) })
}

func (s scene) end(r *run, name string, status model.TaskStatus) {
	s.workers.report(s.attempt(r, name), s.workers.result(s.attempt(r, name), status))
	s.sleep(300)
}

func (s scene) rerun(r *run, name string) {
	s.do("rerun from "+name, func(ctx context.Context, e *engine.Engine) error {
		return e.Rerun(ctx, r.ID, &model.RerunRequest{ReRunFromTaskID: s.attempt(r, name).ID()})
	})
}

// attempt returns the last attempt with a name.
func (s scene) attempt(r *run, name string) (found *state.Task) {
	for _, t := range r.tasks {
		if t.Name() == name {
			found = t
		}
	}
	if found == nil {
		panic(name + " has no attempt in\n" + s.oracle.describeRun(r))
	}
	return found
}

func (s scene) child(r *run, name string) *run { return s.oracle.byID[s.attempt(r, name).Child.ID] }

// task takes further fields as pairs.
func taskJSON(ref, taskType string, fields ...any) object {
	task := object{"name": ref, "taskReferenceName": ref, "type": taskType}
	for i := 0; i < len(fields); i += 2 {
		task[fields[i].(string)] = fields[i+1]
	}
	return task
}

func human(ref string, fields ...any) object { return taskJSON(ref, model.TypeHuman, fields...) }

func fork(branches ...[]object) object {
	return taskJSON("fork", model.TypeForkJoin, "forkTasks", branches)
}

func join(refs []string, fields ...any) object {
	return taskJSON("join", model.TypeJoin, append(fields, "joinOn", refs)...)
}

func loop(ref string, passes, keep int, body ...object) object {
	return taskJSON(ref, model.TypeDoWhile, "loopOver", body, "loopCondition", fmt.Sprintf("$.%s.iteration < %d", ref, passes),
		"inputParameters", object{"passes": passes, "keepLastN": keep})
}

// sub's child has one HUMAN task, "inner".
func sub() object {
	return taskJSON("sub", model.TypeSubWorkflow, "subWorkflowParam",
		object{"name": "child", "workflowDefinition": object{"name": "child", "tasks": []object{human("inner")}}})
}
