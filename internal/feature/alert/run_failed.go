package alert

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// maxOutputBytes is the largest output that an alert carries.
const maxOutputBytes = 64 << 10

// wantedRef names an entry that exists from the first RUN_FAILED or COMPENSATION_FAILED rule on. Until then no failure is queued.
var wantedRef = state.EntryRef{Kind: switches, ID: "failures"}

func (e *evaluation) wantFailures() error {
	entry, err := e.host.Store.Entry(e.ctx, wantedRef)
	if err == nil && entry.Version == 0 {
		e.writes = append(e.writes, state.EntryWrite{Entry: *entry})
	}
	return err
}

// wantsFailures errs on the side of queueing a failure that no rule selects.
func (s *Service) wantsFailures() bool {
	if s.wanted.Load() {
		return true
	}
	entry, err := s.host.Store.Entry(context.Background(), wantedRef)
	if err == nil && entry.Version != 0 {
		s.wanted.Store(true)
	}
	return err != nil || entry.Version != 0
}

// queueFailure commits an entry with a run's failure. Rules come in afterwards, so that runs never contend for a rule's entry.
func (s *Service) queueFailure(source graph.Source, h decider.Transition) (writes []state.EntryWrite) {
	run := h.Run
	failed := h.Kind == decider.Ended && (run.Status == model.WorkflowFailed || run.Status == model.WorkflowTimedOut)
	notUndone := (h.Kind == decider.Ended || h.Kind == decider.Compensated) && run.Undo.Status == model.CompensationFailed
	if !failed && !notUndone || run.IsTest() || !s.wantsFailures() {
		return nil
	}
	queue := func(id string, of model.AlertType, cause *state.Task, message string) {
		f, now := s.about(run), s.host.Now()
		f.Alert.Type, f.Alert.Message = of, message
		if len(source.Open(run.Output).Bytes()) <= maxOutputBytes {
			f.Alert.Output = render.NewWriter(source, run).Payload(run.Output)
		}
		if cause != nil {
			f.Alert.FailedTask = new(notify.FailedTask(cause))
		}
		writes = append(writes, state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: failures, ID: id}, Time: now, Due: now, Body: entries.Encode(f)}})
	}
	if failed {
		queue(feature.TransitionID(h), model.AlertRunFailed, h.Task, fmt.Sprintf("%s is %s: %.500s", run.Name, run.Status, run.Reason))
	}
	if notUndone {
		cause := cmp.Or(source.Select(state.Select{Numbers: []int{run.Undo.FlawIn}})...)
		queue(feature.TransitionID(h, "compensation"), model.AlertCompensationFailed, cause, fmt.Sprintf("%s could not be undone: %.500s", run.Name, run.Undo.Flaw))
	}
	return writes
}

// about begins an alert about a run.
func (s *Service) about(run *state.Run) draft {
	return draft{Run: run.Key, Depth: run.Origin.EventDepth, Alert: model.Alert{
		Link: s.ConsoleURL + "/runs/" + run.ID, WorkflowID: run.ID, WorkflowName: run.Name, WorkflowVersion: new(run.Version),
		CorrelationID: run.CorrelationID, ParentWorkflowID: run.ParentID, Status: run.Status, Reason: run.Reason,
		Output: model.Object("{}"), Labels: run.Labels, Partition: run.Partition, Compensation: run.Undo.Status,
	}}
}

// drainFailures puts the queued failures to the rules, a page at a time, and deletes them in the same transaction.
func (s *Service) drainFailures(ctx context.Context, _ state.EntryRef) error {
	for {
		page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: failures, Size: pageSize})
		if err != nil || len(page.Hits) == 0 {
			return err
		}
		if err := entries.IgnoreRace(s.begin(ctx).matchFailures(page.Hits)); err != nil {
			return err
		}
	}
}

func (e *evaluation) matchFailures(failed []*state.Entry) error {
	rows, err := e.find(e.ctx, state.Labels{Subject: string(model.AlertRunFailed)})
	if err != nil {
		return err
	}
	others, err := e.find(e.ctx, state.Labels{Subject: string(model.AlertCompensationFailed)})
	if err != nil {
		return err
	}
	rows = append(rows, others...)
	var touched []*ruleRow
	for _, queued := range failed {
		var f draft
		if err := wire.DecodeStored(queued.Body, &f); err != nil {
			// Trying it again would hold up every later alert.
			e.host.Logger.Error("the note of a failure is damaged, and raises no alert", "id", queued.ID, "error", err)
			e.writes = append(e.writes, state.EntryWrite{Entry: *queued, Delete: true})
			continue
		}
		lastRule := f.LastRule
		f.LastRule = ""
		for _, row := range rows {
			if row.Rule.Type != cmp.Or(f.Alert.Type, model.AlertRunFailed) || row.Rule.Name <= lastRule || !selects(row.Rule, f.Alert.WorkflowName, f.Alert.Labels) {
				continue
			}
			if err := e.raise(row, f); err != nil {
				return err
			}
			if !slices.Contains(touched, row) {
				touched = append(touched, row)
			}
			if e.bytes >= maxCommitBytes {
				f.LastRule = row.Rule.Name
				rest := state.EntryWrite{Entry: *queued}
				rest.Body = entries.Encode(f)
				e.writes = append(e.writes, rest)
				return e.commit(touched...)
			}
		}
		e.writes = append(e.writes, state.EntryWrite{Entry: *queued, Delete: true})
	}
	return e.commit(touched...)
}

func selects(rule *model.AlertRule, workflow string, labels map[string]string) bool {
	for key, wanted := range rule.Labels {
		if value, has := labels[key]; !has || value != wanted {
			return false
		}
	}
	return rule.WorkflowName == "" || rule.WorkflowName == workflow
}
