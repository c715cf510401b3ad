package state

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Message is what one run tells another; one field is set, besides Namespace. Messages state facts rather than steps,
// so they may arrive twice and in any order. Their JSON is a storage format.
type Message struct {
	Launch       *Launch       `json:"launch,omitzero"`
	Report       *Report       `json:"report,omitzero"`
	Order        *Order        `json:"order,omitzero"`
	Event        *Event        `json:"event,omitzero"`
	EarlyOutcome *EarlyOutcome `json:"settlement,omitzero"`
	// Admit is for the run that the MessageID names.
	Admit bool `json:"admit,omitzero"`

	// Namespace is the receiver's, if that is not the sender's.
	Namespace string `json:"namespace,omitzero"`
}

// SentBy notes the namespace that a message has come from, for its answers.
func (m *Message) SentBy(namespace string) {
	switch {
	case m.Launch != nil:
		m.Launch.Sender = namespace
	case m.Report != nil:
		m.Report.Sender = namespace
	case m.Order != nil:
		m.Order.Sender = namespace
	}
}

// Relation says what a launched run is to the run that launched it.
type Relation string

// The kinds of Relation.
const (
	Child    Relation = "child"
	Detached Relation = "detached"
	Cleanup  Relation = "failure"
)

// Launch asks for a new run.
type Launch struct {
	ID       string   `json:"id"`
	Relation Relation `json:"relation"`
	// From is the attempt that asked; N is 0 for a failure workflow.
	From   TaskAddress `json:"from"`
	FromID string      `json:"fromId"`
	// Request is a start request. It is kept as bytes so that its nesting does not count here.
	Request    []byte   `json:"request"`
	Depth      int      `json:"depth,omitzero"`
	Root       Key      `json:"family,omitzero"`
	Fair       FairKey  `json:"fair,omitzero"`
	Secrets    []string `json:"secrets,omitempty"`
	Mocked     []string `json:"mocked,omitempty"`
	EventDepth int      `json:"eventDepth,omitzero"`
	// Vetted, Masked and Labels are those of the run that asked.
	Vetted bool              `json:"vetted,omitzero"`
	Masked []string          `json:"masked,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Trace  *Trace            `json:"trace,omitzero"`
	// Sender is set by SentBy.
	Sender string `json:"-"`
}

// Workflow returns the name that the Request asks for.
func (l *Launch) Workflow() string { return jsonv.Text(jsonv.Raw(l.Request), "name") }

// Report tells the attempt that launched a run that run's status.
type Report struct {
	To TaskAddress `json:"to"`
	// LaunchID is the id that the Launch asked for.
	LaunchID string `json:"launchId"`
	// Refusal, if set, says why there is no such run, and nothing below counts.
	Refusal string `json:"refusal,omitzero"`
	// Lost is true if the Refusal is of a run that did exist.
	Lost bool `json:"lost,omitzero"`
	// Sender is set by SentBy.
	Sender string `json:"-"`

	Key     Key                  `json:"key,omitzero"`
	ID      string               `json:"id,omitzero"`
	Name    string               `json:"name,omitzero"`
	Version int                  `json:"version,omitzero"`
	Status  model.WorkflowStatus `json:"status,omitzero"`
	Reason  string               `json:"reason,omitzero"`
	Output  []byte               `json:"output,omitzero"`
	// Masked are the keys that the run hides in its Output.
	Masked []string `json:"masked,omitempty"`
	// Detached is true for a run that only says that it exists.
	Detached bool `json:"detached,omitzero"`
	// Undoable is true while the run may have something to undo.
	Undoable     bool               `json:"undoable,omitzero"`
	Compensation model.Compensation `json:"compensation,omitzero"`
	// Tokens include its sub-workflows'. OverBudget is the ancestor whose budget it has failed by, or 0.
	Tokens     model.TokenUsage `json:"tokens,omitzero"`
	OverBudget Key              `json:"overBudget,omitzero"`

	Revision        int64 `json:"revision,omitzero"`
	Generation      int   `json:"generation,omitzero"`
	Stamp           int64 `json:"stamp,omitzero"`
	StampGeneration int   `json:"stampGeneration,omitzero"`
}

// Order tells a child to stop or, with Retry, to go on. A higher Stamp overrules a lower one.
type Order struct {
	To     Key         `json:"to"`
	ToID   string      `json:"toId"`
	From   TaskAddress `json:"from"`
	Stamp  int64       `json:"stamp"`
	Retry  bool        `json:"retry,omitzero"`
	Reason string      `json:"reason,omitzero"`
	Undo   *UndoOrder  `json:"undo,omitzero"`
	// Ask orders nothing. It finds out whether a child in another namespace still exists.
	Ask bool `json:"ask,omitzero"`
	// Sender is set by SentBy.
	Sender string `json:"-"`
}

// NeedsAnswer reports whether the parent waits to hear what became of the order.
func (o *Order) NeedsAnswer() bool { return o.Retry || o.Undo != nil && o.Undo.Awaited }

// Encode returns the message as an Envelope's Body.
func (m *Message) Encode() ([]byte, error) { return json.Marshal(m, jsontext.AllowInvalidUTF8(true)) }

// Open decodes the envelope's message.
func (e Envelope) Open() (*Message, error) {
	message := new(Message)
	return message, json.Unmarshal(e.Body, message)
}
