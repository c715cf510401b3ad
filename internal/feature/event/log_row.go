package event

import (
	"bytes"
	"fmt"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// MarkKind is that of entries which the log does not show. They remember published ids, and each run that a business key reached.
const MarkKind state.EntryKind = "event-mark"

// wholeHandler is the index of a row that is about no single action.
const wholeHandler = -1

// outcome is what became of an action, in all or in one run. Its JSON is a storage format.
type outcome struct {
	Status model.EventStatus `json:"status"`
	Reason string            `json:"reason,omitzero"`
	RunID  string            `json:"workflowId,omitzero"`
	TaskID string            `json:"taskId,omitzero"`
	// Runs are the first of the RunCount runs that a business key reached, or the first that took a kept message.
	Runs     []string `json:"workflowIds,omitempty"`
	RunCount int      `json:"workflowCount,omitzero"`
	// Token is that of the result that a run holds. It tells its EarlyOutcome from that of an earlier try.
	Token string `json:"token,omitzero"`
}

func failed(cause error) outcome {
	return outcome{Status: model.EventFailed, Reason: fmt.Sprintf("%.2000s", cause.Error())}
}

// output is what the log shows of an outcome.
func (o outcome) output() model.Object {
	output := jsonv.NewObject()
	if o.RunID != "" {
		output.Set("workflowId", o.RunID)
	}
	if o.TaskID != "" {
		output.Set("taskId", o.TaskID)
	}
	if o.RunCount > 0 || len(o.Runs) > 0 {
		output.Set("workflowIds", o.Runs)
	}
	if o.RunCount > 0 {
		output.Set("workflowCount", o.RunCount)
	}
	return jsonv.Encode(output)
}

// logRow is an entry of the log or, with Of, the mark of one run. Its JSON is a storage format.
type logRow struct {
	Event     string           `json:"event,omitzero"`
	MessageID string           `json:"messageId,omitzero"`
	Depth     int              `json:"depth,omitzero"`
	Masked    []string         `json:"masked,omitempty"`
	Trace     *state.Trace     `json:"trace,omitzero"`
	Handler   string           `json:"handler,omitzero"`
	Index     int              `json:"index,omitzero"`
	Action    model.ActionType `json:"action,omitzero"`
	// Of is the id of the log's entry that sums this mark up.
	Of      string  `json:"of,omitzero"`
	Outcome outcome `json:"outcome"`
	// From is the run that sent the message. Erased is true once the payload has been removed with a run.
	From   state.Key `json:"from,omitzero"`
	Erased bool      `json:"erased,omitzero"`
	// Received is the Time of a webhook's delivery. Kept is true if runs may take it from this row.
	Received int64 `json:"received,omitzero"`
	Kept     bool  `json:"kept,omitzero"`

	payload []byte
	ref     state.EntryRef
	// version and time are those of the stored entry, which a write replaces.
	version, time int64
}

// newRow returns the row, not yet stored, for one action of a handler. Without a handler it is for the whole message.
func newRow(event *state.Event, handler string, index int) logRow {
	// Ids that start like the message's are written near each other, and sort one run's events in order.
	const prefixBytes, hashBytes = 36, 24
	id := fmt.Sprintf("%.*s%.*s", prefixBytes, url.PathEscape(event.ID), hashBytes, state.EntryID(event.Name, event.ID, handler, strconv.Itoa(index)))
	return logRow{
		Event: event.Name, MessageID: event.ID, Depth: event.Depth, Masked: event.Masked, Trace: event.Trace, Handler: handler, Index: index,
		From: event.From, Received: event.Time, payload: event.Payload, ref: state.EntryRef{Kind: state.EventLog, ID: id},
	}
}

// markFor returns the mark, not yet stored, of the row's action in one run.
func (row logRow) markFor(runID string) logRow {
	return logRow{Of: row.ref.ID, ref: state.EntryRef{Kind: MarkKind, ID: state.EntryID(row.ref.ID, runID)}}
}

func (row logRow) event() *state.Event {
	return &state.Event{
		Name: row.Event, ID: row.MessageID, Payload: row.payload, Time: row.Received, Depth: row.Depth, Masked: row.Masked, Trace: row.Trace, From: row.From,
	}
}

// DecodeEntry splits a body at its first newline. The payload follows it, so that it is neither checked nor nested again.
// A damaged row reads as a failure whose payload is gone.
func (row *logRow) DecodeEntry(entry *state.Entry) {
	head, payload, _ := bytes.Cut(entry.Body, []byte("\n"))
	row.payload, row.ref, row.version, row.time = payload, entry.EntryRef, entry.Version, entry.Time
	if entry.Version == 0 {
		return
	}
	if err := json.Unmarshal(head, row); err != nil {
		row.payload, row.Erased, row.Outcome = nil, true, failed(fmt.Errorf("this line is %w: %w", state.ErrDamaged, err))
	}
}

// eventLog says what became of each message. Its rows also keep an action from taking effect twice.
type eventLog struct {
	host        *feature.Host
	rows, marks entries.Table[logRow]
}

// writes returns what stores the row with an outcome.
func (l *eventLog) writes(row logRow, o outcome) []state.EntryWrite {
	row.Outcome = o
	write := state.EntryWrite{
		Entry:  state.Entry{EntryRef: row.ref, Version: row.version, Time: max(l.host.Now(), row.Received), Body: row.body()},
		Labels: state.Labels{Topic: row.Event, Subject: row.Handler, Source: row.MessageID + row.Of, Status: string(o.Status)},
	}
	if len(row.payload) > 0 || o.Reason != "" {
		write.Owners = l.owners(row)
	}
	if write.Owners != nil {
		write.Remains = row.erased().body()
	}
	return []state.EntryWrite{write}
}

func (row logRow) body() []byte {
	head, _ := json.Marshal(row, jsontext.AllowInvalidUTF8(true)) // texts and numbers always encode
	return append(append(head, '\n'), row.payload...)
}

// save stores an outcome that has no effect, unless another try came first.
func (l *eventLog) save(row logRow, o outcome) error {
	return entries.IgnoreRace(l.host.CommitEntries(l.writes(row, o)...))
}

func (l *eventLog) erase(row logRow) error {
	return entries.IgnoreRace(l.host.CommitEntries(state.EntryWrite{Entry: state.Entry{EntryRef: row.ref, Version: row.version}, Delete: true}))
}
