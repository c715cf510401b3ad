package decider

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"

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
		d.giveUp(failed, status, d.totalTimeoutReason(failed, node))
		return
	}
	t := d.nextAttempt(failed, node)
	t.FirstScheduled = cmp.Or(failed.FirstScheduled, failed.ScheduledTime)
	delay := retryDelay(node.Def, failed.RetryCount)
	t.StartDelay, t.CallbackAfter = delay, delay
	d.delay(t, millis(delay)+jitter(t, node.Def.BackoffJitterMs))
	d.open(t, node, 0)
	d.supersede(failed)
}

// nextAttempt stages the record that follows an unsuccessful one. The caller opens it.
func (d *Decision) nextAttempt(failed *state.Task, node *plan.Node) *state.Task {
	t := d.stage(failed.Ref, positionOf(failed))
	t.Plan, t.Shape, t.Reason = failed.Plan, failed.Shape, failed.Reason
	t.RetryCount, t.Previous, t.FirstStart = failed.RetryCount+1, failed.N, graph.FirstStart(failed)
	t.FirstAttempt, t.Reruns, t.Checkpoint = cmp.Or(failed.FirstAttempt, failed.N), failed.Reruns, failed.Checkpoint
	t.Input, t.Params, t.OwnParams = failed.Input, d.duplicate(failed.Params), failed.OwnParams
	if node.Kind == model.TypeSubWorkflow {
		t.Input = d.duplicate(t.Input)
	} else {
		t.Input = d.newInput(t, overlay(d.object(t.Input), operatorOf(node).input(d, t, node)))
	}
	return t
}

func (d *Decision) supersede(failed *state.Task) {
	failed.Retried = true
	d.dismissChild(failed)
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

func (d *Decision) totalTimeoutReason(t *state.Task, node *plan.Node) string {
	return fmt.Sprintf("Task %s/%s exceeded total timeout of %d seconds (%d seconds have passed over all attempts)",
		t.DefName, t.ID(), node.Def.TotalTimeoutSeconds, (d.Now-cmp.Or(t.FirstScheduled, t.ScheduledTime))/1000)
}
