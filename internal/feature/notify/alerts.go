package notify

import (
	"cmp"
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// alertSubject labels the deliveries of alerts, whose Topic is their rule.
const alertSubject = "alert"

// Alert returns the write of a new delivery of an encoded model.Alert, or of the body that the rule's template has made of it.
// depth is the event's, if it goes to a sink. about lists the runs whose data it holds. The id is made of the parts.
func (n *Notifier) Alert(rule *model.AlertRule, alert, templated []byte, depth int, about []state.Key, parts ...string) state.EntryWrite {
	d := delivery{URL: rule.URL, Sink: rule.Sink, Headers: rule.Headers, Body: alert, Depth: depth, Rule: rule.Name, About: about}
	d.Secrets = expr.DestinationSecrets(rule.URL, rule.Headers)
	if templated != nil {
		d.Body, d.Alert = templated, alert
	}
	return n.begin(d, state.EntryID(parts...))
}

// bareAlert returns what the list of alerts keeps of one whose run has been removed.
func (d *delivery) bareAlert() *delivery {
	var alert model.Alert
	_ = wire.DecodeStored(d.plainAlert(), &alert) // what cannot be read is left out too
	return &delivery{Rule: d.Rule, State: d.State, Attempts: d.Attempts, Since: d.Since, Body: entries.Encode(model.Alert{
		Namespace: alert.Namespace, Rule: alert.Rule, Type: alert.Type, Count: alert.Count, Message: "The details were removed with their run",
		WorkflowID: alert.WorkflowID, WorkflowName: alert.WorkflowName, WorkflowVersion: alert.WorkflowVersion, Status: alert.Status,
	})}
}

// plainAlert returns the encoded model.Alert, whatever a template has made of it.
func (d *delivery) plainAlert() []byte {
	if d.Alert != nil {
		return d.Alert
	}
	return d.Body
}

// Alerts pages through the deliveries of one rule's alerts, or of all if rule is empty, newest first.
func (n *Notifier) Alerts(ctx context.Context, rule string, start, size int) (*model.SearchResult[model.AlertDelivery], error) {
	filter := store.EntryFilter{Labels: state.Labels{Topic: rule}, NewestFirst: true, Start: start, Size: size, Count: true}
	if rule == "" {
		filter.Subject = alertSubject
	}
	page, err := n.table.Find(ctx, filter)
	result := &model.SearchResult[model.AlertDelivery]{TotalHits: int64(page.Total), Results: make([]model.AlertDelivery, len(page.Hits))}
	for i, d := range page.Hits {
		result.Results[i] = model.AlertDelivery{ID: d.Entry.ID, Time: d.Entry.Time, State: d.State, Attempts: d.Attempts, LastError: d.LastError}
		if alert := d.plainAlert(); alert != nil {
			err = cmp.Or(err, wire.DecodeStored(alert, &result.Results[i].Alert))
		}
	}
	return result, err
}
