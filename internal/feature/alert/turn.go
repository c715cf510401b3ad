package alert

import (
	"context"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// maxBodyBytes bounds what a template makes of an alert.
const maxBodyBytes = 1 << 20

// maxTurnBytes is how much a turn raises before it leaves the other failures to the next, so that its commit holds up no others for long.
const maxTurnBytes = 4 << 20

// turn is one transaction's worth of work on some rules.
type turn struct {
	*Service
	ctx    context.Context
	now    int64
	writes []state.EntryWrite
	// bytes is the size of the alerts among the writes.
	bytes int
}

func (s *Service) begin(ctx context.Context) *turn {
	return &turn{Service: s, ctx: ctx, now: s.host.Now()}
}

// raise sends an alert, or gathers it if its rule has just sent one.
func (t *turn) raise(w *watch, f finding) error {
	if err := t.sendGathered(w); err != nil {
		return err
	}
	f.Alert.Rule, f.Alert.Type, f.Alert.Count = w.Rule.Name, w.Rule.Type, 1
	if w.Gathered != nil {
		f.Alert.Count += w.Gathered.Alert.Count
	}
	w.Gathered = &f
	return t.sendGathered(w)
}

// sendGathered does nothing while the rule is quiet. Another node's clock may be ahead, which must not make a rule without grouping quiet.
func (t *turn) sendGathered(w *watch) error {
	f := w.Gathered
	if f == nil || *w.Rule.GroupSeconds > 0 && t.now < w.quietUntil() {
		return nil
	}
	if err := t.describe(f); err != nil {
		return err
	}
	alert := entries.Encode(f.Alert)
	t.writes = append(t.writes, t.Notifier.Alert(w.Rule, alert, t.templated(w, alert), f.Depth+1, f.runs(),
		w.entry.ID, strconv.FormatInt(w.entry.Version, 10), strconv.FormatInt(t.now, 10), strconv.Itoa(len(t.writes))))
	t.bytes += len(t.writes[len(t.writes)-1].Body)
	w.Sent, w.Gathered = t.now, nil
	return nil
}

// templated is nil if the alert is to be sent as it is, which is better than none when a template fails.
func (t *turn) templated(w *watch, alert []byte) (body []byte) {
	if w.Rule.Template.Empty() {
		return nil
	}
	value, err := expr.Compile(jsonv.Raw(w.Rule.Template)).Expand(&expr.Env{Root: jsonv.NewDoc(alert), MaxBytes: maxBodyBytes})
	if err == nil {
		body, err = jsonv.EncodeLimit(value, maxBodyBytes)
	}
	if err != nil {
		t.host.Logger.Error("an alert is sent without its rule's template", "rule", w.Rule.Name, "error", err)
		return nil
	}
	return body
}

// commit stores the rules with all that the turn has raised, or else nothing.
func (t *turn) commit(watches ...*watch) error {
	for _, w := range watches {
		err := t.sendGathered(w)
		if err == nil && w.Gathered != nil { // its logs may be gone by the time that it is sent
			err = t.describe(w.Gathered)
		}
		if err != nil {
			return err
		}
		t.writes = append(t.writes, w.write())
	}
	return t.host.CommitEntries(t.writes...)
}
