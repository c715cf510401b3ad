package api

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
)

var errSlowClient = errors.New("slow client")

func (c *call) bodyTooLarge() error {
	if c.route.need.public {
		return fault.New(fault.ErrTooLarge, "a request without a key, such as a sign-in, is limited to %s", limit.Size(maxPublicBodyBytes))
	}
	return fault.New(fault.ErrTooLarge, "the request body is larger than the limit of %s (--max-body)", limit.Size(c.Limits.Body))
}

func (c *call) maxBody() int64 {
	if c.route.need.public {
		return maxPublicBodyBytes
	}
	return c.Limits.Body
}

// body returns the request's bytes, whatever their content type.
func (c *call) body() ([]byte, error) {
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
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, fault.New(errSlowClient, "the request did not arrive within %v (--client-timeout)", c.Limits.ClientTimeout)
	}
	return nil, fault.Invalid("read the request body: %w", err)
}

// discard lets a client finish sending. Cut off, most would report a broken connection and never see the 429.
func (c *call) discard(body io.Reader) { _, _ = io.CopyN(io.Discard, body, c.Limits.Body) }
