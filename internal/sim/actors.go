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
	// staysOn is true for one that goes on through the calm.
	staysOn bool
}

var actors = []actor{
	{act: (*world).start, count: always(1)},
	{act: (*world).work, count: always(4), staysOn: true},
	{act: (*world).attend, count: always(1), staysOn: true},
	{act: (*world).read, count: always(1)},
	{act: (*world).tell, count: always(1)},
	{act: (*world).sendSignals, count: always(1)},
	{act: (*world).feedPulls, count: always(1), staysOn: true},
	{act: (*world).sendSkills, count: skillSenders},
	{act: (*world).revise, count: always(1)},
	{act: (*world).operate, count: func(p profile) int { return p.operators }},
	{act: (*world).resumeShards, count: func(p profile) int { return min(p.operators, 1) }},
	{act: (*world).harmNode, count: func(p profile) int {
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
	w.storming++
	for !w.over && !w.calm {
		a.act(w)
	}
	w.storming--
	for !w.over && a.staysOn {
		a.act(w)
	}
}

// meanwhile lets an actor do something beside what it does next. The simulation does not rest until that is done.
func (w *world) meanwhile(act func()) {
	w.storming++
	w.spawn(nil, func() {
		act()
		w.storming--
	})
}

// start is the client that starts runs, sometimes several at once.
func (w *world) start() {
	request := object{
		"name": w.books.workflows[max(w.IntN(workflowCount), w.IntN(workflowCount))].name, "priority": oneOf(w.dice, 0, 0, 5),
		"input": object{"pick": oneOf(w.dice, picks...), "task": oneOf(w.dice, taskTypes...), "pad": padding(w.dice)},
	}
	if w.chance(0.2) {
		request["taskToDomain"] = oneOf(w.dice, object{"*": "blue"}, object{"alpha": "green,blue,NO_DOMAIN"})
	}
	request["correlationId"] = oneOf(w.dice, picks...)
	addIdempotency(w.dice, request)
	send := func() {
		var id string
		err := w.call("start "+request["name"].(string), func(ctx context.Context, e *engine.Engine) (err error) {
			id, err = e.Start(ctx, decode(request, new(model.StartWorkflowRequest)))
			return err
		})
		if err == nil && w.ledger.byID[id] == nil {
			w.fail(acknowledged, "the started run %s was never stored", id)
		}
	}
	if w.chance(0.25) {
		w.meanwhile(send)
	}
	send()
	w.sleep(w.between(100, 1500*len(w.ledger.runs)/2+500))
}

// attend is the person who answers the tasks that wait for one, and in the calm resumes what is paused.
func (w *world) attend() {
	w.sleep(w.between(100, 700))
	awaited := w.ledger.openTasks(func(t *state.Task) bool {
		return decider.AwaitsSignal(t) || t.Called || t.Type == model.TypeHuman && t.Status == model.TaskInProgress
	})
	for _, t := range awaited {
		if w.calm || w.chance(0.4) {
			w.answer(t)
		}
	}
	for _, r := range w.ledger.runs {
		switch {
		case !w.calm || !r.open():
		case r.Status == model.WorkflowPaused:
			w.steer(r, resume)
		case w.ledger.waitsForNobody(r):
			w.steer(r, terminate)
		}
	}
}

func (w *world) answer(t *state.Task) {
	status := model.TaskCompleted
	if !w.calm && w.chance(w.misconduct) {
		status = model.TaskFailed
	}
	if w.chance(0.5) {
		w.report(t, w.result(t, status))
		return
	}
	_ = w.call("update "+w.ledger.label(t.Run)+" "+t.Name()+" by name", func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Tasks.UpdateByRef(ctx, t.RunID, t.Name(), status, "person", w.output())
		return err
	})
}

// read is the client that looks at runs while they change.
func (w *world) read() {
	if w.sleep(w.between(100, 1500)); len(w.ledger.runs) == 0 {
		return
	}
	r := oneOf(w.dice, w.ledger.runs...)
	_ = w.call("show "+r.label, func(ctx context.Context, e *engine.Engine) (err error) {
		var shown bytes.Buffer
		out := view.Unmetered{Writer: &shown}
		switch way := w.IntN(4); {
		case way == 0 && len(r.tasks) > 0:
			err = view.New(e.Store, e).WriteTask(ctx, out, oneOf(w.dice, r.tasks...).ID())
		case way == 1:
			err = view.New(e.Store, e).TasksOf(ctx, out, r.ID, nil, 0, 10)
		case way == 2:
			err = view.New(e.Store, e).Await(ctx, out, r.ID, view.Wait{Timeout: 100 * time.Millisecond, Strategy: model.ReturnBlockingTask})
		case len(r.skills.held) > 0 && w.chance(0.3):
			_, err = view.New(e.Store, e).Skills(ctx, r.ID)
		default:
			err = view.New(e.Store, e).WriteWorkflow(ctx, out, r.ID, true)
		}
		if err == nil && shown.Len() > 0 && !json.Valid(shown.Bytes()) {
			w.fail("no internal error", "%s is shown as broken JSON: %s", r.label, &shown)
		}
		return err
	})
}
