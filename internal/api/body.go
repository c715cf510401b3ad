package api

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

func (c *call) bodyTooLarge() error {
	if c.Route.Has(route.Public) {
		return fault.New(fault.ErrTooLarge, "a request without a key, such as a sign-in, is limited to %s", limit.Size(maxPublicBodyBytes))
	}
	return fault.New(fault.ErrTooLarge, "the request body is larger than the limit of %s (--max-body)", limit.Size(c.Limits.Body))
}

func (c *call) maxBody() int64 {
	if c.Route.Body.Bytes {
		return math.MaxInt64
	}
	if c.Route.Has(route.Public) {
		return maxPublicBodyBytes
	}
	return c.Limits.Body
}

func (c *call) Body() ([]byte, error) {
	if c.bodyRead {
		return c.in.Bytes(), nil
	}
	var source io.Reader = c.request.Body
	length := c.request.ContentLength
	if length < 0 {
		source = io.LimitReader(source, c.maxBody()+1)
	} else {
		// Past this size, memory is spent only on bytes that have arrived.
		c.in.Grow(int(min(length, smallBodyBytes)) + bytes.MinRead)
	}
	reader := source
	if length < 0 || length > smallBodyBytes {
		reader = meteredBody{source, c}
	}
	_, err := c.in.ReadFrom(reader)
	switch {
	case int64(c.in.Len()) > c.maxBody():
		return nil, c.bodyTooLarge()
	case err == nil:
		c.bodyRead = true
		return c.in.Bytes(), nil
	case errors.Is(err, errOverloaded):
		c.in = bytes.Buffer{}
		c.discard(source)
		return nil, err
	}
	return nil, c.unreadable(err)
}

// unreadable explains a failure to read the body.
func (c *call) unreadable(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fault.New(errSlowClient, "the request did not arrive within %v (--client-timeout)", c.Limits.ClientTimeout)
	}
	return fault.Invalid("read the request body: %w", err)
}

// discard lets a client finish sending. Cut off, most would report a broken connection and never see the 429.
func (c *call) discard(body io.Reader) { _, _ = io.CopyN(io.Discard, body, c.Limits.Body) }

func (c *call) Decode(into any) error {
	body, err := c.Body()
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		if c.Route.Has(route.OptionalBody) {
			return nil
		}
		return fault.Invalid("the request needs a JSON body")
	}
	if types := c.request.Header["Content-Type"]; len(types) > 0 && !slices.ContainsFunc(types, isJSON) {
		return fault.Invalid("the Content-Type must be application/json, but is %.100q", types[0])
	}
	if c.Route.Has(route.InParts) {
		return wire.Decode(body, into)
	}
	return c.DecodePart(body, into)
}

func (c *call) DecodePart(body model.Raw, into any) error {
	err := wire.Decode(body, into)
	// The decoder has seen to the default, which spares a good body a second pass.
	if depth := c.Limits.JSONDepth; (err != nil || depth < jsonv.MaxDepth) && jsonv.DeeperThan(body, depth) {
		return fault.Invalid("the JSON is %w of %d (--max-json-depth)", route.ErrTooDeep, depth)
	}
	if err != nil {
		return err
	}
	return c.guard.checkBody(into, body)
}

func isJSON(contentType string) bool { return strings.Contains(strings.ToLower(contentType), "json") }

// reportOversized tells a route that asks of a request that was refused for its size or depth.
// It returns the error to answer with, which is the store's if that is away, so that the client tries again.
func (c *call) reportOversized(refusal error) error {
	if c.Route == nil || c.Route.OnOversized == nil || !errors.Is(refusal, fault.ErrTooLarge) && !errors.Is(refusal, route.ErrTooDeep) {
		return refusal
	}
	// A Content-Length is refused before these two steps.
	if c.parseParams() != nil || c.guard.admitWorker() != nil {
		return refusal
	}
	body := io.MultiReader(bytes.NewReader(c.in.Bytes()), io.LimitReader(c.request.Body, maxSkimBytes))
	if err := c.Route.OnOversized(&c.Request, body, refusal); errors.Is(err, fault.ErrUnavailable) {
		return err
	} else if err != nil {
		c.LogUnexpected(err)
	}
	return refusal
}
