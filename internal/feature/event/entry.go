package event

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// The kinds of entry. Marks are not shown: they remember published ids, and each run that a business key reached.
const (
	LogKind  state.EntryKind = "event"
	MarkKind state.EntryKind = "event-mark"
)

// wholeHandler is the index of a line that is about no single action.
const wholeHandler = -1

// outcome is what became of an action, in all or in one run. Its JSON is a storage format.
type outcome struct {
	Status model.EventStatus `json:"status"`
	Reason string            `json:"reason,omitzero"`
	RunID  string            `json:"workflowId,omitzero"`
	TaskID string            `json:"taskId,omitzero"`
	// Runs are the first of the RunCount runs that a business key reached.
	Runs     []string `json:"workflowIds,omitempty"`
	RunCount int      `json:"workflowCount,omitzero"`
	// Token is that of the result that a run holds. It tells its Settlement from that of an earlier try.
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
	if o.RunCount > 0 {
		output.Set("workflowIds", o.Runs)
		output.Set("workflowCount", o.RunCount)
	}
	return jsonv.Encode(output)
}

// line is an entry of the log or, with Of, the mark of one run. Its JSON is a storage format.
type line struct {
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

	payload []byte
	ref     state.EntryRef
	// version is that of the stored entry which a write replaces.
	version int64
}

// newLine returns the line, not yet stored, for one action of a handler. Without a handler it is for the whole message.
func newLine(event *state.Event, handler string, index int) line {
	// Ids that start like the message's are written near each other, and sort one run's events in order.
	const prefixBytes, hashBytes = 36, 24
	id := fmt.Sprintf("%.*s%.*s", prefixBytes, url.PathEscape(event.ID), hashBytes, state.EntryID(event.Name, event.ID, handler, strconv.Itoa(index)))
	return line{
		Event: event.Name, MessageID: event.ID, Depth: event.Depth, Masked: event.Masked, Trace: event.Trace, Handler: handler, Index: index,
		From: event.From, payload: event.Payload, ref: state.EntryRef{Kind: LogKind, ID: id},
	}
}

// markFor returns the mark, not yet stored, of the line's action in one run.
func (l line) markFor(runID string) line {
	return line{Of: l.ref.ID, ref: state.EntryRef{Kind: MarkKind, ID: state.EntryID(l.ref.ID, runID)}}
}

func (l line) event() *state.Event {
	return &state.Event{Name: l.Event, ID: l.MessageID, Payload: l.payload, Depth: l.Depth, Masked: l.Masked, Trace: l.Trace, From: l.From}
}

// readLine splits a body at its first newline. The payload follows it, so that it is neither checked nor nested again.
// A damaged line reads as a failure whose payload is gone.
func readLine(entry *state.Entry) line {
	head, payload, _ := bytes.Cut(entry.Body, []byte("\n"))
	l := line{payload: payload, ref: entry.EntryRef, version: entry.Version}
	if entry.Version == 0 {
		return l
	}
	if err := json.Unmarshal(head, &l); err != nil {
		l.payload, l.Erased, l.Outcome = nil, true, failed(fmt.Errorf("this line is %w: %w", state.ErrDamaged, err))
	}
	return l
}

// writes returns what stores the line with an outcome.
func (s *Service) writes(l line, o outcome) []state.EntryWrite {
	l.Outcome = o
	write := state.EntryWrite{
		Entry:  state.Entry{EntryRef: l.ref, Version: l.version, Time: s.host.Now(), Body: l.body()},
		Labels: state.Labels{Topic: l.Event, Subject: l.Handler, Source: l.MessageID + l.Of, Status: string(o.Status)},
	}
	if len(l.payload) > 0 || o.Reason != "" {
		write.Owners = s.owners(l)
	}
	if write.Owners != nil {
		write.Remains = l.erased().body()
	}
	return []state.EntryWrite{write}
}

func (l line) body() []byte {
	head, _ := json.Marshal(l, jsontext.AllowInvalidUTF8(true)) // texts and numbers always encode
	return append(append(head, '\n'), l.payload...)
}

// record stores an outcome that has no effect, unless another try came first.
func (s *Service) record(l line, o outcome) error {
	return unlessDone(s.host.CommitEntries(s.writes(l, o)...))
}

func (s *Service) erase(l line) error {
	return unlessDone(s.host.CommitEntries(state.EntryWrite{Entry: state.Entry{EntryRef: l.ref, Version: l.version}, Delete: true}))
}

// unlessDone forgives the refusal of an entry that another try has written.
func unlessDone(err error) error {
	if errors.Is(err, store.ErrEntry) {
		return nil
	}
	return err
}
