package decider

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (d *Decision) retryAutomatically(failed *state.Task, node *plan.Node) {
	if deadline := totalDeadline(failed, node); deadline != 0 && d.Now >= deadline {
		status := model.WorkflowFailed
		if failed.Status == model.TaskTimedOut {
			status = model.WorkflowTimedOut
		}
		d.giveUp(failed, status, d.deadlines.totalTimeoutReason(failed, node))
		return
	}
	t := d.nextAttempt(failed, node)
	t.FirstScheduled = cmp.Or(failed.FirstScheduled, failed.ScheduledTime)
	delay := retryDelay(node.Def, failed.RetryCount)
	t.StartDelay, t.CallbackAfter = delay, delay
	d.delay(t, millis(delay)+jitter(t, node.Def.BackoffJitterMs))
	d.open(t, d.node(t), 0)
	d.supersede(failed)
}

// nextAttempt stages the attempt that follows an unsuccessful one. The caller opens it.
func (d *Decision) nextAttempt(failed *state.Task, node *plan.Node) *state.Task {
	t := d.stage(failed.Ref, positionOf(failed))
	t.Plan, t.Shape, t.Reason, t.Aliases = failed.Plan, failed.Shape, failed.Reason, failed.Aliases.ForRetry()
	t.RetryCount, t.Previous, t.FirstStart = failed.RetryCount+1, failed.N, graph.FirstStart(failed)
	t.FirstAttempt, t.Reruns, t.Checkpoint = cmp.Or(failed.FirstAttempt, failed.N), failed.Reruns, failed.Checkpoint
	t.Input, t.Params, t.OwnParams = failed.Input, d.payloads.duplicate(failed.Params), failed.OwnParams
	if t.Intent = inheritedIntent(failed); t.Intent != nil {
		t.Output = d.payloads.duplicate(failed.Output)
	}
	switch {
	case failed.Undoes != 0:
		d.undoing.retrying(failed, t)
	case failed.Undone: // this is new work
		t.RetryCount, t.FirstStart, t.FirstAttempt, t.Reruns, t.Checkpoint = 0, 0, 0, 0, nil
	}
	if d.upgrades.refresh(t) {
		return t
	}
	if node.Kind == model.TypeSubWorkflow && !failed.Undone {
		t.Input, t.Withheld = d.payloads.duplicate(t.Input), failed.Withheld
	} else {
		t.Input = d.payloads.newInput(t, d.payloads.object(t.Input).SetAll(d.expressions.inputOf(t, node)))
	}
	return t
}

func (d *Decision) supersede(failed *state.Task) {
	failed.Retried = true
	d.children.dismiss(failed)
	if !failed.Settled {
		d.markSettled(failed)
	}
}

// retryDelay gives the seconds to wait after the attempt with the given retryCount. It saturates.
func retryDelay(def *model.TaskDef, retryCount int) int64 {
	delay := float64(max(def.RetryDelaySeconds, 0))
	switch def.RetryLogic {
	case model.RetryLinearBackoff:
		delay *= float64(max(def.BackoffScaleFactor, 1)) * float64(retryCount+1)
	case model.RetryExponentialBackoff:
		delay = math.Ldexp(delay, retryCount)
	}
	if def.MaxRetryDelaySeconds > 0 {
		delay = min(delay, float64(def.MaxRetryDelaySeconds))
	}
	return int64(min(delay, math.MaxInt32))
}

// jitter spreads retries evenly over 0 to limit milliseconds, by a hash of the attempt's id.
func jitter(t *state.Task, limit int64) int64 {
	if limit <= 0 {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(t.ID()))
	return int64(hash.Sum64() >> 8 % uint64(min(limit, 1<<40)+1))
}

// Retry gives every unsuccessful task of an ended run another attempt.
type Retry struct {
	// KeepChildren has sub-workflows go on from their own failed tasks, where otherwise new ones start.
	KeepChildren bool
}

func (r Retry) apply(d *Decision) error {
	if err := d.undoing.refuseReopening("retry"); err != nil {
		return err
	}
	if !d.ended() {
		return fault.NotFound("cannot retry workflow %s: it is still %s", d.run.ID, d.run.Status)
	}
	if err := d.reopening.refuseIfReserved(); err != nil {
		return err
	}
	retriable := func(t *state.Task) bool {
		heldBack := d.run.Undo.Round > 0 && !t.Settled // a wind-down takes results, but the flow does not go on from them
		return t.Undoes == 0 && (t.Open() || heldBack || d.reopening.needsAttempt(t))
	}
	if d.run.Status != model.WorkflowTimedOut && !slices.ContainsFunc(d.reopening.all(), retriable) {
		return fault.Conflict("cannot retry workflow %s: none of its tasks has failed. Use restart or rerun", d.run.ID)
	}
	if flaw := d.reopening.retry(r.KeepChildren); flaw != "" {
		abort("%s", flaw)
	}
	return nil
}

// needsAttempt reports whether a retry gives an ended attempt's task another.
func (r *reopening) needsAttempt(t *state.Task) bool {
	return needsRedo(t) || isFinalFailure(t) && !r.d.boundaries.absorbed(t)
}

// retry says why a task could not get another attempt, if one could not. That task stays as it was, for a later retry.
func (r *reopening) retry(keepChildren bool) (flaw string) {
	refs, names := r.d.run.FailedRefs, r.d.run.FailedNames
	r.reopen(func(attempts []*state.Task) {
		for _, t := range byBatch(r.d.skills.renew(r.d.undoing.rewind(attempts), r.needsAttempt)) {
			switch node := r.d.node(t); {
			case !r.needsAttempt(t):
			case waitsOnOthers(node):
				r.revive(t)
			case flaw != "":
			case keepChildren && t.Child.Started() && !t.Undone:
				r.resumeChild(t)
			default:
				flaw = r.d.atomically(nil, func() { r.retryByHand(t, node) })
			}
		}
	})
	r.d.run.FailedRefs, r.d.run.FailedNames = refs, names
	r.d.emit(Retried, nil)
	return flaw
}

func (r *reopening) retryByHand(failed *state.Task, node *plan.Node) {
	if next := r.d.nextAttempt(failed, node); !isInBatch(failed) {
		r.d.open(next, r.d.node(next), 0)
	} else {
		next.Type, next.DefName, next.Status, next.Deferred = failed.Type, failed.DefName, model.TaskScheduled, true
		next.ScheduledTime, next.UpdateTime = r.d.Now, r.d.Now
	}
	r.d.supersede(r.d.attempts.edit(failed))
}

// resumeChild is retryChild within a FOR_EACH's maxConcurrency.
func (r *reopening) resumeChild(t *state.Task) {
	if !isInBatch(t) {
		r.retryChild(t)
		return
	}
	t = r.revive(t)
	t.Status, t.Deferred = model.TaskScheduled, true
}

// isInBatch reports whether an attempt's nearest failure boundary is a FOR_EACH, which opens a retried one when there is room.
func isInBatch(t *state.Task) bool { return t.Boundary != 0 && t.Member == 0 }

// byBatch orders attempts so that those of one batch stand together, after those outside any.
func byBatch(attempts []*state.Task) []*state.Task {
	return slices.SortedStableFunc(slices.Values(attempts), func(a, b *state.Task) int {
		return cmp.Compare(a.Pass[:8*len(a.Scope.Batches())], b.Pass[:8*len(b.Scope.Batches())])
	})
}
