package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// maxOutputBytes is the largest output that an alert carries.
const maxOutputBytes = 64 << 10

// wantedRef names an entry that exists from the first RUN_FAILED rule on. Until then no failure is noted.
var wantedRef = state.EntryRef{Kind: switches, ID: "failures"}

func (t *turn) wantFailures() error {
	entry, err := t.host.Store.Entry(t.ctx, wantedRef)
	if err == nil && entry.Version == 0 {
		t.writes = append(t.writes, state.EntryWrite{Entry: *entry})
	}
	return err
}

// wantsFailures errs on the side of noting a failure that no rule selects.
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

// noteFailure commits a note with a run's failure. Rules come in afterwards, so that runs never contend for a rule's entry.
func (s *Service) noteFailure(source graph.Source, h decider.Transition) []state.EntryWrite {
	run := h.Run
	failed := run.Status == model.WorkflowFailed || run.Status == model.WorkflowTimedOut
	if h.Kind != decider.Ended || !failed || run.IsTest() || !s.wantsFailures() {
		return nil
	}
	f := s.about(run)
	f.Alert.Message = fmt.Sprintf("%s is %s: %.500s", run.Name, run.Status, run.Reason)
	if len(source.Open(run.Output).Bytes()) <= maxOutputBytes {
		f.Alert.Output = render.NewWriter(source, run).Payload(run.Output)
	}
	if h.Task != nil {
		f.Alert.FailedTask = new(failedTask(h.Task))
	}
	id, now := state.EntryID(run.ID, strconv.FormatInt(run.Revision, 10), strconv.Itoa(h.Index)), s.host.Now()
	return []state.EntryWrite{{Entry: state.Entry{EntryRef: state.EntryRef{Kind: failures, ID: id}, Time: now, Due: now, Body: entries.Encode(f)}}}
}

// about begins an alert about a run.
func (s *Service) about(run *state.Run) finding {
	return finding{Run: run.Key, Depth: run.Origin.EventDepth, Alert: model.Alert{
		Link: s.ConsoleURL + "/runs/" + run.ID, WorkflowID: run.ID, WorkflowName: run.Name, WorkflowVersion: new(run.Version),
		CorrelationID: run.CorrelationID, ParentWorkflowID: run.ParentID, Status: run.Status, Reason: run.Reason,
		Output: model.Object("{}"), Labels: run.Labels,
	}}
}

// drainFailures puts the noted failures to the rules, a page at a time, and deletes them in the same transaction.
func (s *Service) drainFailures(ctx context.Context, _ state.EntryRef) error {
	for {
		page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: failures, Size: pageSize})
		if err != nil || len(page.Hits) == 0 {
			return err
		}
		if err := s.begin(ctx).judgeFailures(page.Hits); err != nil && !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
}

func (t *turn) judgeFailures(notes []*state.Entry) error {
	watches, err := t.find(t.ctx, state.Labels{Subject: string(model.AlertRunFailed)})
	if err != nil {
		return err
	}
	slices.SortFunc(watches, func(a, b *watch) int { return cmp.Compare(a.Rule.Name, b.Rule.Name) })
	var touched []*watch
	for _, note := range notes {
		var f finding
		if err := wire.DecodeStored(note.Body, &f); err != nil {
			// Trying it again would hold up every later alert.
			t.host.Logger.Error("the note of a failure is damaged, and raises no alert", "id", note.ID, "error", err)
			t.writes = append(t.writes, state.EntryWrite{Entry: *note, Delete: true})
			continue
		}
		judged := f.Judged
		f.Judged = ""
		for _, w := range watches {
			if w.Rule.Name <= judged || !selects(w.Rule, f.Alert.WorkflowName, f.Alert.Labels) {
				continue
			}
			if err := t.raise(w, f); err != nil {
				return err
			}
			if !slices.Contains(touched, w) {
				touched = append(touched, w)
			}
			if t.bytes >= maxTurnBytes {
				f.Judged = w.Rule.Name
				rest := state.EntryWrite{Entry: *note}
				rest.Body = entries.Encode(f)
				t.writes = append(t.writes, rest)
				return t.commit(touched...)
			}
		}
		t.writes = append(t.writes, state.EntryWrite{Entry: *note, Delete: true})
	}
	return t.commit(touched...)
}

func selects(rule *model.AlertRule, workflow string, labels map[string]string) bool {
	for key, wanted := range rule.Labels {
		if value, has := labels[key]; !has || value != wanted {
			return false
		}
	}
	return rule.WorkflowName == "" || rule.WorkflowName == workflow
}
