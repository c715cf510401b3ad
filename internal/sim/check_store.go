package sim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
)

// storeMatchesOracle reads every run back, with its plans and blobs.
func storeMatchesOracle(w *world, _ bool) error {
	ctx := context.Background()
	for _, r := range w.oracle.runs {
		header, tasks, err := w.store.Snapshot(ctx, r.Key, store.WholeRun)
		if r.erased && errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil || r.erased || len(tasks) != len(r.tasks) {
			return errors.Join(fmt.Errorf("%s reads back with %d attempts, not %d", r.label, len(tasks), len(r.tasks)), err)
		}
		if got, want := spell(*header, (*state.Run).Payloads, nil), spell(*r.Run, (*state.Run).Payloads, r); got != want {
			return fmt.Errorf("%s reads back as\n%s, not\n%s", r.label, got, want)
		}
		for i, t := range tasks {
			if got, want := spell(*t, (*state.Task).Payloads, nil), spell(*r.tasks[i], (*state.Task).Payloads, r); got != want {
				return fmt.Errorf("an attempt of %s reads back as\n%s, not\n%s", r.label, got, want)
			}
		}
		for id := range r.LastBlob + 1 {
			if _, err := w.store.Blob(ctx, r.Key, id); (err == nil) != (r.blobs[id] != nil) {
				return fmt.Errorf("blob %d of %s is missing or left over", id, r.label)
			}
		}
	}
	return nil
}

// spell gives a header or attempt as text. Its blobs are taken from the oracle's run, if one is given.
func spell[T any](value T, payloads func(*T) [3]*state.Payload, r *run) string {
	var text strings.Builder
	for _, payload := range payloads(&value) {
		if r != nil {
			payload.Data = r.data(*payload)
		}
		text.Write(payload.Data)
		payload.Data = nil
	}
	return string(encode(value)) + text.String()
}

func queuesMatchOracle(w *world, _ bool) error {
	want := map[string]store.QueueSize{}
	for _, r := range w.oracle.runs {
		for _, work := range r.work {
			size := want[work.Queue]
			if work.Claimed {
				size.Claimed++
			} else {
				size.Waiting++
			}
			want[work.Queue] = size
		}
	}
	delete(want, "")
	got, err := w.store.QueueSizes(context.Background())
	if err == nil && !maps.Equal(got, want) {
		return fmt.Errorf("the queues hold %v, not %v", got, want)
	}
	return err
}

// messagesArrived holds that at rest nothing is left to fall due, and that each failure workflow that was promised exists.
func messagesArrived(w *world, atRest bool) error {
	if !atRest {
		return nil
	}
	due, err := w.store.TakeDue(context.Background(), never/2, 10)
	if err != nil {
		return err
	}
	if len(due.Deadlines)+len(due.Messages) > 0 {
		return fmt.Errorf("the deadlines %v and %d messages are left over", due.Deadlines, len(due.Messages))
	}
	for _, r := range w.oracle.runs {
		member, _ := jsonv.Member(jsonv.NewDoc(r.data(r.Output)), "conductor.failure_workflow")
		id, promised := jsonv.AsString(member)
		// A run that ends on a sub-workflow's output repeats that one's note, which may since have become an error.
		if promised && w.oracle.plans[r.Plan].Output != nil && !r.erased && !strings.HasPrefix(id, "Error") && w.oracle.byID[id] == nil {
			return fmt.Errorf("the failure workflow %s of %s never started", id, r.label)
		}
	}
	return nil
}
