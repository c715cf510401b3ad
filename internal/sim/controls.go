package sim

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// control is one kind of control call.
type control struct {
	name string
	// forEnded says which runs it is meant for. Now and then it is sent to the others.
	forEnded bool
	send     func(ctx context.Context, w *world, e *engine.Engine, r *run) error
	// shows, unless nil, must hold for one of the run's headers between the call and its success.
	shows func(before, after *state.Run) bool
}

// callCount counts a run's control calls. Two that overlap may hide each other's effect.
type callCount struct{ underWay, made int }

// overruler is the worker id on an attempt that was ended by hand.
const overruler = "overruler"

func reopened(before, after *state.Run) bool { return after.Generation > before.Generation }

var (
	pause = control{"pause", false, func(ctx context.Context, _ *world, e *engine.Engine, r *run) error {
		return e.Pause(ctx, r.ID)
	}, func(_, after *state.Run) bool { return after.Status != model.WorkflowRunning || after.Undo.Active() }} // a wind-down ends a pause

	resume = control{"resume", false, func(ctx context.Context, _ *world, e *engine.Engine, r *run) error {
		return e.Resume(ctx, r.ID)
	}, func(_, after *state.Run) bool { return after.Status != model.WorkflowPaused }}

	terminate = control{"terminate", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		return e.Terminate(ctx, r.ID, "by hand", w.chance(0.3))
	}, func(_, after *state.Run) bool {
		return after.Status == model.WorkflowTerminated || after.Status == model.WorkflowCompleted && after.Undo.Status == model.CompensationFailed
	}}

	retry = control{"retry", true, func(ctx context.Context, _ *world, e *engine.Engine, r *run) error {
		return e.Retry(ctx, r.ID, false)
	}, reopened}

	retryDeepest = control{"retry the deepest failure of", true, func(ctx context.Context, _ *world, e *engine.Engine, r *run) error {
		return e.Retry(ctx, r.ID, true)
	}, nil}

	retryRelatives = control{"retry the family of", true, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		var ids []string
		for _, other := range w.oracle.runs {
			if other == r || other.ParentID == r.ID || other.ID == r.ParentID {
				ids = append(ids, other.ID)
			}
		}
		for _, err := range e.RetryAll(ctx, ids, false) {
			if err != nil && !fault.IsRefusal(err) {
				return err
			}
		}
		return nil
	}, nil}
	restart = control{"restart", true, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		return e.Restart(ctx, r.ID, w.chance(0.5))
	}, reopened}

	rerun = control{"rerun", true, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		request := new(model.RerunRequest)
		if len(r.tasks) > 0 && w.chance(0.9) {
			from := oneOf(w.random, r.tasks...)
			request.ReRunFromTaskID = from.ID()
			w.logf("the rerun is from %s", describeTask(from))
			if w.oracle.node(from).Class != kind.Operator && w.chance(0.2) {
				request.TaskInput = r.data(from.Input)
				w.logf("with its old input given anew")
			}
			if r.ParentID != "" && w.chance(0.3) {
				return e.Rerun(ctx, r.ParentID, request)
			}
		}
		if w.chance(0.2) {
			request.WorkflowInput = encode(object{"pick": oneOf(w.random, picks...), "task": "alpha", "pad": padding(w.random)})
		}
		return e.Rerun(ctx, r.ID, request)
	}, reopened}

	skip = control{"skip a task of", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		nodes := w.oracle.plans[r.Plan].Nodes
		return e.Skip(ctx, r.ID, nodes[max(w.IntN(len(nodes)), w.IntN(len(nodes)))].Ref, &model.SkipTaskRequest{TaskOutput: w.output()})
	}, func(before, after *state.Run) bool { return len(after.Skipped) > len(before.Skipped) }}

	resetCallbacks = control{"reset the callbacks of", false, func(ctx context.Context, _ *world, e *engine.Engine, r *run) error {
		return e.ResetCallbacks(ctx, r.ID)
	}, nil}

	remove = control{"remove", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		return e.Remove(ctx, r.ID, !r.open() && w.chance(0.5))
	}, func(_, after *state.Run) bool { return after.Removal != state.Present }}

	removeEnded = control{remove.name, true, remove.send, remove.shows}

	signalTask = control{"signal", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		_, err := e.Tasks.Signal(ctx, r.ID, oneOf(w.random, model.TaskCompleted, model.TaskCompleted, model.TaskFailed), w.output())
		return err
	}, nil}

	setVariables = control{"set the variables of", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		return e.UpdateState(ctx, r.ID, &model.StateUpdate{Variables: w.output()})
	}, func(before, after *state.Run) bool { return after.Revision > before.Revision }}

	// overrule ends any open task by hand, an operator too.
	overrule = control{"overrule a task of", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		tasks := w.oracle.openTasks(func(t *state.Task) bool { return t.Run == r.Key })
		if len(tasks) == 0 {
			return e.Decide(ctx, r.ID)
		}
		result := w.workers.result(oneOf(w.random, tasks...), oneOf(w.random, model.TaskCompleted, model.TaskFailed, model.TaskCanceled))
		result.WorkerID = overruler
		return e.Tasks.Update(ctx, result)
	}, nil}

	requeue = control{"requeue a task type, for the sake of", false, func(ctx context.Context, w *world, e *engine.Engine, _ *run) error {
		w.workers.requeued[taskTypes[0]] = true
		_, err := e.Queues.Requeue(ctx, taskTypes[0])
		return err
	}, nil}
)

// controls repeats the calls that lead to the most states.
var controls = []control{
	pause, pause, resume, terminate, terminate, retry, retry, retry, retryDeepest, retryDeepest, retryRelatives, restart, rerun, rerun, rerun,
	skip, skip, resetCallbacks, remove, removeEnded, signalTask, setVariables, overrule, requeue,
}

// operator makes control calls, and checks that each one that succeeds has had its effect.
type operator struct {
	*world
	// mix is what this seed's calls are drawn from.
	mix []control
	// calls is by run id.
	calls map[string]*callCount
}

func newOperator(w *world) *operator {
	mix := []control{terminate, retry, retryDeepest}
	for _, c := range controls {
		mix = append(mix, slices.Repeat([]control{c}, oneOf(w.random, 0, 0, 1, 1, 5))...)
	}
	return &operator{w, mix, map[string]*callCount{}}
}

// operate steers runs, children too. A call often follows close on another for the same run, its parent or its child.
func (w *operator) operate() {
	w.sleep(w.between(50, 900))
	candidates := w.oracle.runs
	switch w.IntN(4) {
	case 0: // reopening a child reaches furthest
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(r *run) bool {
			return r.ParentID == "" || r.open() || r.Status == model.WorkflowCompleted
		})
	case 1, 2: // it calls just as a run changes, to meet states that last for only one step
		for range w.between(1, 8) {
			w.wait(context.Background(), w.runChanged, w.now+300)
		}
		candidates = w.oracle.lastChanged
	}
	for len(candidates) > 0 && !w.recovering && !w.over {
		r, c := oneOf(w.random, candidates...), oneOf(w.random, w.mix...)
		if (r.erased || c.forEnded == r.open()) && w.chance(0.9) {
			continue
		}
		if r.Status == model.WorkflowPaused && w.chance(0.5) {
			c = resume
		}
		if w.chance(0.3) { // the next call need not wait for this one
			w.meanwhile(func() { w.send(r, c) })
		} else {
			w.send(r, c)
		}
		if w.chance(0.3) {
			return
		}
		w.sleep(w.between(0, 20))
		candidates = slices.DeleteFunc(slices.Clone(w.oracle.runs), func(other *run) bool {
			return other != r && other.ParentID != r.ID && other.ID != r.ParentID
		})
	}
}

// resumeShards stops a run with unfinished children in batches or members, and has those go on.
func (w *operator) resumeShards() {
	w.sleep(w.between(300, 1500))
	isShard := func(t *state.Task) bool {
		return t.Boundary != 0 && t.Child.Started() && !t.Status.Successful() && !t.Retried
	}
	sharded := slices.DeleteFunc(slices.Clone(w.oracle.runs), func(r *run) bool { return !slices.ContainsFunc(r.tasks, isShard) })
	if len(sharded) == 0 || w.recovering {
		return
	}
	r := oneOf(w.random, sharded...)
	if r.open() {
		w.send(r, terminate)
	}
	w.send(r, oneOf(w.random, retryDeepest, retryRelatives))
}

func (w *operator) send(r *run, c control) {
	if w.calls[r.ID] == nil {
		w.calls[r.ID] = new(callCount)
	}
	s := w.calls[r.ID]
	s.underWay++
	s.made++
	alone, made, since := s.underWay == 1, s.made, len(r.history)-1
	err := w.call(c.name+" "+r.label, func(ctx context.Context, e *engine.Engine) error { return c.send(ctx, w.world, e, r) })
	s.underWay--
	if err != nil {
		return
	}
	w.tally["control "+c.name]++
	// A relative's message may reopen the run in the very step that carries the call out.
	shown := func(after *state.Run) bool {
		return c.shows(r.history[since], after) || reopened(r.history[since], after)
	}
	if c.shows != nil && alone && made == s.made && !r.erased && !slices.ContainsFunc(r.history[since:], shown) {
		w.fail(acknowledged, "the engine agreed to %s %s, which shows no sign of it\n%s", c.name, r.label, w.oracle.describeRun(r))
	}
}
