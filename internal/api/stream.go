package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/route"
)

// lingerTime bounds how long the rest of a failed upload is read.
const lingerTime = 30 * time.Second

// linger lets a client finish an upload that has failed half-way. Cut off, most would report a broken connection, and not the reason.
func (c *call) linger() {
	if c.midUpload && http.NewResponseController(c.reply.writer).SetReadDeadline(time.Now().Add(min(lingerTime, c.Limits.ClientTimeout))) == nil {
		_, _ = io.Copy(io.Discard, c.request.Body)
	}
}

func (c *call) streamBudget() (all *semaphore.Weighted, own *turnstile) {
	if c.Route.Body.Bytes {
		return c.load.uploads, &c.ownLoad().uploads
	}
	return c.load.downloads, &c.ownLoad().downloads
}

// Stream waits for memory rather than refuse, since a client often cannot send a stream twice.
func (c *call) Stream(memory int64) (route.Stream, error) {
	if c.share.streams == 0 {
		ctx, cancel := context.WithTimeout(c.Ctx, min(memoryWait, c.Limits.ClientTimeout))
		defer cancel()
		memory = min(memory, c.Limits.RequestMemory)
		if all, own := c.streamBudget(); own.acquire(ctx, all, memory) != nil {
			return nil, c.outOfMemory()
		}
		c.share.streams = memory
	}
	return &stream{call: c, control: http.NewResponseController(c.reply.writer)}, nil
}

type stream struct {
	call    *call
	control *http.ResponseController
	ended   bool
}

// renew sets the deadline for writing too, since on HTTP/2 that one also ends an upload.
func (s *stream) renew(reading bool) {
	deadline := time.Now().Add(s.call.Limits.ClientTimeout)
	// Only a test's recorder has no deadlines to set.
	if reading {
		_ = s.control.SetReadDeadline(deadline)
		deadline = deadline.Add(s.call.Limits.ClientTimeout) // to tell a slow client so
	}
	_ = s.control.SetWriteDeadline(deadline)
}

func (s *stream) Read(p []byte) (int, error) {
	if s.ended {
		return 0, io.EOF
	}
	s.renew(true)
	n, err := s.call.request.Body.Read(p)
	s.call.midUpload = err == nil
	if s.ended = err == io.EOF; err != nil && !s.ended { //nolint:errorlint // a reader never wraps it
		err = s.call.unreadable(err)
	}
	return n, err
}

func (s *stream) Header() http.Header { return s.call.reply.Header() }

func (s *stream) WriteHeader(status int) { s.call.reply.begin(status, nil) }

func (s *stream) Write(p []byte) (int, error) {
	if !s.call.reply.begun() {
		s.WriteHeader(http.StatusOK)
	}
	s.renew(false)
	return s.call.reply.writer.Write(p)
}
