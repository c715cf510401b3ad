package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

// call is one request being served, and the route.Input of its handler. It is reused afterwards.
type call struct {
	*api
	route.Request
	request  *http.Request
	segments segments
	began    time.Time
	share    share
	// other is the namespace whose route this is, and nil for the default one.
	other *Namespace
	// healthy, unless nil, is the health of a namespace that the path names.
	healthy func(context.Context) error

	in       bytes.Buffer
	bodyRead bool
	// midUpload is true while a stream has been read in part.
	midUpload bool

	guard guard
	reply reply
}

var calls = sync.Pool{New: func() any { return new(call) }}

func newCall(a *api, w http.ResponseWriter, r *http.Request) *call {
	c := calls.Get().(*call)
	c.api, c.Ctx, c.request, c.began = a, inTrace(r), r, time.Now()
	c.guard.call, c.reply.call, c.reply.writer = c, c, w
	c.Input, c.Guard, c.Out = c, &c.guard, &c.reply
	return c
}

// finish must be deferred: it also answers for a handler that panics.
func (c *call) finish() {
	if cause := recover(); cause != nil {
		c.reply.brokenOff = c.reply.begun()
		c.fail(route.Panicked(cause))
	}
	c.reportServed()
	c.leave()
	if c.reply.brokenOff {
		panic(http.ErrAbortHandler) // net/http closes the connection, with no end to the body
	}
	if c.in.Cap() > maxPooledBytes || cap(c.reply.buffer) > maxPooledBytes {
		return
	}
	c.in.Reset()
	clear(c.Values)
	*c = call{Request: route.Request{Values: c.Values[:0]}, in: c.in, reply: reply{buffer: c.reply.buffer[:0]}}
	calls.Put(c)
}

func (c *call) dispatch() error {
	named, target := cutNamespace(c.request.URL)
	c.Route = c.router.find(c.request.Method, target, &c.segments)
	if c.Route == nil {
		return c.unrouted(target)
	}
	if err := c.guard.admit(named); err != nil {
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
	if err := c.guard.admitWorker(); err != nil {
		return err
	}
	if c.Route.Has(route.Audited) {
		if err := c.guard.beginAudit(); err != nil {
			return err
		}
	}
	if c.Access != nil && c.request.Method != http.MethodGet {
		c.Ctx = c.Actor().Into(c.Ctx)
	}
	if c.Route.Delegate != nil {
		c.reply.status = http.StatusOK
		c.Route.Delegate.ServeHTTP(c.reply.writer, c.request)
		return nil
	}
	err := c.reply.end(c.handle())
	if foundNothing(err) && c.RereadPlusAsSpace() {
		if again := c.reply.end(c.handle()); !foundNothing(again) {
			return again
		}
	}
	return err
}

func foundNothing(err error) bool { return errors.Is(err, fault.ErrNotFound) && !isLate(err) }

// handle runs the route's handler, which leaves all but a large reply for reply.end to send.
func (c *call) handle() error {
	if err := c.prepareETags(); err != nil {
		return err
	}
	if c.Route.Has(route.EditsCatalog) {
		if err := c.awaitCatalog(); err != nil {
			return err
		}
		defer func() { <-c.writersOfCatalog() }()
	}
	return c.Route.Handle(&c.Request)
}

// awaitCatalog reads any body first, so that a slow client keeps no other writer waiting.
func (c *call) awaitCatalog() error {
	if !c.Route.Body.Empty() {
		if _, err := c.Body(); err != nil {
			return err
		}
	}
	select {
	case c.writersOfCatalog() <- struct{}{}:
		return nil
	case <-c.Ctx.Done():
		return c.Ctx.Err()
	}
}

func (c *call) unrouted(target *url.URL) error {
	allowed := strings.Join(c.router.allowed(target), ", ")
	if allowed == "" {
		return fault.NotFound("no such route: %.20s %.300s", c.request.Method, c.request.URL.Path)
	}
	c.reply.Header().Set("Allow", allowed)
	return fault.New(errMethod, "%.300s takes %s, not %.20s", c.request.URL.Path, allowed, c.request.Method)
}
