package alert

import (
	"context"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// live labels the entries of rules that have not been deleted. Their Subject is their type.
const live = "live"

// watch is a rule's entry. It outlasts the rule for a while, so that one saved under the same name continues its versions.
type watch struct {
	entry state.Entry

	// Rule is nil if there is none.
	Rule *model.AlertRule `json:"rule,omitzero"`
	// Look is when to look at the rule's condition, or 0 for never.
	Look int64 `json:"look,omitzero"`
	memory

	// Sent is when the last alert was sent. Gathered is the newest that was raised since, and counts them all.
	Sent     int64    `json:"sent,omitzero"`
	Gathered *finding `json:"gathered,omitzero"`
}

// memory is what a rule knows of its present condition.
type memory struct {
	// Since is when the condition was saved.
	Since int64 `json:"since,omitzero"`
	// Cursor is how far the rule has judged: the start of a run, a slot or a poll.
	Cursor int64 `json:"cursor,omitzero"`
	// Firing is true while trouble lasts that has been raised.
	Firing bool `json:"firing,omitzero"`
}

// finding is an alert before it is sent.
type finding struct {
	Alert model.Alert `json:"alert"`
	// Run is the one that it is about, if any.
	Run state.Key `json:"run,omitzero"`
	// Depth is that of the event that started the run or its ancestor.
	Depth int `json:"depth,omitzero"`
	// Described is true once the alert has its logs and whatever else takes further reads.
	Described bool `json:"described,omitzero"`
	// Judged, in the note of a failure, is the name of the last rule that an earlier transaction has put it to.
	Judged string `json:"judged,omitzero"`
}

// runs lists those whose data the alert holds: its own, and those below it that it tells of.
func (f *finding) runs() (keys []state.Key) {
	if f.Run != 0 {
		keys = append(keys, f.Run)
	}
	add := func(taskID string) {
		if task, spelled := state.AddressIn(taskID); spelled && !slices.Contains(keys, task.Run) {
			keys = append(keys, task.Run)
		}
	}
	if cause := f.Alert.RootCause; cause != nil {
		add(cause.TaskID)
	}
	for _, wait := range f.Alert.Waits {
		add(wait.TaskID)
	}
	return keys
}

func refOf(name string) state.EntryRef { return state.EntryRef{Kind: rules, ID: state.EntryID(name)} }

func (s *Service) load(ctx context.Context, ref state.EntryRef) (*watch, error) {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil {
		return nil, err
	}
	return watchIn(entry)
}

func (s *Service) find(ctx context.Context, labels state.Labels) ([]*watch, error) {
	// Racing saves may each have found room for one more.
	page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: rules, Labels: labels, Size: 10 * maxRules})
	var watches []*watch
	for _, entry := range page.Hits {
		if w, err := watchIn(entry); entries.Sound(s.host.Logger, err) && w.Rule != nil {
			watches = append(watches, w)
		}
	}
	return watches, err
}

func watchIn(entry *state.Entry) (*watch, error) {
	w := &watch{entry: *entry}
	if entry.Version == 0 {
		return w, nil
	}
	return w, entries.Decode(entry, w)
}

// quietUntil is when the rule may send again.
func (w *watch) quietUntil() int64 { return w.Sent + *w.Rule.GroupSeconds*1000 }

func (w *watch) millis() int64 { return w.Rule.Seconds * 1000 }

// write stores w over the entry as it was read.
func (w *watch) write() state.EntryWrite {
	write := state.EntryWrite{Entry: w.entry}
	write.Body, write.Time, write.Due = entries.Encode(w), w.Since, w.Look
	if w.Rule != nil {
		write.Labels = state.Labels{Status: live, Subject: string(w.Rule.Type)}
	}
	if w.Gathered != nil && (w.Look == 0 || w.quietUntil() < w.Look) {
		write.Due = w.quietUntil()
	}
	return write
}

func sameCondition(a, b *model.AlertRule) bool {
	return a.Type == b.Type && a.WorkflowName == b.WorkflowName && maps.Equal(a.Labels, b.Labels) && a.Seconds == b.Seconds &&
		a.At == b.At && a.ZoneID == b.ZoneID && a.TaskType == b.TaskType && a.ScheduleName == b.ScheduleName
}
