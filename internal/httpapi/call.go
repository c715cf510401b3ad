package httpapi

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/audit"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/wire"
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
	began   time.Time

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
		c.fail(c.panicked(cause))
	}
	c.count()
	if c.in.Cap() > maxPooledBytes || cap(c.out) > maxPooledBytes {
		return
	}
	c.in.Reset()
	clear(c.values)
	*c = call{values: c.values[:0], in: c.in, out: c.out[:0]}
	calls.Put(c)
}

var errBodyTooLarge = fault.New(fault.ErrTooLarge, "the request body is larger than the limit of %d MB", maxBodyBytes>>20)

// body returns the request's bytes, whatever their content type.
func (c *call) body() ([]byte, error) {
	if c.bodyRead {
		return c.in.Bytes(), nil
	}
	reader := c.request.Body
	if length := c.request.ContentLength; length < 0 {
		reader = http.MaxBytesReader(c.writer, reader, maxBodyBytes)
	} else {
		// Past this size, memory is spent only on bytes that have arrived.
		c.in.Grow(int(min(length, maxPooledBytes)) + bytes.MinRead)
	}
	if _, err := c.in.ReadFrom(reader); err != nil {
		if past, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge && past.Limit == maxSignInBytes {
			return nil, fault.New(fault.ErrTooLarge, "a sign-in is limited to %d bytes", maxSignInBytes)
		} else if tooLarge {
			return nil, errBodyTooLarge
		}
		return nil, fault.Invalid("read the request body: %w", err)
	}
	c.bodyRead = true
	return c.in.Bytes(), nil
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
	if err := wire.Decode(body, into); err != nil {
		return err
	}
	c.decoded = into
	return c.judge(into, body)
}

func isJSON(contentType string) bool { return strings.Contains(strings.ToLower(contentType), "json") }

// object reads a body that is a payload.
func (c *call) object() (model.Object, error) {
	var object model.Object
	err := c.decode(&object)
	return object, err
}
