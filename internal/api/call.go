package api

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// call is one request being served. It is reused afterwards, so nothing may keep it or its buffers.
type call struct {
	*api
	ctx     context.Context
	writer  http.ResponseWriter
	request *http.Request

	route    *route
	segments segments
	values   []value // of route.params

	in       bytes.Buffer
	bodyRead bool
	out      []byte
	// replied is the status that was sent.
	replied int
	// brokenOff is true if the reply could not be finished.
	brokenOff bool
	began     time.Time
	share     share

	// key is nil while keys are off.
	key     *model.Key
	decoded any
	audited *audit.Line
}

var calls = sync.Pool{New: func() any { return new(call) }}

func newCall(a *api, w http.ResponseWriter, r *http.Request) *call {
	c := calls.Get().(*call)
	c.api, c.ctx, c.writer, c.request, c.began = a, inTrace(r), w, r, time.Now()
	return c
}

// finish must be deferred: it also answers for a handler that panics.
func (c *call) finish() {
	if cause := recover(); cause != nil {
		c.brokenOff = c.replied != 0
		c.fail(c.panicked(cause))
	}
	c.count()
	c.leave()
	if c.brokenOff {
		panic(http.ErrAbortHandler) // net/http closes the connection, with no end to the body
	}
	if c.in.Cap() > maxPooledBytes || cap(c.out) > maxPooledBytes {
		return
	}
	c.in.Reset()
	clear(c.values)
	*c = call{values: c.values[:0], in: c.in, out: c.out[:0]}
	calls.Put(c)
}

// decode reads the JSON body. Only a route whose body is marked optional may go without one.
func (c *call) decode(into any) error {
	body, err := c.body()
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		if _, allowed := c.route.body.(optional); allowed {
			return nil
		}
		return fault.Invalid("the request needs a JSON body")
	}
	if types := c.request.Header["Content-Type"]; len(types) > 0 && !slices.ContainsFunc(types, isJSON) {
		return fault.Invalid("the Content-Type must be application/json, but is %.100q", types[0])
	}
	err = wire.Decode(body, into)
	// The decoder has seen to the default, which spares a good body a second pass.
	if depth := c.Limits.JSONDepth; (err != nil || depth < jsonv.MaxDepth) && jsonv.DeeperThan(body, depth) {
		return fault.Invalid("the JSON is %w of %d (--max-json-depth)", errTooDeep, depth)
	}
	if err != nil {
		return err
	}
	c.decoded = into
	if err := c.judge(into, body); err != nil {
		return err
	}
	return c.restoreHidden(into, body)
}

func isJSON(contentType string) bool { return strings.Contains(strings.ToLower(contentType), "json") }

// object reads a body that is a payload.
func (c *call) object() (model.Object, error) {
	var object model.Object
	err := c.decode(&object)
	return object, err
}
