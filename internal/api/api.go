package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/route"
)

// Options configures the handler.
type Options struct {
	// Routes are those that each namespace has, with the handlers of the default one. NodeRoutes are the same in all.
	Routes, NodeRoutes []route.Route
	// FindNamespace returns any namespace but the default. If it is nil, there is none.
	FindNamespace func(ctx context.Context, name string) (*Namespace, error)

	Access  *Access
	Limits  limit.Limits
	Version string
	// Instance names this server in error replies.
	Instance string
	// Settings is shown as it is at /api/admin/config, so it must hold no secret.
	Settings map[string]string
	// Healthy backs the health routes. If it is nil, a server that answers is healthy.
	Healthy func(context.Context) error
	// Ailing, unless nil, counts the other namespaces that are not healthy.
	Ailing func() int
	// Served, unless nil, is told of each request: its route's pattern, if any, and its status.
	Served func(route string, status int, took time.Duration)
	Logger *slog.Logger
}

type api struct {
	Options
	router *node
	// namespaced has the routes that each namespace has, by pattern.
	namespaced map[string]*route.Route
	openAPI    func() ([]byte, error)
	// catalogWriters holds a token for each request that is writing to the default namespace's catalog.
	catalogWriters chan struct{}
	load           load
	// defaultLoad is the default namespace's part of that.
	defaultLoad namespaceLoad
}

// New returns the handler of every route. Give it paths uncleaned: an http.ServeMux
// in front of it would redirect those that hold "//" or "..".
func New(options Options) http.Handler {
	a := &api{Options: options, catalogWriters: make(chan struct{}, maxCatalogWriters)}
	a.Logger, a.Limits = cmp.Or(a.Logger, slog.Default()), a.Limits.OrDefaults()
	a.load.reads = newReadMemory(a.Limits.RequestMemory)
	a.load.uploads, a.load.downloads = semaphore.NewWeighted(a.Limits.RequestMemory), semaphore.NewWeighted(a.Limits.RequestMemory)
	a.Routes, a.namespaced = slices.Concat(a.Routes, a.NodeRoutes, a.ownRoutes()), map[string]*route.Route{}
	for i := range options.Routes {
		a.namespaced[a.Routes[i].Pattern] = &a.Routes[i]
	}
	boundPages(a.Routes, int64(a.Limits.Page))
	a.router = newRouter(a.Routes)
	a.openAPI = sync.OnceValues(func() ([]byte, error) { return describe(a.Routes, a.Version) })
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := newCall(a, w, r)
	defer c.finish()
	err := c.dispatch()
	if err != nil {
		c.linger()
		err = c.reportOversized(err)
		c.fail(err)
	}
	c.guard.endAudit(err)
}
