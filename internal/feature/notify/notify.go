// Package notify tells the outside of what happens to runs: status callbacks, alerts, and the server-wide listeners.
//
// Each notice is a delivery, an entry that commits with the happening that it tells of. It falls due at once,
// and is sent at least once under one id, with backoff, for up to a day.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

const deliveries state.EntryKind = "delivery"

// Options are a node's settings. All nodes should have the same.
type Options struct {
	// Secret holds the keys that sign deliveries, with commas between. If it is empty, one is made and kept in the store.
	Secret    string
	Listeners Listeners
	// Retention is how long a callback that is no longer pending stays listed.
	Retention time.Duration
	Outbound  outbound.Rules
	// Attempted, unless nil, is told the state that each attempt has left a delivery in.
	Attempted func(model.DeliveryState)
}

// Notifier writes and sends deliveries.
type Notifier struct {
	Options
	host   *feature.Host
	client *http.Client
	// made is the secret that the store holds, once it has been read.
	made atomic.Pointer[string]

	mu sync.Mutex
	// sending holds the deliveries in hand, and lanes those of each destination.
	sending map[string]bool
	lanes   map[string]*lane
}

// Check refuses settings that cannot work.
func (o Options) Check() error {
	for _, key := range splitKeys(o.Secret) {
		if err := checkKey(key); err != nil {
			return err
		}
	}
	return o.Listeners.check()
}

// New returns a Notifier, which has joined the hooks of its host.
func New(host *feature.Host, options Options) *Notifier {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = sendsPerLane
	n := &Notifier{Options: options, host: host, sending: map[string]bool{}, lanes: map[string]*lane{}, client: &http.Client{
		Transport: options.Outbound.Guard(transport, sendTimeout), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	host.OnDue(deliveries, n.due)
	host.Hooks.Observers.Add(n.callbacksFor)
	n.attachListeners()
	return n
}

// Run prunes old deliveries. One that is resent late is spared, since it is due again.
func (n *Notifier) Run(ctx context.Context) error {
	n.sealStoredKey(ctx)
	return n.host.Prune(ctx, feature.Expiry{Kind: deliveries, Age: cmp.Or(n.Retention, 7*24*time.Hour)})
}

// Close drops idle connections.
func (n *Notifier) Close() { n.client.CloseIdleConnections() }

// delivery is an entry's body. Its JSON is a storage format.
type delivery struct {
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
	// Place orders a run's callbacks, of which several may share a millisecond.
	Place []int64 `json:"place,omitempty"`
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

// write returns the write that stores a delivery over an entry as it was read.
func (d *delivery) write(entry state.Entry) state.EntryWrite {
	entry.Body, entry.Due = d.encode(), d.Next
	write := state.EntryWrite{Entry: entry}
	if d.Rule != "" {
		write.Labels = state.Labels{Topic: d.Rule, Subject: alertSubject}
	} else {
		write.Labels.Run, write.Delete = d.Run, d.Run == 0 && d.State == model.DeliveryDelivered
	}
	// A pending one is still owed to its receiver, even if its run is removed.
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

// runs lists those whose data it holds.
func (d *delivery) runs() []state.Key {
	if d.Run != 0 {
		return []state.Key{d.Run}
	}
	return d.About
}

// begin returns the write of a new delivery, whose id is made of the parts.
func (n *Notifier) begin(d delivery, parts ...string) state.EntryWrite {
	now := n.host.Now()
	d.State, d.Since, d.Next = model.DeliveryPending, now, now
	return d.write(state.Entry{EntryRef: state.EntryRef{Kind: deliveries, ID: "msg_" + state.EntryID(parts...)}, Time: now})
}

// about tells a happening, and one purpose for it, from every other.
func about(h decider.Transition, purpose string) []string {
	return []string{h.Run.ID, strconv.FormatInt(h.Run.Revision, 10), strconv.Itoa(h.Index), purpose}
}

func (n *Notifier) load(ctx context.Context, id string) (*state.Entry, *delivery, error) {
	entry, err := n.host.Store.Entry(ctx, state.EntryRef{Kind: deliveries, ID: id})
	if err != nil {
		return nil, nil, err
	}
	if entry.Version == 0 {
		return nil, nil, fault.NotFound("no such callback: %.100s", id)
	}
	d := deliveryIn(entry)
	return entry, &d, nil
}

// deliveryIn reads a damaged one as failed.
func deliveryIn(entry *state.Entry) (d delivery) {
	if err := json.Unmarshal(entry.Body, &d); err != nil {
		return delivery{State: model.DeliveryFailed, LastError: fmt.Sprintf("it is %v: %v", state.ErrDamaged, err)}
	}
	return d
}
