package notify

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// delivery is an entry's body. Its JSON is a storage format.
type delivery struct {
	entries.Row
	URL     string            `json:"url,omitzero"`
	Sink    string            `json:"sink,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    []byte            `json:"body"`
	// Secrets are the names that may be filled into the URL and the Headers.
	Secrets []string `json:"secrets,omitempty"`
	// MessageID, if set, stands for the delivery's own id at a Sink. Depth is the event's.
	MessageID string       `json:"messageId,omitzero"`
	Depth     int          `json:"depth,omitzero"`
	Trace     *state.Trace `json:"trace,omitzero"`

	// Run and Status are set for a callback. A listener's delivery, with no Run or Rule, is deleted once it has arrived.
	Run    state.Key            `json:"run,omitzero"`
	Status model.WorkflowStatus `json:"status,omitzero"`
	// About lists the runs whose data a listener's delivery or an alert holds.
	About []state.Key `json:"about,omitempty"`
	// Key is the fairness key of a callback's run.
	Key state.FairKey `json:"key,omitzero"`
	// Order orders a run's callbacks, of which several may share a millisecond.
	Order []int64 `json:"place,omitempty"`
	// Rule is set for an alert. Alert holds that, if the Body is what a template made of it.
	Rule  string `json:"rule,omitzero"`
	Alert []byte `json:"alert,omitzero"`

	State     model.DeliveryState `json:"state"`
	Attempts  int                 `json:"attempts,omitzero"`
	LastError string              `json:"lastError,omitzero"`
	// Since is when it was written or last resent, Failures counts the attempts since, and Next is when the next is due.
	// While an attempt is under way, that is when it counts as lost.
	Since    int64 `json:"since"`
	Failures int   `json:"failures,omitzero"`
	Next     int64 `json:"next,omitzero"`
}

// write returns the write that stores a delivery over its entry as it was read.
func (d *delivery) write() state.EntryWrite {
	write := state.EntryWrite{Entry: d.Entry}
	write.Body, write.Due = d.encode(), d.Next
	if d.Rule != "" {
		write.Labels = state.Labels{Topic: d.Rule, Subject: alertSubject}
	} else {
		write.Labels.Run, write.Delete = d.Run, d.Run == 0 && d.State == model.DeliveryDelivered
	}
	// A pending one must still reach its receiver, even if its run is removed.
	if d.State != model.DeliveryPending && !write.Delete {
		write.Owners = d.runs()
	}
	if write.Owners != nil && d.Rule != "" {
		write.Remains = d.bareAlert().encode()
	}
	return write
}

func (d *delivery) encode() []byte {
	body, err := json.Marshal(d, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // it holds only texts, numbers and bytes
	}
	return body
}

// senderOf returns whose key and brokers a delivery goes with. Listeners are the server's, whichever namespace they are told of.
func (n *Notifier) senderOf(d *delivery) *Notifier {
	if n.Home != nil && d.Run == 0 && d.Rule == "" {
		return n.Home
	}
	return n
}

// runs lists those whose data it holds.
func (d *delivery) runs() []state.Key {
	if d.Run != 0 {
		return []state.Key{d.Run}
	}
	return d.About
}

// begin returns the write of a new delivery.
func (n *Notifier) begin(d delivery, id string) state.EntryWrite {
	now := n.host.Now()
	d.State, d.Since, d.Next = model.DeliveryPending, now, now
	d.Entry = state.Entry{EntryRef: refOf(feature.NoticePrefix + id), Time: now}
	return d.write()
}

// DecodeEntry reads a damaged delivery as one that has failed.
func (d *delivery) DecodeEntry(entry *state.Entry) {
	if err := json.Unmarshal(entry.Body, d); err != nil {
		*d = delivery{State: model.DeliveryFailed, LastError: fmt.Sprintf("it is %v: %v", state.ErrDamaged, err)}
	}
	d.Entry = *entry
}

func refOf(id string) state.EntryRef { return state.EntryRef{Kind: deliveries, ID: id} }
