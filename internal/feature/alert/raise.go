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

// maxCommitBytes is how much an evaluation raises before it leaves the other failures to the next, so that its commit holds up no others for long.
const maxCommitBytes = 4 << 20

// evaluation is one transaction's worth of work on some rules.
type evaluation struct {
	*Service
	ctx    context.Context
	now    int64
	writes []state.EntryWrite
	// bytes is the size of the alerts among the writes.
	bytes int
}

func (s *Service) begin(ctx context.Context) *evaluation {
	return &evaluation{Service: s, ctx: ctx, now: s.host.Now()}
}

// raise sends an alert, or groups it with others if its rule has just sent one.
func (e *evaluation) raise(row *ruleRow, f draft) error {
	if err := e.sendGrouped(row); err != nil {
		return err
	}
	f.Alert.Rule, f.Alert.Type, f.Alert.Count = row.Rule.Name, row.Rule.Type, 1
	f.Alert.Namespace = e.Notifier.Namespace
	if row.Grouped != nil {
		f.Alert.Count += row.Grouped.Alert.Count
	}
	row.Grouped = &f
	return e.sendGrouped(row)
}

// sendGrouped does nothing while the rule is quiet. Another node's clock may be ahead, which must not make a rule without grouping quiet.
func (e *evaluation) sendGrouped(row *ruleRow) error {
	f := row.Grouped
	if f == nil || *row.Rule.GroupSeconds > 0 && e.now < row.quietUntil() {
		return nil
	}
	if err := e.describe(f); err != nil {
		return err
	}
	alert := entries.Encode(f.Alert)
	e.writes = append(e.writes, e.Notifier.Alert(row.Rule, alert, e.templated(row, alert), f.Depth+1, f.runs(),
		row.Entry.ID, strconv.FormatInt(row.Entry.Version, 10), strconv.FormatInt(e.now, 10), strconv.Itoa(len(e.writes))))
	e.bytes += len(e.writes[len(e.writes)-1].Body)
	row.Sent, row.Grouped = e.now, nil
	return nil
}

// templated is nil if the alert is to be sent as it is, which is better than none when a template fails.
func (e *evaluation) templated(row *ruleRow, alert []byte) (body []byte) {
	if row.Rule.Template.Empty() {
		return nil
	}
	value, err := expr.Compile(jsonv.Raw(row.Rule.Template)).Expand(&expr.Env{Root: jsonv.NewDoc(alert), MaxBytes: maxBodyBytes})
	if err == nil {
		body, err = jsonv.EncodeLimit(value, maxBodyBytes)
	}
	if err != nil {
		e.host.Logger.Error("an alert is sent without its rule's template", "rule", row.Rule.Name, "error", err)
		return nil
	}
	return body
}

// commit stores the rules with all that the evaluation has raised, or else nothing.
func (e *evaluation) commit(rows ...*ruleRow) error {
	for _, row := range rows {
		err := e.sendGrouped(row)
		if err == nil && row.Grouped != nil { // its logs may be gone by the time that it is sent
			err = e.describe(row.Grouped)
		}
		if err != nil {
			return err
		}
		e.writes = append(e.writes, row.write())
	}
	return e.host.CommitEntries(e.writes...)
}
