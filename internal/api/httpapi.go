// Package api serves the Conductor REST API over an engine and a catalog.
//
// One table, in routes.go, declares each route with its parameters, body and reply. It drives
// the router, the parsing of parameters and the OpenAPI document, so the three cannot disagree.
// A handler replies or returns an error; errors.go turns every error into a status.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/service"
)

// Options configures the handler. Engine and Catalog are required.
type Options struct {
	Engine    service.Engine
	Catalog   *catalog.Catalog
	Events    service.Events
	Callbacks service.Callbacks
	Schedules service.Schedules
	Skills    service.Skills
	Outlines  service.Outlines
	Batches   service.Batches
	Explainer service.Explainer
	Alerts    service.Alerts
	Stats     service.Stats
	Attention service.Attention
	Signals   service.Signals
	Rollouts  service.Rollouts
	Access    *Access
	Limits    limit.Limits
	Version   string
	// Instance names this server in error replies.
	Instance string
	// Settings is shown as it is at /api/admin/config, so it must hold no secret.
	Settings map[string]string
	// Healthy backs the health routes. If it is nil, a server that answers is healthy.
	Healthy func(context.Context) error
	// Metrics serves /metrics. Served, unless nil, is told of each request: its route's pattern, if any, and its status.
	Metrics http.Handler
	Served  func(route string, status int, took time.Duration)
	Logger  *slog.Logger
}

type api struct {
	Options
	router  *node
	openAPI func() ([]byte, error)
	// editors holds a token for each request that is writing to the catalog.
	editors chan struct{}
	load    load
}

// New returns the handler of every route. Give it paths uncleaned: an http.ServeMux
// in front of it would redirect those that hold "//" or "..".
func New(options Options) http.Handler {
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	options.Limits = options.Limits.OrDefaults()
	table := routes()
	boundPages(table, int64(options.Limits.Page))
	addETags(table)
	return &api{
		Options: options,
		router:  newRouter(table),
		openAPI: sync.OnceValues(func() ([]byte, error) { return describe(table, options.Version) }),
		editors: make(chan struct{}, maxEditors),
	}
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := newCall(a, w, r)
	defer c.finish()
	err := c.dispatch()
	if err != nil {
		err = c.failRefusedResult(err)
		c.fail(err)
	}
	c.endAudit(err)
}

func (c *call) dispatch() error {
	c.route = c.router.find(c.request.Method, c.request.URL, &c.segments)
	if c.route == nil {
		return c.unrouted()
	}
	if err := c.admit(); err != nil {
		return err
	}
	if c.request.ContentLength > c.maxBody() {
		return c.bodyTooLarge()
	}
	if err := c.enter(); err != nil {
		c.discard(c.request.Body)
		return err
	}
	if err := c.parseParams(); err != nil {
		return err
	}
	if err := c.admitWorker(); err != nil {
		return err
	}
	if c.route.need.audited {
		if err := c.beginAudit(); err != nil {
			return err
		}
	}
	err := c.route.handle(c)
	if errors.Is(err, fault.ErrNotFound) && !isLate(err) && c.respace() {
		if again := c.route.handle(c); !errors.Is(again, fault.ErrNotFound) || isLate(again) {
			return again
		}
	}
	return err
}

func (c *call) unrouted() error {
	allowed := strings.Join(c.router.allowed(c.request.URL), ", ")
	if allowed == "" {
		return fault.NotFound("no such route: %.20s %.300s", c.request.Method, c.request.URL.Path)
	}
	c.writer.Header().Set("Allow", allowed)
	return fault.New(errMethod, "%.300s takes %s, not %.20s", c.request.URL.Path, allowed, c.request.Method)
}
