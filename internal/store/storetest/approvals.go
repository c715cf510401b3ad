package storetest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (contract) OpenApprovalsComeOldestFirst(f *fixture) {
	human := func(key state.Key, workflow string, since int64, assignees ...string) *state.Change {
		change := Start(key, Ready("q"), Ready("q"))
		t := change.Tasks[0].After
		t.Type, t.Status, t.Workflow, t.StartTime, t.Assignees = model.TypeHuman, model.TaskInProgress, workflow, since, assignees
		return change
	}
	f.apply(human(1, "refund", 30, "ada"), human(2, "refund", 10, "bob", "ada"), human(3, "leave", 20), human(4, "leave", 0), human(5, "leave", 5))
	f.apply(f.step(5, End(f.task(5, 1), model.TaskCompleted)))
	lists := func(filter store.ApprovalFilter, total int, runs ...state.Key) {
		f.Helper()
		page := must(f.s.OpenApprovals(f.Context(), filter))(f)
		same(f, "the total", page.Total, total)
		same(f, "the runs", mapped(page.Hits, func(t *state.Task) state.Key { return t.Run }), runs)
	}
	ada := func(assignees []string) bool { return slices.Contains(assignees, "ada") }
	lists(store.ApprovalFilter{Size: 10}, 3, 2, 3, 1)
	lists(store.ApprovalFilter{Start: 1, Size: 1}, 3, 3)
	lists(store.ApprovalFilter{Workflow: "leave", Size: 10}, 1, 3)
	lists(store.ApprovalFilter{Workflow: "a\x00", Size: 10}, 0)
	lists(store.ApprovalFilter{Keep: ada, Size: 1}, 2, 2)
	lists(store.ApprovalFilter{Keep: ada, Workflow: "refund", Start: 1, Size: 10}, 2, 1)
}

// FillApprovalsSQL stores a million open tasks of workers, 10,000 open HUMAN tasks among them, and 100,000 answered ones.
// Its argument spells a text as bytes.
func FillApprovalsSQL(bytes func(text string) string) string {
	detail := func(assignee string) string {
		return bytes(fmt.Sprintf(`{"runId":"%036d","plan":"%024d","scheduled":1,"assignees":["group:finance",%q]}`, 0, 0, assignee))
	}
	const answered, human = "i % 111 BETWEEN 1 AND 10", "i % 111 <= 10"
	return `WITH RECURSIVE numbers(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM numbers WHERE i < 1110000)
		INSERT INTO tasks (run, n, version, fork, owed, poll_count, callback_after, start_time, update_time, end_time,
			status, ending, ref, pass, type, def_name, workflow, worker_id, detail, input, output, params)
		SELECT i, 1, 1, 0, 0, 0, 0, i, i, 0, CASE WHEN ` + answered + ` THEN 'COMPLETED' ELSE 'IN_PROGRESS' END,
			CASE WHEN ` + answered + ` THEN 'COMPLETED' ELSE '' END, 'step', '', CASE WHEN ` + human + ` THEN 'HUMAN' ELSE 'step' END, 'step',
			'flow' || (i % 10), ` + bytes("") + `, CASE WHEN i % 100 = 0 THEN ` + detail("ada") + ` ELSE ` + detail("bob") + ` END, ` +
		bytes("{}") + ", " + bytes("{}") + ", " + bytes("{}") + ` FROM numbers`
}

// BenchmarkApprovals reads pages of the inbox from a store that FillApprovalsSQL has filled.
func BenchmarkApprovals(b *testing.B, s store.Store) {
	for _, c := range []struct {
		name   string
		filter store.ApprovalFilter
		total  int
	}{
		{"first page", store.ApprovalFilter{Size: 100}, 10_000},
		{"last page", store.ApprovalFilter{Start: 9900, Size: 100}, 10_000},
		{"one workflow", store.ApprovalFilter{Workflow: "flow3", Size: 100}, 1000},
		{"mine", store.ApprovalFilter{Keep: func(assignees []string) bool { return slices.Contains(assignees, "ada") }, Size: 100}, 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if page, err := s.OpenApprovals(b.Context(), c.filter); err != nil || page.Total != c.total || len(page.Hits) != 100 {
					b.Fatalf("got %d of %d: %v", len(page.Hits), page.Total, err)
				}
			}
		})
	}
}
