package notify

import (
	"context"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const maxListed = 5000

func (n *Notifier) callbacksFor(source graph.Source, h decider.Transition) (writes []state.EntryWrite) {
	if h.Kind != decider.Ended && h.Kind != decider.Compensated {
		return nil
	}
	run := h.Run
	var body []byte
	defined := source.Plan(run.Plan).Def.Callbacks
	for i, callback := range slices.Concat(defined, run.Callbacks) {
		if len(callback.On) > 0 && !slices.Contains(callback.On, run.Status) {
			continue
		}
		if body == nil {
			body = n.callbackBody(source, h)
		}
		secrets := expr.DestinationSecrets(callback.URL, callback.Headers)
		switch {
		case i < len(defined):
		case !run.Vetted:
			secrets = nil
		case run.Root != 0:
			secrets = run.Secrets // another run made this start request, perhaps of data
		}
		writes = append(writes, n.begin(delivery{
			URL: callback.URL, Sink: callback.Sink, Headers: callback.Headers, Secrets: secrets, Body: body, Key: run.FairKey(),
			Depth: run.Origin.EventDepth + 1, Run: run.Key, Status: run.Status, Order: []int64{run.Revision, int64(h.Index), int64(i)}, Trace: run.Span(),
		}, feature.TransitionID(h, strconv.Itoa(i))))
	}
	return writes
}

func (n *Notifier) callbackBody(source graph.Source, h decider.Transition) []byte {
	run := h.Run
	body := model.CallbackBody{
		WorkflowID: run.ID, WorkflowName: run.Name, WorkflowVersion: run.Version, CorrelationID: run.CorrelationID,
		ParentWorkflowID: run.ParentID, Status: run.Status, Reason: run.Reason, Labels: run.Labels, Partition: run.Partition,
		Namespace: n.Namespace, Compensation: run.Undo.Status, Output: render.NewWriter(source, run).Payload(run.Output),
	}
	if h.Task != nil {
		body.FailedTask = new(FailedTask(h.Task))
	}
	return entries.Encode(body)
}

// Callbacks lists a run's deliveries, oldest first.
func (n *Notifier) Callbacks(ctx context.Context, runID string) ([]model.CallbackDelivery, error) {
	run, err := n.host.Header(ctx, runID)
	if err != nil {
		return nil, err
	}
	page, err := n.table.Find(ctx, store.EntryFilter{Labels: state.Labels{Run: run.Key}, Size: maxListed})
	slices.SortStableFunc(page.Hits, func(a, b *delivery) int { return slices.Compare(a.Order, b.Order) })
	return slice.Map(page.Hits, func(d *delivery) model.CallbackDelivery {
		return model.CallbackDelivery{ID: d.Entry.ID, URL: conceal.URL(d.URL), Sink: d.Sink, Status: d.Status, State: d.State, Attempts: d.Attempts, LastError: d.LastError}
	}), err
}

// Resend makes a delivery pending again, under the same id.
func (n *Notifier) Resend(ctx context.Context, runID, id string) error {
	run, err := n.host.Header(ctx, runID)
	if err != nil {
		return err
	}
	return n.table.Edit(ctx, refOf(id), func(d *delivery) error {
		switch {
		case !d.Stored():
			return fault.NotFound("no such callback: %.100s", id)
		case d.Run != run.Key:
			return fault.NotFound("workflow %s has no callback %.100s", runID, id)
		}
		now := n.host.Now()
		d.State, d.Since, d.Failures, d.Next = model.DeliveryPending, now, 0, now
		return n.host.CommitEntries(d.write())
	})
}

// FailedTask describes the attempt that ended a run.
func FailedTask(t *state.Task) model.FailedTask {
	return model.FailedTask{TaskID: t.ID(), ReferenceTaskName: t.Name(), WorkerID: t.WorkerID, Reason: t.Reason}
}
