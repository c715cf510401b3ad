package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// ledger is the outside world's account of what tasks have done to it. It goes by idempotency keys, as a payment service would.
type ledger struct {
	// acted has the attempts that reached a worker or a remote server, and denied those that were said to have failed.
	acted  map[attempt]bool
	denied map[state.TaskAddress]bool
	// undoneBy has the key of the undoing that each effect's key was given to, and undone the effects that are gone.
	undoneBy map[string]string
	undone   map[string]bool
}

func newLedger() ledger {
	return ledger{map[attempt]bool{}, map[state.TaskAddress]bool{}, map[string]string{}, map[string]bool{}}
}

func (l *ledger) act(t *state.Task) { l.acted[attempt{t.Address(), t.Resets}] = true }

// hasEffect reports whether an attempt of a task with a compensate has left something to undo.
func (w *world) hasEffect(r *run, t *state.Task) bool {
	acted := t.Status == model.TaskCompleted || w.ledger.acted[attempt{t.Address(), t.Resets}] && !w.ledger.denied[t.Address()]
	return acted && t.Undoes == 0 && w.compensateOf(r, t) != nil && !w.ledger.undone[render.IdempotencyKey(t)] &&
		t.Child.Undo.Compensation != model.CompensationCompleted && !r.wasRerun(t)
}

// wasRerun reports whether an operator has had an attempt's task done anew, which leaves the old effect to them.
func (r *run) wasRerun(t *state.Task) bool {
	return slices.ContainsFunc(r.tasks, func(later *state.Task) bool { return later.Reruns > t.Reruns && later.Name() == t.Name() })
}

// compensateOf reads the definition that an attempt is undone by.
func (w *world) compensateOf(r *run, t *state.Task) *model.WorkflowTask {
	if t.Forked() {
		return w.oracle.node(t).Task.Compensate
	}
	hash := r.Plan
	if t.Fork != 0 || t.OfSkill() {
		hash = t.Plan
	}
	if node := w.oracle.plans[hash].Node(t.PlanRef()); node != nil {
		return node.Task.Compensate
	}
	return nil
}

// undoneKey is the key that an undoing attempt's input names.
func undoneKey(input []byte) string {
	if inner, isChild := jsonv.Member(jsonv.NewDoc(input), "workflowInput"); isChild {
		return jsonv.Text(inner, "undoes")
	}
	return textIn(input, "undoes")
}

// undoesOnce enters undoing attempts in the ledger. Each effect meets one undoing's key, and none after that has succeeded.
func undoesOnce(w *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		t := write.After
		if t == nil || t.Undoes == 0 || write.Before != nil && !write.Before.Open() {
			continue
		}
		subject := r.taskAfter(change, t.Undoes)
		if subject == nil { // the same Change has restarted the run
			continue
		}
		effect, own := render.IdempotencyKey(subject), render.IdempotencyKey(t)
		switch earlier := w.ledger.undoneBy[effect]; {
		case write.Before != nil:
		case t.Input.Data != nil && undoneKey(t.Input.Data) != effect:
			return fmt.Errorf("%s names %q, and not the key of %s", describeTask(t), undoneKey(t.Input.Data), describeTask(subject))
		case w.ledger.undone[effect], earlier != "" && earlier != own:
			return fmt.Errorf("%s undoes %s a second time", describeTask(t), describeTask(subject))
		case subject.PollCount == 0 && subject.Resets == 0 && subject.Child.ID == "" && w.library.taskDefs[subject.Type] != nil && subject.WorkerID == "" &&
			subject.Status != model.TaskCompleted && !w.workers.answered(subject):
			return fmt.Errorf("%s undoes %s, which nobody was given", describeTask(t), describeTask(subject))
		}
		w.ledger.undoneBy[effect] = own
		if t.Status.Successful() {
			w.ledger.undone[effect] = true
			w.tally["undone effect"]++
		}
	}
	return nil
}

func (w *workers) answered(t *state.Task) bool {
	for sent := range w.reported {
		if sent.TaskAddress == t.Address() {
			return true
		}
	}
	return false
}

// taskAfter returns an attempt as a Change leaves it. The run is nil if that creates it.
func (r *run) taskAfter(change *state.Change, n int) *state.Task {
	for _, write := range change.Tasks {
		if write.After != nil && write.After.N == n {
			return write.After
		} else if write.Before != nil && write.Before.N == n {
			return nil
		}
	}
	if r == nil {
		return nil
	}
	return r.task(n)
}

// startsNothingUndone holds that a run which winds down hands out only undoings, and that no undone key is used again.
func startsNothingUndone(w *world, r *run, t *state.Task) error {
	switch {
	case t.Undoes == 0 && r.Undo.Active():
		return fmt.Errorf("%s was handed out while its run was being undone", describeTask(t))
	case t.Undoes == 0 && w.ledger.undoneBy[render.IdempotencyKey(t)] != "":
		return fmt.Errorf("%s was handed out under a key that has been undone", describeTask(t))
	}
	return nil
}

// undoesInReverse holds that an undoing is alone in its batch, within its FOR_EACH's limit, and waits for what came later.
func undoesInReverse(w *world, r *run) error {
	if r.Undo.Phase != state.Undoing {
		return nil
	}
	tried, busy := map[string]bool{}, map[int][]int{}
	for _, t := range r.tasks {
		if t.Undoes != 0 && t.UndoRound == r.Undo.Round && !t.Open() {
			tried[r.task(t.Undoes).Name()] = true
		}
	}
	for _, t := range r.tasks {
		if t.Undoes == 0 || !t.Open() {
			continue
		}
		subject, batches := r.task(t.Undoes), t.Scope.Batches()
		if batch := batches.Innermost(); batch.Loop != 0 {
			if busy[batch.Loop] = append(busy[batch.Loop], batch.Number); len(busy[batch.Loop]) > r.task(batch.Loop).Each.Limit {
				return fmt.Errorf("the batches %v of #%d are undone at once", busy[batch.Loop], batch.Loop)
			}
		}
		for _, other := range r.tasks {
			inside := len(other.Scope) >= len(batches) && slices.Equal(other.Scope[:len(batches)], batches)
			switch {
			case other == t || !inside || other.Name() == subject.Name():
			case other.Open():
				return fmt.Errorf("%s is open beside %s", describeTask(other), describeTask(t))
			case other.ScheduledTime > subject.EndTime && w.hasEffect(r, other) && !tried[other.Name()] && !r.inOlderForEach(other, len(batches), subject):
				return fmt.Errorf("%s is undone before %s, which came after it", describeTask(subject), describeTask(other))
			}
		}
	}
	return nil
}

// inOlderForEach reports whether an attempt is in a FOR_EACH, past some depth, that ended no later than another attempt.
func (r *run) inOlderForEach(t *state.Task, depth int, other *state.Task) bool {
	return slices.ContainsFunc(t.Scope[depth:], func(pass state.Pass) bool { return pass.Batch && r.task(pass.Loop).EndTime <= other.EndTime })
}

// keepsOrUndoesAll holds a run that has just ended, or been compensated, to the ledger.
func keepsOrUndoesAll(w *world, r *run) error {
	var before state.Run
	if len(r.history) > 1 {
		before = *r.history[len(r.history)-2]
	}
	ends := !before.Status.Terminal() || before.Generation != r.Generation
	compensated := before.Undo.Active() || before.Undo.Round != r.Undo.Round
	if r.open() || r.Undo.Active() || r.Removal != state.Present || !ends && !compensated {
		return nil
	}
	failed := r.Status == model.WorkflowFailed || r.Status == model.WorkflowTimedOut
	switch {
	case r.Undo.Status == model.CompensationFailed:
		w.tally["failed compensation"]++
	case r.Undo.Status == model.CompensationCompleted, ends && failed && w.oracle.plans[r.Plan].Def.CompensatesOnFailure():
		return w.leftNoEffect(r)
	case r.Status == model.WorkflowCompleted && r.Terminator == 0:
		return w.keptEveryEffect(r)
	}
	return nil
}

func (w *world) leftNoEffect(r *run) error {
	for _, t := range r.tasks {
		if w.hasEffect(r, t) {
			return fmt.Errorf("the effect of %s %s was not undone", r.label, describeTask(t))
		}
		if child := w.keptChild(r, t); child != nil {
			w.tally["child undone in its place"]++
			if err := w.worldOf(cmp.Or(t.Child.Namespace, w.namespace)).leftNoEffect(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// keptChild returns the completed child that stands for an attempt's effects, unless an operator has reopened or removed it.
func (w *world) keptChild(r *run, t *state.Task) *run {
	if t.Status != model.TaskCompleted || t.Undoes != 0 || t.Type != model.TypeSubWorkflow || w.compensateOf(r, t) != nil || t.WorkerID != "" {
		return nil
	}
	var child *run
	for _, owner := range w.worlds {
		child = cmp.Or(child, owner.oracle.byID[t.Child.ID])
	}
	if child == nil || child.erased || child.Removal != state.Present || child.Generation != t.Child.Generation || child.Status != model.WorkflowCompleted {
		return nil
	}
	return child
}

func (w *world) keptEveryEffect(r *run) error {
	for _, t := range r.tasks {
		if t.Undoes == 0 && !t.Retired && !t.Retried && w.ledger.undone[render.IdempotencyKey(t)] {
			return fmt.Errorf("the run has completed, though %s was undone", describeTask(t))
		}
		if t.Rewound {
			w.tally["completed after an undoing"]++
		}
	}
	return nil
}
