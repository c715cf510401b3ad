// Package notify tells the outside of what happens to runs: status callbacks, alerts, and the server-wide listeners.
//
// Each message is a delivery, an entry that commits with the transition that it tells of. It falls due at once,
// and is sent at least once under one id, with backoff, for up to a day.
package notify

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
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
	// Transport, unless nil, stands in for the network.
	Transport http.RoundTripper
	// Attempted, unless nil, is told the state that each attempt has left a delivery in.
	Attempted func(model.DeliveryState)
	// Namespace is named in every message, and Home is the notifier of the default one. For that itself, both are unset.
	Namespace string
	Home      *Notifier
}

// Notifier writes and sends deliveries.
type Notifier struct {
	Options
	host   *feature.Host
	table  entries.Table[delivery]
	client *http.Client
	// storedKey is the secret that the store holds, once it has been read.
	storedKey atomic.Pointer[string]

	mu sync.Mutex
	// sending holds the deliveries that this node has taken up, and queues those of each destination.
	sending map[string]bool
	queues  map[string]*destinationQueue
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
	if options.Transport == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxIdleConnsPerHost = sendsPerDestination
		options.Transport = options.Outbound.Guard(transport, sendTimeout)
	}
	n := &Notifier{Options: options, host: host, sending: map[string]bool{}, queues: map[string]*destinationQueue{}, client: &http.Client{
		Transport: options.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	n.table = feature.NewTable[delivery](host, deliveries)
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
