package sqlstore

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	selectRun        = `SELECT ` + runColumns + ` FROM runs WHERE key = $1`
	selectFirstTasks = `SELECT ` + taskColumns + ` FROM tasks WHERE run = $1 ORDER BY n LIMIT CAST($2 AS BIGINT)`
	selectPlan       = `SELECT source FROM plans WHERE hash = $1`
	selectLogSize    = `SELECT count(*), CAST(sum(length(line)) AS BIGINT) FROM logs WHERE task_id = $1`
	selectLogs       = `SELECT run, at, line FROM logs WHERE task_id = $1 ORDER BY at, id`
)

var (
	runStatuses  = model.WorkflowRunning.Values()
	taskStatuses = model.TaskScheduled.Values()
)

// only returns the one thing that a look-up found.
func only[T any](found []T, err error, what string, name any) (T, error) {
	var none T
	if err != nil {
		return none, err
	}
	if len(found) == 0 {
		return none, fault.NotFound("%s %v was not found", what, name)
	}
	return found[0], nil
}

func firstBytes(row Row) []byte  { return row.Bytes(0) }
func firstKey(row Row) state.Key { return state.Key(row.Int64(0)) }

// Run implements store.Runs.
func (s *Store) Run(ctx context.Context, key state.Key) (*state.Run, error) {
	var runs []*state.Run
	err := s.query(ctx, Lookup, selectRun, scanRuns(&runs), int64(key))
	return only(runs, err, "run", key)
}

// Headers implements store.Runs.
func (s *Store) Headers(ctx context.Context, keys []state.Key) (runs []*state.Run, err error) {
	args := slice.Map(keys, keyValues)
	err = s.db.Read(ctx, Lookup, func(session Session) error {
		runs = nil
		session.Each(selectRun, scanRuns(&runs), args)
		return nil
	})
	return runs, err
}

// Alias implements store.Runs.
func (s *Store) Alias(ctx context.Context, id string) (state.Key, error) {
	var keys []state.Key
	var err error
	if storable(id) {
		err = s.query(ctx, Lookup, selectAlias, collect(&keys, firstKey), id)
	}
	return only(keys, err, "run", id)
}

// Plan implements store.Runs.
func (s *Store) Plan(ctx context.Context, hash string) ([]byte, error) {
	var sources [][]byte
	var err error
	for _, sql := range []string{selectPlan, selectOwnPlan} {
		if storable(hash) && sources == nil && err == nil {
			err = s.query(ctx, Lookup, sql, collect(&sources, firstBytes), hash)
		}
	}
	return only(sources, err, "plan", hash)
}

// LogSize implements store.Runs.
func (s *Store) LogSize(ctx context.Context, taskID string) (lines, bytes int, err error) {
	err = s.query(ctx, Lookup, selectLogSize, func(row Row) error {
		lines, bytes = row.Int(0), row.Int(1)
		return nil
	}, handle(taskID))
	return lines, bytes, err
}

// Logs implements store.Runs.
func (s *Store) Logs(ctx context.Context, taskID string) (logs []state.Log, err error) {
	if storable(taskID) {
		var budget fault.Budget
		err = s.query(store.LowPriority(ctx), Lookup, selectLogs, func(row Row) error {
			logs = append(logs, state.Log{Run: firstKey(row), TaskID: taskID, Time: row.Int64(1), Text: string(row.Bytes(2))})
			return budget.Spend(len(taskID) + len(logs[len(logs)-1].Text))
		}, handle(taskID))
	}
	return logs, err
}

// Tasks implements store.Runs.
func (s *Store) Tasks(ctx context.Context, key state.Key, selection state.Select) ([]*state.Task, error) {
	sql, lookups := selecting(key, &selection)
	if lookups == nil {
		return nil, nil
	}
	var tasks []*state.Task
	err := s.db.Read(ctx, Lookup, func(session Session) error {
		session.Each(sql, scanTasks(&tasks), lookups)
		selectEarly(session, key, &selection, scanTasks(&tasks))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return selection.Arrange(slices.DeleteFunc(tasks, func(t *state.Task) bool { return !selection.Matches(t) })), nil
}

// A run's first few attempts outside any loop are left out of tasks_by_ref, so a short run writes nothing there.
// They are as quickly found by the primary key.
const (
	// lastEarly is fixed by the condition of the index, which isInRefIndex repeats.
	lastEarly, lastEarlySQL = 8, "8"

	isEarly      = `n <= ` + lastEarlySQL + ` AND length(pass) = 0`
	isInRefIndex = `(n + 0 > ` + lastEarlySQL + ` OR pass <> '')`

	selectAllEarly   = `SELECT ` + taskColumns + ` FROM tasks WHERE run = $1 AND ` + isEarly
	selectEarlyByRef = selectAllEarly + ` AND ref || '' = $2`
)

// selectEarly reads the attempts that a selection by ref may want and that its index lacks.
func selectEarly(session Session, key state.Key, s *state.Select, scan Scan) {
	switch {
	case s.Numbers != nil || s.Refs == nil || s.After >= lastEarly || (s.InPass || s.Under) && s.Pass != "":
	case len(s.Refs) == 1:
		session.Query(selectEarlyByRef, scan, int64(key), s.Refs[0])
	default:
		session.Query(selectAllEarly, scan, int64(key))
	}
}

func distinct[T ~int | ~int64 | ~string](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// selecting returns the statement for a selection, and its arguments for each number or ref.
func selecting(key state.Key, s *state.Select) (sql string, lookups [][]any) {
	if s.Numbers != nil {
		return selectTask, slice.Map(distinct(s.Numbers), func(n int) []any { return []any{int64(key), int64(n)} })
	}
	statuses := slices.DeleteFunc(slices.Clone(taskStatuses), func(status model.TaskStatus) bool {
		return !slices.Contains(s.Statuses, status)
	})
	if s.Statuses != nil && len(statuses) == 0 || (s.InPass || s.Under) && !storable(s.Pass) {
		return "", nil
	}
	limit := int64(math.MaxInt64)
	if s.Limit > 0 {
		limit = int64(s.Limit)
	}
	args := []any{int64(key), int64(s.After), limit}
	where, order := driveSelection(s)
	if s.InPass {
		args = append(args, s.Pass)
		where += fmt.Sprintf(" AND pass = $%d", len(args))
	}
	if s.Under {
		args = append(args, s.Pass, s.Pass+"g") // keys are hexadecimal
		where += fmt.Sprintf(" AND pass >= $%d AND pass < $%d", len(args)-1, len(args))
	}
	if s.Fork != 0 {
		args = append(args, int64(s.Fork))
		where += fmt.Sprintf(" AND fork = $%d", len(args))
	}
	if s.Statuses != nil {
		where += " AND status IN (" + quoted(statuses) + ")"
	}
	if s.Types != nil {
		p := parameters{args}
		where += " AND " + p.among("type || ''", s.Types)
		args = p.args
	}
	if s.Refs == nil {
		lookups = [][]any{args}
	} else {
		where += fmt.Sprintf(" AND "+isInRefIndex+" AND ref = $%d", len(args)+1)
	}
	for _, ref := range distinct(s.Refs) {
		if storable(ref) {
			lookups = append(lookups, append(slices.Clone(args), ref))
		}
	}
	return "SELECT " + taskColumns + " FROM tasks WHERE " + where + " ORDER BY " + order + limitTo("$3"), lookups
}

// driveSelection picks the one index that serves a selection, and spells its other conditions so that they match none.
func driveSelection(s *state.Select) (where, order string) {
	open, pending := " AND length(ending) = 0", " AND owed + 0 = 1"
	where, order = "run + 0 = $1 AND n + 0 > $2", "n + 0"
	switch {
	case s.Refs != nil && s.Newest:
		order = "pass DESC, n + 0"
	case s.Refs != nil:
	case s.Pending:
		pending = " AND owed = 1"
	case s.Open:
		open = " AND ending = ''"
	default:
		where, order = "run = $1 AND n > $2", "n"
	}
	if s.Newest {
		order += " DESC"
	}
	if s.Open {
		where += open
	}
	if s.Pending {
		where += pending
	}
	return where, order
}

// Snapshot implements store.Runs.
func (s *Store) Snapshot(ctx context.Context, key state.Key, extent store.Extent) (*state.Run, []*state.Task, error) {
	if extent.Attempts == 0 {
		// One row is a snapshot by itself, and needs no transaction around it.
		if run, err := s.Run(ctx, key); err != nil || !run.HasBlobs() {
			return run, nil, err
		}
	}
	var runs []*state.Run
	var tasks []*state.Task
	err := s.db.Read(ctx, Snapshot, func(session Session) error {
		session.Query(selectRun, scanRuns(&runs), int64(key))
		if extent.Attempts > 0 {
			session.Query(selectFirstTasks, scanTasksWithinBudget(&tasks), int64(key), int64(extent.Attempts))
		}
		if err := session.Flush(); err != nil || len(runs) == 0 {
			return err
		}
		return loadPayloads(session, key, blobsByRisk(runs[0], tasks), extent.BlobBytes)
	})
	run, err := only(runs, err, "run", key)
	if err != nil {
		return nil, nil, err
	}
	return run, tasks, nil
}

// scanTasksWithinBudget gives up on a run with more attempts than a reply can hold.
func scanTasksWithinBudget(tasks *[]*state.Task) Scan {
	const attemptBytes = 1536
	scan, budget := scanTasks(tasks), new(fault.Budget)
	return func(row Row) error {
		if err := scan(row); err != nil {
			return err
		}
		t := (*tasks)[len(*tasks)-1]
		return budget.Spend(attemptBytes + len(t.Input.Data) + len(t.Output.Data) + len(t.Reason) + len(t.Checkpoint))
	}
}

// blobsByRisk lists the unloaded payloads of a header, then of open attempts, then of the others.
func blobsByRisk(run *state.Run, tasks []*state.Task) (blobs []*state.Payload) {
	add := func(payloads [3]*state.Payload) {
		blobs = append(blobs, slices.DeleteFunc(payloads[:], (*state.Payload).Loaded)...)
	}
	add([3]*state.Payload{&run.Variables, &run.Output, &run.Input})
	for _, open := range []bool{true, false} {
		for _, t := range tasks {
			if t.Open() == open {
				add(t.Payloads())
			}
		}
	}
	return blobs
}
