package api

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Namespace is what a request needs of a namespace other than the default, whose like is in Options and Access.
type Namespace struct {
	// Routes is called at the first request. It declares the same as Options.Routes, with this namespace's handlers.
	Routes   func() []route.Route
	Audit    audit.Log
	TaskType func(ctx context.Context, taskID string) (string, error)
	Healthy  func(context.Context) error
	Served   func(route string, status int, took time.Duration)

	once sync.Once
	// routes has its own for each of the router's.
	routes map[*route.Route]*route.Route
	// catalogWriters holds a token for each request that is writing to its catalog.
	catalogWriters chan struct{}
	load           namespaceLoad
}

// prepare keeps only the handlers of a namespace's routes, and shares what describes them.
func (n *Namespace) prepare(a *api) {
	n.catalogWriters, n.routes = make(chan struct{}, maxCatalogWriters), map[*route.Route]*route.Route{}
	for _, own := range n.Routes() {
		shared := a.namespaced[own.Pattern]
		own.Params, own.Body, own.Reply = shared.Params, shared.Body, shared.Reply
		n.routes[shared] = &own
	}
}

// cutNamespace takes /ns/{name} from the front of a URL. The name is empty if there is none.
func cutNamespace(target *url.URL) (name string, rest *url.URL) {
	name, path := route.CutNamespace(cmp.Or(target.RawPath, target.Path))
	switch {
	case name == "":
		return "", target
	case target.RawPath == "":
		return name, &url.URL{Path: path}
	}
	plain, _ := url.PathUnescape(path) // net/http has read it
	return name, &url.URL{Path: plain, RawPath: path}
}

// chooseNamespace gives the call its namespace, and the caller's key there. It refuses a caller who lacks the namespace
// before it looks for it, so as not to tell which exist.
func (g *guard) chooseNamespace(named string) error {
	c := g.call
	c.Namespace = cmp.Or(named, c.Caller.OnlyNamespace(), model.DefaultNamespace)
	if c.Caller == nil {
		return nil
	}
	if c.Key = c.Caller.KeyIn(c.Namespace); c.Key != nil {
		return nil
	}
	c.Key = &c.Caller.Keys[0] // for the audit log, if it goes no further
	if named == "" && c.isNodes() {
		// One who has several namespaces must be able to ask which.
		for i, key := range c.Caller.Keys {
			if key.Role.Includes(c.Key.Role) {
				c.Key = &c.Caller.Keys[i]
			}
		}
		return nil
	}
	if named == "" {
		return fault.New(errForbidden, "%s has the namespaces %s: name one, as in /ns/NAME/api or --namespace",
			c.Caller.Name(), strings.Join(c.Caller.Namespaces(), ", "))
	}
	return g.CheckNamespace(named)
}

func (g *guard) CheckNamespace(name string) error {
	if caller := g.call.Caller; !caller.Reaches(name) {
		return fault.New(errForbidden, "%s has no access to the namespace %.100s", caller.Name(), name)
	}
	return nil
}

// isNodes is true of a route that is the same in every namespace.
func (c *call) isNodes() bool { return c.namespaced[c.Route.Pattern] == nil }

// enterNamespace has the call served by its namespace.
func (c *call) enterNamespace(named string) error {
	switch {
	case c.Namespace == model.DefaultNamespace:
		return nil
	case c.isNodes() && (named == "" || c.Route.Has(route.Public) && c.Access != nil && c.Access.KeysOn()):
		return nil // signing in must not tell a stranger which namespaces exist
	case c.FindNamespace == nil:
		return fault.NotFound("no such namespace: %.100s", c.Namespace)
	}
	n, err := c.FindNamespace(c.Ctx, c.Namespace)
	switch {
	case c.isNodes() && errors.Is(err, fault.ErrUnavailable): // the way to another namespace, or to deleting this one, stays open
		c.healthy = func(context.Context) error { return err }
		return nil
	case c.Route.Has(route.Keyless) && fault.IsRefusal(err):
		return route.ErrNoAddress
	case err != nil:
		return err
	case c.isNodes():
		c.healthy = n.Healthy
		return nil
	}
	n.once.Do(func() { n.prepare(c.api) })
	own := n.routes[c.Route]
	if own == nil {
		return fault.NotFound("the namespace %s has no route %s", c.Namespace, c.Route.Pattern)
	}
	c.Route, c.other = own, n
	return nil
}

func (c *call) auditLog() audit.Log {
	if c.other != nil {
		return c.other.Audit
	}
	return c.Access.Audit
}

func (c *call) taskType(taskID string) (string, error) {
	if c.other != nil {
		return c.other.TaskType(c.Ctx, taskID)
	}
	return c.Access.TaskType(c.Ctx, taskID)
}

func (c *call) ownLoad() *namespaceLoad {
	if c.other != nil {
		return &c.other.load
	}
	return &c.defaultLoad
}

func (c *call) writersOfCatalog() chan struct{} {
	if c.other != nil {
		return c.other.catalogWriters
	}
	return c.catalogWriters
}
