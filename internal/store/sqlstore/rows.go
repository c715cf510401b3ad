package sqlstore

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// A run's columns come in three tiers, by how often they change. An update sets as few tiers as it can.
const (
	runNotes    = "key, revision, detail"
	runProgress = runNotes + ", status, start_time, update_time, end_time, removal, output, variables"
	runColumns  = runProgress + ", id, aliased, name, version, correlation_id, parent_id, idempotency_key, classifier, input"
)

// A task's columns come in tiers too. Its ending is empty while it is open, and then repeats the status:
// indexes look at the ending in place of the status, so a claim leaves those alone.
const (
	taskNotes    = "run, n, version, update_time, detail"
	taskProgress = taskNotes + ", status, ending, owed, worker_id, poll_count, callback_after, end_time, output"
	taskColumns  = taskProgress + ", start_time, ref, pass, fork, type, def_name, workflow, input, params"
)

type tier int

const (
	notesTier tier = iota
	progressTier
	wholeRow
)

func runTier(a, b *state.Run) tier {
	switch {
	case a == nil || a.ID != b.ID || a.Name != b.Name || a.Version != b.Version || a.CorrelationID != b.CorrelationID ||
		a.ParentID != b.ParentID || a.IdempotencyKey != b.IdempotencyKey || a.Classifier != b.Classifier ||
		!samePayload(a.Input, b.Input):
		return wholeRow
	case a.Status != b.Status || a.StartTime != b.StartTime || a.UpdateTime != b.UpdateTime || a.EndTime != b.EndTime ||
		a.Removal != b.Removal || !samePayload(a.Output, b.Output) || !samePayload(a.Variables, b.Variables):
		return progressTier
	}
	return notesTier
}

func runValues(key state.Key, r *state.Run, upTo tier) ([]any, error) {
	detail, err := json.Marshal(&r.RunDetail)
	values := append(make([]any, 0, 19), int64(key), r.Revision, detail)
	if upTo >= progressTier {
		values = append(values, string(r.Status), r.StartTime, r.UpdateTime, r.EndTime, int64(r.Removal),
			payloadValue(r.Output), payloadValue(r.Variables))
	}
	if upTo == wholeRow {
		values = append(values, r.ID, flag(isAlias(r.ID)), r.Name, int64(r.Version), r.CorrelationID, r.ParentID,
			r.IdempotencyKey, r.Classifier, payloadValue(r.Input))
	}
	return values, err
}

func scanRuns(runs *[]*state.Run) Scan { return collect(runs, runIn) }

func runIn(row Row) *state.Run {
	r := &state.Run{
		Key: state.Key(row.Int64(0)), Revision: row.Int64(1),
		Status: model.WorkflowStatus(row.Text(3)), StartTime: row.Int64(4), UpdateTime: row.Int64(5), EndTime: row.Int64(6),
		Removal: state.Removal(row.Int(7)), Output: payloadIn(row.Bytes(8)), Variables: payloadIn(row.Bytes(9)),
		ID: row.Text(10), Name: row.Text(12), Version: row.Int(13), CorrelationID: row.Text(14), ParentID: row.Text(15),
		IdempotencyKey: row.Text(16), Classifier: row.Text(17), Input: payloadIn(row.Bytes(18)),
	}
	fillRun(r, row.Bytes(2))
	return r
}

func taskTier(a, b *state.Task) tier {
	switch {
	case a == nil || a.StartTime != b.StartTime || a.Ref != b.Ref || a.Pass != b.Pass || a.Fork != b.Fork || a.Type != b.Type ||
		a.DefName != b.DefName || a.Workflow != b.Workflow || !samePayload(a.Input, b.Input) || !samePayload(a.Params, b.Params):
		return wholeRow
	case a.Status != b.Status || a.Pending != b.Pending || a.WorkerID != b.WorkerID || a.PollCount != b.PollCount ||
		a.CallbackAfter != b.CallbackAfter || a.EndTime != b.EndTime || !samePayload(a.Output, b.Output):
		return progressTier
	}
	return notesTier
}

func taskValues(key state.Key, t *state.Task, updateTime int64, upTo tier) ([]any, error) {
	detail, err := json.Marshal(&t.TaskDetail)
	values := append(make([]any, 0, 22), int64(key), int64(t.N), t.Version, updateTime, detail)
	if upTo >= progressTier {
		ending := ""
		if !t.Open() {
			ending = string(t.Status)
		}
		values = append(values, string(t.Status), ending, flag(t.Pending), []byte(t.WorkerID), int64(t.PollCount),
			t.CallbackAfter, t.EndTime, payloadValue(t.Output))
	}
	if upTo == wholeRow {
		values = append(values, t.StartTime, t.Ref, t.Pass, int64(t.Fork), t.Type, t.DefName, t.Workflow,
			payloadValue(t.Input), payloadValue(t.Params))
	}
	return values, err
}

func scanTasks(tasks *[]*state.Task) Scan { return collect(tasks, taskIn) }

func taskIn(row Row) *state.Task {
	t := &state.Task{
		Run: state.Key(row.Int64(0)), N: row.Int(1), Version: row.Int64(2), UpdateTime: row.Int64(3),
		Status: model.TaskStatus(row.Text(5)), Pending: row.Int(7) != 0, WorkerID: string(row.Bytes(8)), PollCount: row.Int(9),
		CallbackAfter: row.Int64(10), EndTime: row.Int64(11), Output: payloadIn(row.Bytes(12)), StartTime: row.Int64(13),
		Ref: row.Text(14), Pass: row.Text(15), Fork: row.Int(16), Type: row.Text(17), DefName: row.Text(18),
		Workflow: row.Text(19), Input: payloadIn(row.Bytes(20)), Params: payloadIn(row.Bytes(21)),
	}
	fillTask(t, row.Bytes(4))
	return t
}

// blobMark starts a payload column that holds a blob's number. No JSON starts with it.
const blobMark = '#'

func payloadValue(p state.Payload) []byte {
	if p.Blob != 0 {
		return strconv.AppendInt([]byte{blobMark}, p.Blob, 10)
	}
	return notNull(p.Data)
}

func payloadIn(column []byte) state.Payload {
	if len(column) == 0 {
		return state.Payload{}
	}
	if column[0] == blobMark {
		if id, err := strconv.ParseInt(string(column[1:]), 10, 64); err == nil {
			return state.Payload{Blob: id}
		}
	}
	return state.Payload{Data: column}
}

func samePayload(a, b state.Payload) bool {
	return a.Blob == b.Blob && (a.Blob != 0 || bytes.Equal(a.Data, b.Data))
}

func notNull(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func isAlias(id string) bool {
	_, spelled := state.KeyIn(id)
	return !spelled
}

func addressIn(row Row) state.TaskAddress {
	return state.TaskAddress{Run: state.Key(row.Int64(0)), N: row.Int(1)}
}

func keyValues(key state.Key) []any { return []any{int64(key)} }

func addressValues(a state.TaskAddress) []any { return []any{int64(a.Run), int64(a.N)} }

func messageIn(row Row) state.MessageID {
	return state.MessageID{From: state.Key(row.Int64(0)), Seq: row.Int64(1)}
}

func messageValues(id state.MessageID) []any { return []any{int64(id.From), id.Seq} }
