package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// actor is someone outside the engine. Its act is repeated, and must let time pass.
type actor struct {
	act   func(*world)
	count func(profile) int
	// staysOn is true for one that goes on through the recovery.
	staysOn bool
}

var actors = []actor{
	{act: (*world).start, count: always(1)},
	{act: func(w *world) { w.workers.work() }, count: always(4), staysOn: true},
	{act: func(w *world) { w.workers.retire() }, count: func(p profile) int { return min(p.operators, 1) }},
	{act: (*world).answerTasks, count: always(1), staysOn: true},
	{act: (*world).read, count: always(1)},
	{act: (*world).awaitRuns, count: always(1)},
	{act: (*world).publishEvent, count: always(1)},
	{act: (*world).sendSignals, count: always(1)},
	{act: (*world).feedPulls, count: always(1), staysOn: true},
	{act: (*world).provide, count: providers, staysOn: true},
	{act: (*world).runJobs, count: jobActors},
	{act: (*world).feedAwaits, count: always(1), staysOn: true},
	{act: (*world).sendSkills, count: skillSenders},
	{act: (*world).redeployRules, count: actorsOf(withAlerts, 1)},
	{act: (*world).tendSchedule, count: actorsOf(withSchedules, 2)},
	{act: (*world).sweep, count: actorsOf(withRetention, 2), staysOn: true},
	{act: (*world).useFiles, count: actorsOf(withFiles, 2)},
	{act: (*world).useVectors, count: actorsOf(withVectors, 3)},
	{act: (*world).describeJob, count: actorsOf(withRegistration, 3)},
	{act: (*world).importRun, count: actorsOf(withImports, 1)},
	{act: (*world).revise, count: always(1)},
	{act: (*world).upgradeRuns, count: upgraders},
	{act: func(w *world) { w.operator.operate() }, count: func(p profile) int { return p.operators }},
	{act: func(w *world) { w.operator.resumeShards() }, count: func(p profile) int { return min(p.operators, 1) }},
	{act: (*world).injectNodeFault, count: func(p profile) int {
		if p.nodeFaults {
			return 1
		}
		return 0
	}},
}

func always(count int) func(profile) int { return func(profile) int { return count } }

func (w *world) enterActors() {
	for _, a := range actors {
		for range a.count(w.profile) {
			w.spawn(nil, func() { w.play(a) })
		}
	}
}

func (w *world) play(a actor) {
	w.busyActors++
	for !w.over && !w.recovering {
		a.act(w)
	}
	w.busyActors--
	for !w.over && a.staysOn {
		a.act(w)
	}
}

// meanwhile lets an actor do something beside what it does next. The simulation does not rest until that is done.
func (w *world) meanwhile(act func()) {
	w.busyActors++
	w.spawn(nil, func() {
		act()
		w.busyActors--
	})
}

// start is the client that starts runs, sometimes several at once.
func (w *world) start() {
	request := object{
		"name": w.library.workflows[max(w.IntN(workflowCount), w.IntN(workflowCount))].name, "priority": oneOf(w.random, 0, 0, 5),
		"input": object{"pick": oneOf(w.random, picks...), "task": oneOf(w.random, taskTypes...), "pad": padding(w.random)},
	}
	if w.chance(0.2) {
		request["taskToDomain"] = oneOf(w.random, object{"*": "blue"}, object{"alpha": "green,blue,NO_DOMAIN"})
	}
	request["correlationId"] = oneOf(w.random, picks...)
	addIdempotency(w.random, request)
	send := func() {
		var id string
		err := w.call("start "+request["name"].(string), func(ctx context.Context, e *engine.Engine) (err error) {
			id, err = e.Start(ctx, decode(request, new(model.StartWorkflowRequest)))
			return err
		})
		if err == nil && w.oracle.byID[id] == nil {
			w.fail(acknowledged, "the started run %s was never stored", id)
		}
	}
	if w.chance(0.25) {
		w.meanwhile(send)
	}
	send()
	w.sleep(min(w.between(100, 1500*len(w.oracle.runs)/2+500), stuckMillis/2)) // the recovery waits for it
}

// answerTasks is the person who answers the tasks that wait for one, and in the recovery resumes what is paused.
func (w *world) answerTasks() {
	w.sleep(w.between(100, 700))
	awaited := w.oracle.openTasks(func(t *state.Task) bool {
		if t.BetweenCalls() {
			return !w.recovering // it must be able to end by itself
		}
		return decider.AwaitsSignal(t) || t.Called || t.Type == model.TypeHuman && t.Status == model.TaskInProgress
	})
	for _, t := range awaited {
		if w.recovering || w.chance(0.4) {
			w.answer(t)
		}
	}
	for _, r := range w.oracle.runs {
		switch {
		case !w.recovering || !r.open():
		case r.Status == model.WorkflowPaused:
			w.operator.send(r, resume)
		case w.oracle.waitsForNobody(r):
			w.operator.send(r, terminate)
		}
	}
}

func (w *world) answer(t *state.Task) {
	status := model.TaskCompleted
	if !w.recovering && w.chance(w.workerFaults) {
		status = model.TaskFailed
	}
	if t.Assignees != nil {
		w.approve(t, status)
		return
	}
	if w.chance(0.5) {
		w.workers.report(t, w.workers.result(t, status))
		return
	}
	if status == model.TaskFailed {
		w.ledger.denied[t.Address()] = true
	}
	_ = w.call("update "+w.oracle.label(t.Run)+" "+t.Name()+" by name", func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Tasks.UpdateByRef(ctx, t.RunID, t.Name(), status, "person", w.output())
		return err
	})
}

// read is the client that looks at runs while they change.
func (w *world) read() {
	w.sleep(w.between(100, 1500))
	if len(w.oracle.runs) == 0 {
		return
	}
	r := oneOf(w.random, w.oracle.runs...)
	_ = w.call("show "+r.label, func(ctx context.Context, _ *engine.Engine) (err error) {
		var shown bytes.Buffer
		reader, out := w.current.node.view, view.Unmetered{Writer: &shown}
		switch way := w.IntN(4); {
		case way == 0 && len(r.tasks) > 0:
			err = reader.WriteTask(ctx, out, oneOf(w.random, r.tasks...).ID())
		case way == 1:
			err = reader.TasksOf(ctx, out, r.ID, nil, 0, 10)
		case way == 2:
			err = reader.Await(ctx, out, r.ID, view.Wait{Timeout: 100 * time.Millisecond, Strategy: model.ReturnBlockingTask})
		case len(r.skills.byID) > 0 && w.chance(0.3):
			_, err = reader.Skills(ctx, r.ID)
		default:
			err = reader.WriteWorkflow(ctx, out, r.ID, true)
		}
		if err == nil && shown.Len() > 0 && !json.Valid(shown.Bytes()) {
			w.fail("no internal error", "%s is shown as broken JSON: %s", r.label, &shown)
		}
		return err
	})
}
