package sim

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// buildsOnWhatIsStored catches a Change that overwrites one that it never read.
func buildsOnWhatIsStored(_ *world, r *run, change *state.Change) error {
	switch {
	case change.Before == nil && r == nil:
		return nil
	case change.Before == nil || r == nil || r.erased:
		return errors.New("a change took an existing run for a new one, or an erased run for an existing one")
	case change.Before.Revision != r.Revision:
		return fmt.Errorf("a change of revision %d was stored over revision %d", change.Before.Revision, r.Revision)
	}
	for _, write := range change.Tasks {
		if before := write.Before; before != nil && (r.task(before.N) == nil || r.task(before.N).Version != before.Version) {
			return fmt.Errorf("a change of an old version of %s was stored", describeTask(before))
		}
	}
	return nil
}

// storesWhatWasReported holds a worker task's result to one that a worker sent.
func storesWhatWasReported(w *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		old, t := write.Before, write.After
		if old == nil || t == nil || !old.Open() || w.library.taskDefs[t.Type] == nil || t.Status != model.TaskCompleted && t.Status != model.TaskFailed {
			continue
		}
		if w.workers.reported[report{t.Address(), string(t.Output.Data)}] != t.Status {
			return fmt.Errorf("%s of %s has a result that no worker sent: %.100s", describeTask(t), r.label, t.Output.Data)
		}
	}
	return nil
}

func messagesArePrompt(w *world, _ *run, change *state.Change) error {
	for _, id := range change.Consumed {
		if sent, known := w.oracle.outbox[id]; known && w.quota == (state.Quota{}) && !w.nodeFaults && w.storeFaults == 0 && w.now-sent >= store.LeaseMillis-100 {
			return fmt.Errorf("message %d of %s took %d ms", id.Seq, w.oracle.label(id.From), w.now-sent)
		}
	}
	return nil
}

func claimsOnlyFreeWork(_ *world, r *run, claimed *state.Task) error {
	if t := r.task(claimed.N); t == nil || r.Over() || t.Status != model.TaskScheduled || t.Delayed || r.work[t.N] == nil {
		return fmt.Errorf("#%d was handed out though it was not waiting for a worker", claimed.N)
	}
	return nil
}

// endsOnce holds that a run is created once, and that only a reopening changes a result.
func endsOnce(w *world, r *run, change *state.Change) error {
	after := change.After
	if r == nil {
		if w.oracle.byID[after.ID] != nil {
			return fmt.Errorf("%s was created a second time", w.oracle.byID[after.ID].label)
		}
		return nil
	}
	if after == nil || after.Generation != r.Generation {
		return nil
	}
	if r.Status.Terminal() && after.Status != r.Status && (after.Status != model.WorkflowTerminated || r.Status == model.WorkflowCompleted) {
		return fmt.Errorf("the run went from %s to %s", r.Status, after.Status)
	}
	for _, write := range change.Tasks {
		old, t := write.Before, write.After
		switch {
		case t == nil:
		case old == nil && r.Status.Terminal() && t.Undoes == 0:
			return fmt.Errorf("%s began after the run had ended", describeTask(t))
		case old == nil || old.Open() || t.Retired && !old.Retired:
		case t.Status == old.Status && old.Intent != nil && !old.Intent.Made && t.Intent != nil && t.Intent.Made: // it keeps a late outcome for its retry
		case t.Status != old.Status && (t.Status != model.TaskCompletedWithErrors || old.Settled) || old.Settled && !t.Settled,
			t.Output.Blob != old.Output.Blob, t.Output.Blob == 0 && !bytes.Equal(t.Output.Data, old.Output.Data):
			return fmt.Errorf("an ended task became %s", describeTask(t))
		}
	}
	return nil
}

func namesAreUnique(_ *world, r *run) error {
	type name struct {
		ref, pass  string
		retryCount int
	}
	seen := make(map[name]bool, len(r.tasks))
	for _, t := range r.tasks {
		if t.Retired {
			continue
		}
		// A task has one last attempt, whatever its number.
		last := name{t.Ref, t.Pass, -1}
		if t.Undoes != 0 { // the ledger holds these to account
			continue
		}
		if seen[name{t.Ref, t.Pass, t.RetryCount}] || seen[last] {
			return fmt.Errorf("%s repeats an earlier attempt", describeTask(t))
		}
		seen[name{t.Ref, t.Pass, t.RetryCount}], seen[last] = true, !t.Retried
		if t.Undone { // its task is done anew, and counts its retries afresh
			for retryCount := range t.RetryCount + 1 {
				delete(seen, name{t.Ref, t.Pass, retryCount})
			}
		}
	}
	return nil
}

// timesOutWhenDue holds a response timeout to the last sign of life that was stored.
func timesOutWhenDue(w *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		t := write.After
		if write.Before == nil || t == nil || !write.Before.Open() || t.Status != model.TaskTimedOut || !strings.HasPrefix(t.Reason, "responseTimeout") {
			continue
		}
		if silence := t.EndTime - r.task(t.N).UpdateTime; silence < 1000*w.oracle.node(t).Def.ResponseTimeoutSeconds {
			return fmt.Errorf("%s timed out after only %d ms of silence", describeTask(t), silence)
		}
	}
	return nil
}

func claimsWithinLimits(w *world, _ *run, claimed *state.Task) error {
	def, l := w.library.taskDefs[claimed.DefName], w.oracle
	if def == nil {
		return nil
	}
	if limit := model.Value(def.ConcurrentExecLimit); limit > 0 {
		// A held attempt does not count from the start of a wind-down until its chunk has been looked at.
		inProgress := l.openTasks(func(t *state.Task) bool {
			r := l.byKey[t.Run]
			return t.DefName == def.Name && t.Status == model.TaskInProgress && !t.BetweenCalls() && (r.work[t.N] != nil || r.Undo.Phase != state.Stopping)
		})
		if len(inProgress) >= limit {
			return fmt.Errorf("%s was handed out while %d were in progress, and its limit is %d", def.Name, len(inProgress), limit)
		}
	}
	recent := 0
	for _, at := range l.handouts[def.Name] {
		if at > l.clock-1000*def.RateLimitFrequencyInSeconds {
			recent++
		}
	}
	if limit := def.RateLimitPerFrequency; limit > 0 && recent >= limit {
		return fmt.Errorf("%s was handed out after %d others in its window, and its limit is %d", def.Name, recent, limit)
	}
	return nil
}

// admitsWithinLimits checks idempotency keys and rate limits. A reopened run takes a slot regardless, and is not counted.
func admitsWithinLimits(w *world, r *run, change *state.Change) error {
	after := change.After
	if after == nil {
		return nil
	}
	limit := w.oracle.plans[after.Plan].Def.RateLimitConfig
	admitted := limit != nil && (r == nil || r.Waiting) && !after.Waiting && !after.Status.Terminal() && after.Generation == 0
	withSlots := 0
	for _, other := range w.oracle.runs {
		if other == r || other.erased || other.Name != after.Name {
			continue
		}
		if key := after.IdempotencyKey; r == nil && key != "" && key == other.IdempotencyKey && other.Removal == state.Present &&
			(other.open() || key != string(model.IdempotencyFailOnRunning)) {
			return fmt.Errorf("a new run took the idempotency key %s of %s", key, other.label)
		}
		if other.open() && !other.Waiting && other.Generation == 0 && other.RateLimitKey == after.RateLimitKey {
			withSlots++
		}
	}
	if admitted && withSlots >= limit.ConcurrentExecLimit {
		return fmt.Errorf("a run of %s began beside %d others, and its limit is %d", after.Name, withSlots, limit.ConcurrentExecLimit)
	}
	return nil
}
