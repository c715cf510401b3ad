package alert

import (
	"cmp"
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

// ruleRow is a rule's entry. It outlasts the rule for a while, so that one saved under the same name continues its versions.
type ruleRow struct {
	entries.Row

	// Rule is nil if there is none.
	Rule *model.AlertRule `json:"rule,omitzero"`
	// CheckAt is when to check the rule's condition, or 0 for never.
	CheckAt int64 `json:"look,omitzero"`
	conditionState

	// Sent is when the last alert was sent. Grouped is the newest that was raised since, and counts them all.
	Sent    int64  `json:"sent,omitzero"`
	Grouped *draft `json:"gathered,omitzero"`
}

// conditionState is what a rule knows of its present condition.
type conditionState struct {
	// Since is when the condition was saved.
	Since int64 `json:"since,omitzero"`
	// Cursor is how far the rule has checked: the start of a run, a slot, a poll or a partition's deadline.
	Cursor int64 `json:"cursor,omitzero"`
	// Firing is true while trouble lasts that has been raised.
	Firing bool `json:"firing,omitzero"`
}

// draft is an alert before it is sent.
type draft struct {
	Alert model.Alert `json:"alert"`
	// Run is the one that it is about, if any.
	Run state.Key `json:"run,omitzero"`
	// Imported are the runs of the imported tasks that it tells of.
	Imported []state.Key `json:"imported,omitempty"`
	// Depth is that of the event that started the run or its ancestor.
	Depth int `json:"depth,omitzero"`
	// Described is true once the alert has its logs and whatever else takes further reads.
	Described bool `json:"described,omitzero"`
	// LastRule, in a queued failure, is the name of the last rule that an earlier transaction has put it to.
	LastRule string `json:"judged,omitzero"`
}

// runs lists those whose data the alert holds: its own, and those below it that it tells of.
func (f *draft) runs() (keys []state.Key) {
	if f.Run != 0 {
		keys = append(keys, f.Run)
	}
	for _, id := range f.taskIDs() {
		if task, spelled := state.AddressIn(id); spelled && !slices.Contains(keys, task.Run) {
			keys = append(keys, task.Run)
		}
	}
	return append(keys, f.Imported...)
}

func (f *draft) taskIDs() (ids []string) {
	if cause := f.Alert.RootCause; cause != nil {
		ids = append(ids, cause.TaskID)
	}
	for _, wait := range f.Alert.Waits {
		ids = append(ids, wait.TaskID)
	}
	return ids
}

// find returns the rules with some labels, by name.
func (s *Service) find(ctx context.Context, labels state.Labels) ([]*ruleRow, error) {
	// Racing saves may each have found room for one more.
	page, err := s.table.Find(ctx, store.EntryFilter{Labels: labels, Size: 10 * maxRules})
	rows := slices.DeleteFunc(page.Hits, func(row *ruleRow) bool { return row.Rule == nil })
	slices.SortFunc(rows, func(a, b *ruleRow) int { return cmp.Compare(a.Rule.Name, b.Rule.Name) })
	return rows, err
}

// quietUntil is when the rule may send again.
func (row *ruleRow) quietUntil() int64 { return row.Sent + *row.Rule.GroupSeconds*1000 }

func (row *ruleRow) millis() int64 { return row.Rule.Seconds * 1000 }

// write stores the row over the entry as it was read.
func (row *ruleRow) write() state.EntryWrite {
	write := state.EntryWrite{Entry: row.Entry}
	write.Body, write.Time, write.Due = entries.Encode(row), row.Since, row.CheckAt
	if row.Rule != nil {
		write.Labels = state.Labels{Status: live, Subject: string(row.Rule.Type)}
	}
	if row.Grouped != nil && (row.CheckAt == 0 || row.quietUntil() < row.CheckAt) {
		write.Due = row.quietUntil()
	}
	return write
}

func sameCondition(a, b *model.AlertRule) bool {
	return a.Type == b.Type && a.WorkflowName == b.WorkflowName && maps.Equal(a.Labels, b.Labels) && a.Seconds == b.Seconds &&
		a.At == b.At && a.ZoneID == b.ZoneID && a.TaskType == b.TaskType && a.ScheduleName == b.ScheduleName && a.Partition == b.Partition
}
