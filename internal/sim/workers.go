package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/model"
)

// workers poll for tasks and report on them, and check what they are given against what all of them have seen.
type workers struct {
	*world
	polls int
	// claims holds each attempt as it was claimed. Every poll has a worker id of its own, and may claim one again after a rerun.
	claims map[handout][]*state.Task
	served map[string]bool
	// delivered marks the attempts that have reached a worker, and yielded the tasks that a worker has ever given back.
	delivered map[attempt]bool
	yielded   map[state.TaskAddress]bool
	// requeued marks the task types whose claimed tasks an operator has offered again.
	requeued map[string]bool
	reported map[report]model.TaskStatus
	// drained marks the workers whose drain has been acknowledged, and released the tasks that were taken from theirs.
	drained  map[string]bool
	released map[handout]bool
}

type report struct {
	state.TaskAddress
	output string
}

type handout struct{ taskID, workerID string }

type attempt struct {
	state.TaskAddress
	resets int
}

func newWorkers(w *world) *workers {
	return &workers{
		world: w, claims: map[handout][]*state.Task{}, served: map[string]bool{}, delivered: map[attempt]bool{}, yielded: map[state.TaskAddress]bool{},
		requeued: map[string]bool{}, reported: map[report]model.TaskStatus{}, drained: map[string]bool{}, released: map[handout]bool{},
	}
}

func (w *workers) nextID() string {
	w.polls++
	return fmt.Sprintf("worker%d", w.polls)
}

// work is one poll of a worker. It mostly asks where the oracle has work, since empty polls only cost time.
func (w *workers) work() {
	poll := queue.Poll{
		TaskTypes: []string{oneOf(w.random, taskTypes...)}, Domain: oneOf(w.random, domains...), WorkerID: w.nextID(),
		Count: oneOf(w.random, 1, 1, 2, 5), Timeout: oneOf(w.random, 0, 100*time.Millisecond, 600*time.Millisecond),
	}
	ready := w.oracle.openTasks(func(t *state.Task) bool {
		return t.Status == model.TaskScheduled && !t.Delayed && w.library.taskDefs[t.Type] != nil
	})
	if len(ready) > 0 {
		t := oneOf(w.random, ready...)
		poll.TaskTypes, poll.Domain = w.typesWith(t.Type), t.Domain
	} else if w.recovering || w.chance(0.8) {
		w.sleep(w.between(20, 300))
		return
	}
	w.poll(poll)
}

func (w *workers) poll(poll queue.Poll) {
	var delivery *queue.Delivery
	began := w.now
	err := w.call("find "+strings.Join(poll.TaskTypes, ", ")+" for "+poll.WorkerID, func(ctx context.Context, e *engine.Engine) (err error) {
		delivery, err = e.Queues.Poll(ctx, poll)
		return err
	})
	if err != nil || len(delivery.Tasks) == 0 {
		if err == nil {
			w.missedNothing(poll, began)
		}
		w.sleep(w.between(100, 600))
		return
	}
	w.receive(delivery, poll)
	w.sleep(w.between(0, 50))
}

// typesWith now and then adds a worker's other types to one.
func (w *workers) typesWith(taskType string) []string {
	types := []string{taskType}
	if w.chance(0.5) {
		for _, other := range taskTypes {
			if other != taskType && w.chance(0.7) {
				types = append(types, other)
			}
		}
	}
	return types
}

// missedNothing holds an empty answer to the work that was ready: before the poll or, on a lone node, before its timeout.
func (w *workers) missedNothing(poll queue.Poll, began int64) {
	if w.nodeFaults || w.served[poll.WorkerID] { // a node that drains answers early
		return
	}
	if !w.shared {
		began += poll.Timeout.Milliseconds()
	}
	for _, t := range w.oracle.openTasks(func(t *state.Task) bool { return slices.Contains(poll.TaskTypes, t.Type) && t.Domain == poll.Domain }) {
		work := w.oracle.byKey[t.Run].work[t.N]
		if work != nil && work.Ready && work.Limit.Name == "" && w.oracle.written[t.Address()] < began {
			w.fail(prompt, "%s got nothing, though %s %s was ready", poll.WorkerID, w.oracle.label(t.Run), describeTask(t))
		}
	}
}

func (w *workers) receive(delivery *queue.Delivery, poll queue.Poll) {
	workerID := poll.WorkerID
	if len(delivery.Tasks) > poll.Count {
		w.fail(oneHolder, "%s received %d tasks for %d slots", workerID, len(delivery.Tasks), poll.Count)
	}
	unsent := !w.recovering && w.chance(w.workerFaults/5)
	for _, rendered := range delivery.Tasks {
		var shown struct {
			TaskID    string
			StartTime int64
		}
		err := json.Unmarshal(rendered, &shown)
		var t *state.Task
		for _, claim := range w.claims[handout{shown.TaskID, workerID}] {
			if claim.StartTime == shown.StartTime {
				t = claim
			}
		}
		if t == nil {
			w.fail(oneHolder, "%s received a task that no commit gave it (%v): %s", workerID, err, rendered)
			return
		}
		if unsent {
			continue
		}
		this := attempt{t.Address(), t.Resets}
		if w.delivered[this] && !w.yielded[t.Address()] && !w.requeued[t.Type] {
			w.fail(oneHolder, "%s %s reached a second worker, though the first never gave it back", w.oracle.label(t.Run), describeTask(t))
		}
		w.delivered[this] = true
		w.ledger.act(t)
		w.spawn(nil, func() { w.perform(t) })
	}
	if unsent {
		w.logf("the reply to %s is not sent", workerID)
		delivery.Release()
	}
}

// perform is a worker's whole dealing with one task.
func (w *workers) perform(t *state.Task) {
	w.sleep(w.between(0, 200))
	status, callback := model.TaskCompleted, 0
	if !w.recovering && w.chance(w.workerFaults) {
		switch w.IntN(9) {
		case 0: // it dies
			return
		case 1: // it answers late
			w.sleep(w.between(900, 5000))
		case 2: // it is slow, but says so
			for range w.between(1, 4) {
				w.sleep(oneOf(w.random, 500, 990, 1990))
				w.report(t, &model.TaskResult{WorkflowInstanceID: t.RunID, TaskID: t.ID(), ExtendLease: true})
			}
		case 3: // it answers twice, and differently
			w.spawn(nil, func() { w.report(t, w.result(t, oneOf(w.random, model.TaskCompleted, model.TaskFailed))) })
		case 4:
			status, callback = model.TaskInProgress, w.between(0, 2)
			w.yielded[t.Address()] = true
		case 5:
			status = oneOf(w.random, model.TaskFailedWithTerminalError, model.TaskCanceled)
		default:
			status = model.TaskFailed
		}
	}
	result := w.result(t, status)
	result.CallbackAfterSeconds = int64(callback)
	w.report(t, result)
}

func (w *workers) result(t *state.Task, status model.TaskStatus) *model.TaskResult {
	output := w.output()
	w.reported[report{t.Address(), string(output)}] = status
	if status == model.TaskFailed || status == model.TaskFailedWithTerminalError {
		w.ledger.denied[t.Address()] = true
	}
	return &model.TaskResult{WorkflowInstanceID: t.RunID, TaskID: t.ID(), WorkerID: t.WorkerID, Status: status, OutputData: output}
}

// update now and then asks for the next task in the same call, or makes it an exchange.
func (w *workers) update(ctx context.Context, e *engine.Engine, t *state.Task, result model.TaskResult) (err error) {
	if w.library.taskDefs[t.Type] == nil || w.chance(0.5) {
		return e.Tasks.Update(ctx, &result)
	}
	var delivery *queue.Delivery
	poll := queue.Poll{WorkerID: w.nextID(), Count: 1}
	if w.chance(0.5) {
		result.WorkerID = poll.WorkerID
		delivery, err = e.Tasks.UpdateAndPoll(ctx, &result)
	} else {
		poll.TaskTypes, poll.Domain, poll.Count = w.typesWith(t.Type), t.Domain, oneOf(w.random, 0, 1, 1, 2, 5)
		delivery, _ = e.Tasks.Exchange(ctx, poll, []func(){ // a failure to claim is not the result's
			func() { err = e.Tasks.Update(ctx, &result) },
			func() { _, _ = e.Tasks.Heartbeat(ctx, t.ID(), &model.Heartbeat{WorkerID: t.WorkerID}) },
		})
	}
	if delivery != nil && len(delivery.Tasks) > 0 {
		w.receive(delivery, poll)
	}
	return err
}

// report sends a result, again after an outage, and holds the engine to its answer.
func (w *workers) report(t *state.Task, result *model.TaskResult) {
	r := w.oracle.byKey[t.Run]
	what := fmt.Sprintf("update %s #%d to %s", r.label, t.N, result.Status) + when(result.ExtendLease, "a longer lease")
	for tries := 0; tries < 3 && !w.over; tries++ {
		generation, began := r.Generation, w.now
		err := w.call(what, func(ctx context.Context, e *engine.Engine) error { return w.update(ctx, e, t, *result) })
		if errors.Is(err, fault.ErrUnavailable) {
			w.sleep(w.between(10, 500))
			continue
		}
		now := r.task(t.N)
		if now == nil || r.Generation != generation || r.Removal != state.Present {
			return
		}
		switch {
		case err != nil:
			w.fail(acknowledged, "the engine would not %s, which exists: %v", what, err)
		case !now.Open() || r.Over() || w.released[handout{t.ID(), t.WorkerID}]:
		case result.Status.Terminal():
			w.fail(acknowledged, "the engine agreed to %s, which is still %s", what, now.Status)
		case now.UpdateTime < began && !w.shared:
			w.fail(acknowledged, "the engine agreed to %s, which has not changed since %d ms before", what, began-now.UpdateTime)
		}
		return
	}
}

func (w *world) output() model.Object {
	return encode(object{"pick": oneOf(w.random, picks...), "pad": padding(w.random), "mark": w.Uint32()})
}
