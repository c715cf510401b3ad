package render

import (
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// activity is what an open attempt does. A batch counts under the highest among its attempts.
type activity int

const (
	waiting activity = iota
	queued
	inBackoff
	claimed
)

func activityOfTask(source graph.Source, t *state.Task) activity {
	node := graph.NodeOf(source, t)
	hasQueue := node.Class == kind.Worker || node.Class == kind.Outgoing || node.Is(kind.Publishes)
	switch {
	case t.Deferred:
		return waiting
	case t.Delayed && t.RetryCount > 0 && t.StartTime == 0:
		return inBackoff
	case t.Delayed, t.Called, !hasQueue:
		return waiting
	case t.Status == model.TaskScheduled:
		return queued
	}
	return claimed
}

// activityOf tells apart the running batches of a FOR_EACH, and groups the reasons of those in backoff.
func activityOf(source graph.Source, each *state.Task) (counts model.BatchActivity, retrying []model.BatchError) {
	type doing struct {
		activity
		reason string
	}
	batches := map[int]doing{}
	for _, t := range source.Select(state.Select{After: each.N, Open: true}) {
		at := slices.IndexFunc(t.Scope, func(pass state.Pass) bool { return pass.Loop == each.N })
		if at < 0 {
			continue
		}
		if batch, now := t.Scope[at].Number, activityOfTask(source, t); now > batches[batch].activity {
			batches[batch] = doing{now, t.Reason}
		}
	}
	reasons := map[string]int{}
	for _, batch := range batches {
		switch batch.activity {
		case claimed:
			counts.Held++
		case queued:
			counts.Queued++
		default:
			counts.Backoff++
			reasons[batch.reason]++
		}
	}
	counts.Waiting = max(each.Each.Running()-len(batches), 0)
	return counts, byCommonReason(reasons)
}

// Progress reports on a FOR_EACH, with a page of its started batches that have one of the statuses, or any if there are none.
// Their items and outputs are left to Batch.
func (w *Writer) Progress(each *state.Task, statuses []model.TaskStatus, start, size int) *model.ForEachProgress {
	e, others := each.Each, graph.Unfinished(w.source, each)
	progress := &model.ForEachProgress{
		Total: e.Total, Succeeded: e.Succeeded, Failed: e.Failed, MaxConcurrency: e.Limit, Pending: e.Total - e.Started + e.Deferred,
	}
	live := !w.Status(each).Terminal()
	if live {
		progress.Running = e.Running()
		progress.Activity, progress.Retrying = activityOf(w.source, each)
	}
	reasons := map[string]int{}
	for batch := 1; batch <= e.Started; batch++ {
		shown := describeBatch(batch, others[batch], live)
		if shown.Status == model.TaskFailed {
			reasons[shown.Reason]++
		}
		if len(progress.Batches) == size || len(statuses) > 0 && !slices.Contains(statuses, shown.Status) {
			continue
		}
		if start--; start < 0 {
			progress.Batches = append(progress.Batches, shown)
		}
	}
	progress.Errors = byCommonReason(reasons)
	return progress
}

// Batch appends a batch of Progress, with its item and output.
func (w *Writer) Batch(dst []byte, each *state.Task, shown model.Batch) []byte {
	batch, item := shown.Index+1, any(stars)
	if !slices.Contains(each.Masked, "items") {
		item = graph.BatchItem(w.source, each, batch)
	}
	o := object(strconv.AppendInt(append(dst, `{"index":`...), int64(shown.Index), 10)).text("status", string(shown.Status))
	o = w.value(o.key("item"), jsonv.Raw(jsonv.Encode(item)), each.Masked)
	if shown.Status == model.TaskCompleted {
		result, _ := w.assembler.UnitResult(each, graph.NodeOf(w.source, each).Units[0], graph.ScopeOf(each, batch))
		o = w.value(o.key("output"), result, each.Masked)
	}
	return append(o.optional("reason", shown.Reason), '}')
}

func describeBatch(batch int, y *graph.Tally, live bool) model.Batch {
	shown := model.Batch{Index: batch - 1, Status: model.TaskCanceled}
	switch {
	case y == nil:
		shown.Status = model.TaskCompleted
	case y.Unsettled && live:
		shown.Status = model.TaskInProgress
	case y.Failure != nil && !y.Unsettled:
		shown.Status, shown.Reason = model.TaskFailed, y.Failure.Reason
	}
	return shown
}
