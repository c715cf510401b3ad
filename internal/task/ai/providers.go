package ai

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/task/spool"
)

// Options are what all of a node's namespaces have in common.
type Options struct {
	Settings Settings
	Outbound outbound.Rules
	// MaxReplyBytes bounds a reply's body, after decompression.
	MaxReplyBytes int64
	// LookupEnv reads the server's variables. Without it there are none.
	LookupEnv func(name string) (string, bool)
	// Secret reads the default namespace's secrets, which count as the server's own. Without it there are none.
	Secret Lookup
}

// Lookup reads a secret.
type Lookup func(ctx context.Context, name string) (value string, found bool, err error)

// Providers are those that one namespace can name. It is safe for concurrent use.
type Providers struct {
	table   []provider
	options Options
	replies spool.Budget
	client  *client
	// anonymous is the other namespaces' client, which shows no certificate.
	anonymous *client
	// own and granted are nil in the default namespace.
	own     Lookup
	granted func(provider string) error
}

// New returns the providers of the default namespace. It connects to none.
func New(options Options) (*Providers, error) {
	table, err := options.Settings.table()
	maxBytes := cmp.Or(options.MaxReplyBytes, limit.Defaults.HTTPResponse)
	return &Providers{
		table: table, options: options, replies: spool.NewBudget(),
		client: newClient(options.Outbound, maxBytes), anonymous: newClient(options.Outbound.Anonymous(), maxBytes),
	}, err
}

// Restricted returns the providers of another namespace. Its own secrets come first, and the server's need a grant.
func (ps *Providers) Restricted(own Lookup, granted func(provider string) error) *Providers {
	restricted := *ps
	restricted.client, restricted.own, restricted.granted = ps.anonymous, own, granted
	return &restricted
}

// Close drops the idle connections of all namespaces.
func (ps *Providers) Close() {
	ps.client.transport.CloseIdleConnections()
	ps.anonymous.transport.CloseIdleConnections()
}

// Endpoint finds a provider by its name, in any case. A baseURL replaces its address, and then no key is needed or sent.
// An error is a fault.ErrInvalid that names the setting, unless a secret could not be read.
func (ps *Providers) Endpoint(ctx context.Context, name, baseURL string) (*Endpoint, error) {
	p, found := find(ps.table, name)
	switch {
	case strings.TrimSpace(name) == "":
		return nil, fault.Invalid("no provider is named: it must be one of %s", ps.names())
	case !found && slices.Contains(unsupported, strings.ToLower(name)):
		return nil, fault.Invalid("the provider %s is not supported: declare an OpenAI-style endpoint under that name with --provider", name)
	case !found:
		return nil, fault.Invalid("there is no provider %.100q: declare it with --provider, or name one of %s", name, ps.names())
	}
	access := access{address: baseURL, from: "baseUrl"}
	if strings.TrimSpace(baseURL) == "" {
		var err error
		if access, err = ps.access(ctx, p); err != nil {
			return nil, err
		}
	}
	root, err := p.root(access.address)
	if err != nil {
		return nil, fault.Invalid("%s of the provider %s: %v", access.from, p.name, err)
	}
	return &Endpoint{
		Name: p.name, Preset: p.preset, Protocol: p.protocol, root: root, key: access.key, keyHeader: p.keyHeader, chosen: access.from != "",
		client: ps.client, share: ps.replies.Share(ctx),
	}, nil
}

func (ps *Providers) names() string {
	return strings.Join(slice.Map(ps.table, func(p provider) string { return p.name }), ", ")
}

// access is an address, the setting that it is from if any, and the key that may go there.
type access struct{ address, from, key string }

// access looks in the namespace's secrets, then in the server's, and then in its settings and variables. It stops at the first
// address, and takes no key from further on: whoever can write a secret must not be able to send the server's key elsewhere.
func (ps *Providers) access(ctx context.Context, p *provider) (found access, err error) {
	if ps.own != nil {
		if err := found.fill(ctx, p, ps.own); err != nil || found.address != "" {
			return found, err
		}
		if refusal := ps.granted(p.name); refusal != nil {
			if found.key == "" || p.declared || p.local || p.address == "" {
				return found, refusal
			}
			return access{address: p.address, key: found.key}, nil
		}
	}
	if err := found.fill(ctx, p, ps.options.Secret); err != nil || found.address != "" {
		return found, err
	}
	found.key = cmp.Or(found.key, p.key)
	if err := found.fill(ctx, p, ps.variable); err != nil || found.address != "" {
		return found, err
	}
	switch found.address = p.address; {
	case p.declared:
		found.from = "--provider"
	case p.address == "":
		err = fault.Invalid("the provider %s is not configured: set the secret or variable %s, and %s for a key", p.name, p.addressNames[0], p.keyName)
	case found.key == "" && !p.local:
		err = fault.Invalid("the provider %s is not configured: set the secret or variable %s", p.name, p.keyName)
	}
	return found, err
}

func (ps *Providers) variable(_ context.Context, name string) (value string, found bool, _ error) {
	if ps.options.LookupEnv != nil {
		value, found = ps.options.LookupEnv(name)
	}
	return value, found, nil
}

// fill takes what is still missing from one source.
func (a *access) fill(ctx context.Context, p *provider, lookUp Lookup) error {
	if lookUp == nil {
		return nil
	}
	for _, name := range append([]string{p.keyName}, p.addressNames...) {
		value, _, err := lookUp(ctx, name)
		switch value = strings.TrimSpace(value); {
		case err != nil:
			return fmt.Errorf("read the secret %s: %w", name, err)
		case name == p.keyName:
			a.key = cmp.Or(a.key, value)
		case a.address == "" && value != "":
			a.address, a.from = value, name
		}
	}
	return nil
}
