package storetest

import (
	"context"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// BenchmarkSequence stores three-step workflows, in batches of one step of each of width runs.
func BenchmarkSequence(b *testing.B, s store.Store, width int) {
	const steps = 3
	runs, held := map[state.Key]*state.Run{}, []*state.Task{}
	for started, now := 0, int64(1_800_000_000_000); started < b.N || len(held) > 0; now++ {
		batch := &store.Batch{Now: now, Node: 1, Claims: []store.Claim{{Queue: "q", WorkerID: "worker", Count: width}}}
		work := state.Work{Queue: "q", Ready: true, Since: now, ClaimMillis: 3_600_000}
		for _, task := range held {
			change := Step(runs[task.Run], End(task, model.TaskCompleted))
			if runs[task.Run] = change.After; task.N < steps {
				change.Tasks = append(change.Tasks, Schedule(change.After, task.N+1, work))
			} else {
				change.After.Status, change.After.UpdateTime, change.After.EndTime = model.WorkflowCompleted, now, now
				delete(runs, task.Run)
			}
			batch.Changes = append(batch.Changes, change)
		}
		for ; len(runs) < width && started < b.N; started++ {
			change := Start(state.Key(now<<state.KeyCounterBits+int64(len(runs))), work)
			runs[change.Key], batch.Changes = change.After, append(batch.Changes, change)
		}
		outcome, err := s.Commit(b.Context(), batch)
		if err != nil {
			b.Fatal(err)
		}
		if held = outcome.Claims[0].Tasks; len(held) != len(runs) {
			b.Fatalf("claimed %d tasks of %d runs; refusals: %v", len(held), len(runs), outcome.Refusals)
		}
	}
}

// BenchmarkHeldBack claims from a queue in which a limit holds back 100,000 tasks of one run.
func BenchmarkHeldBack(b *testing.B, s store.Store) {
	const waiting, perBatch = 100_000, 2000
	work := state.Work{Queue: "q", Ready: true, Limit: state.Limit{Name: "n", Concurrent: 1}}
	commit := func(change *state.Change) store.Claimed {
		outcome, err := s.Commit(b.Context(), &store.Batch{
			Now: 1, Node: 1, Changes: []*state.Change{change}, Claims: []store.Claim{{Queue: "q", Count: 10}},
		})
		if err != nil || outcome.Refusals[0] != nil {
			b.Fatal(err, outcome)
		}
		return outcome.Claims[0]
	}
	change := Start(1, work)
	held := commit(change).Tasks
	for n := 2; n < waiting; {
		for change = Step(change.After); len(change.Tasks) < perBatch; n++ {
			change.Tasks = append(change.Tasks, Schedule(change.After, n, work))
		}
		commit(change)
	}
	for b.Loop() {
		change = Step(change.After, End(held[0], model.TaskCompleted))
		if held = commit(change).Tasks; len(held) != 1 {
			b.Fatalf("claimed %d tasks, want 1", len(held))
		}
	}
}

// FillSQL stores a million runs, started a millisecond apart, on either database. Its argument spells a text as bytes.
// Half are of one workflow and the rest of a hundred others; 90% completed, 5% failed, and the rest are running.
func FillSQL(bytes func(text string) string) string {
	return `WITH RECURSIVE numbers(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM numbers WHERE i < 1000000)
		INSERT INTO runs (key, revision, removal, aliased, version, start_time, update_time, end_time, id, name, status,
			correlation_id, parent_id, idempotency_key, classifier, detail, input, output, variables)
		SELECT i, 4, 0, 0, 1, i, i + i % 50, CASE WHEN i % 101 < 5 THEN 0 ELSE i + i % 50 END, '01890a5d-ac96-774b-bcce-b3020' || i,
			CASE WHEN i % 2 = 0 THEN 'common' ELSE 'rare' || (i % 200) END,
			CASE WHEN i % 101 < 5 THEN 'RUNNING' WHEN i % 101 < 10 THEN 'FAILED' ELSE 'COMPLETED' END,
			'order-' || (i / 3), '', '', 'workflow', ` + bytes(fmt.Sprintf(`{"plan":"%064d","clock":1800000000000}`, 0)) + `, ` +
		bytes(fmt.Sprintf(`{"in":"%0120d"}`, 0)) + `, ` + bytes(fmt.Sprintf(`{"out":"%0120d"}`, 0)) + `, ` + bytes("{}") + ` FROM numbers`
}

// FillTasksSQL gives each run of FillSQL two workers' tasks and one system task, all named after its workflow.
func FillTasksSQL(bytes func(text string) string) string {
	status := "CASE WHEN n < 3 OR status = 'COMPLETED' THEN 'COMPLETED' WHEN status = 'FAILED' THEN 'FAILED' ELSE %s END"
	payload := bytes(fmt.Sprintf(`{"in":"%0120d"}`, 0))
	return `INSERT INTO tasks (run, n, version, fork, owed, poll_count, callback_after, start_time, update_time, end_time,
			status, ending, ref, pass, type, def_name, workflow, worker_id, detail, input, output, params)
		SELECT key, n, 2, 0, 0, 1, 0, start_time, update_time, end_time, ` + fmt.Sprintf(status, "'IN_PROGRESS'") + ", " + fmt.Sprintf(status, "''") + `,
			'step' || n, '', CASE WHEN n = 2 THEN 'HTTP' ELSE name || '_' || n END, name || '_' || n, name, ` + bytes("worker") + ", " +
		bytes(fmt.Sprintf(`{"runId":"%036d","plan":"%064d","scheduled":1}`, 0, 0)) + ", " + payload + ", " + payload + ", " + bytes("{}") + `
		FROM runs CROSS JOIN (SELECT CAST(1 AS BIGINT) AS n UNION ALL SELECT 2 UNION ALL SELECT 3) steps ORDER BY key, n`
}

// BenchmarkTaskSearch reads pages of 100 from a store that FillSQL and FillTasksSQL have filled.
func BenchmarkTaskSearch(b *testing.B, s store.Store) {
	for _, text := range []string{
		"*", "status = FAILED", "status = IN_PROGRESS", "taskType = HTTP", "taskType = rare7_1", "taskDefName = common_1", "taskDefName = rare7_2",
		"taskDefName = missing", "workflowType = common", "workflowType = rare7", "workflowType = rare7 AND status = FAILED",
		"workflowType = rare7 AND taskType = HTTP", "startTime > 999000", "startTime > 500000 AND taskType = HTTP", "startTime > 400000 AND startTime < 401000",
		"endTime > 990000",
	} {
		for _, sort := range []string{"", "startTime:DESC"} {
			b.Run(text+"/"+sort, func(b *testing.B) { benchmarkPage(b, s.SearchTasks, query.Tasks, text, sort) })
		}
	}
}

// BenchmarkSearch reads pages of 100 from a store that FillSQL has filled.
func BenchmarkSearch(b *testing.B, s store.Store) {
	for _, text := range []string{
		"*",
		"status = FAILED",
		"status IN (RUNNING, TERMINATED)",
		"workflowType = common",
		"workflowType = rare7",
		"workflowType = missing",
		"workflowType = rare7 AND status = FAILED",
		"workflowType IN (rare7, rare9, common) AND status = COMPLETED",
		"correlationId = order-1234",
		"correlationId = order-1234* AND status = COMPLETED",
		"startTime > 400000 AND startTime < 401000",
		"startTime > 900000",
		"startTime < 500000 AND status = FAILED",
		"workflowType = common AND startTime > 500000",
		"workflowType = common AND updateTime > 990000",
		"workflowType = rare7 AND endTime BETWEEN 200000 AND 700000",
		"parentWorkflowId = '' AND classifier = workflow",
	} {
		for _, sort := range []string{"", "startTime:ASC", "updateTime:DESC", "endTime:ASC"} {
			b.Run(text+"/"+sort, func(b *testing.B) { benchmarkPage(b, s.SearchRuns, query.Workflows, text, sort) })
		}
	}
}

func benchmarkPage[T any](b *testing.B, find func(context.Context, store.Search[T]) (store.Page[T], error), subject query.Subject, text, sort string) {
	where, err := query.Parse(subject, text)
	if err != nil {
		b.Fatal(err)
	}
	order, err := query.ParseSort(subject, sort)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		page, err := find(b.Context(), store.Search[T]{Where: where, Order: order, Size: 100})
		if err != nil || len(page.Hits) != min(page.Total, 100) {
			b.Fatal(err, page.Total, len(page.Hits))
		}
	}
}
