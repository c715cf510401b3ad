package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// memoryWait is how long a read waits for memory before it is refused.
const memoryWait = 30 * time.Second

// stream is a call as a view.Reply. A small reply is sent whole, with its length, and a large one in chunks.
type stream call

// reply begins a streamed reply, which sendStreamed ends.
func (c *call) reply() view.Reply {
	c.out = c.out[:0]
	return (*stream)(c)
}

// Write implements view.Reply.
func (s *stream) Write(data []byte) (int, error) {
	const bufferBytes = 64 << 10
	room := bufferBytes
	if s.replied == 0 {
		room = maxPooledBytes
	}
	if len(s.out)+len(data) > room {
		if err := s.flush(); err != nil {
			return 0, err
		}
		if len(data) > bufferBytes {
			return s.writer.Write(data)
		}
	}
	s.out = append(s.out, data...)
	return len(data), nil
}

// HidesCredentials implements view.Reply.
func (s *stream) HidesCredentials() bool { return s.key != nil && s.key.Role != model.RoleAdmin }

func (s *stream) flush() error {
	if s.replied == 0 {
		(*call)(s).begin(http.StatusOK, jsonType)
	}
	_, err := s.writer.Write(s.out)
	s.out = s.out[:0]
	return err
}

// sendStreamed ends a reply. After an error, one that has begun is broken off, so that the client cannot take it for whole.
func (c *call) sendStreamed(err error) error {
	if c.replied == 0 {
		return c.sendRaw(c.out, err)
	}
	if err == nil {
		err = (*stream)(c).flush()
	}
	if err == nil {
		return nil
	}
	c.brokenOff = true
	if c.clientGone() {
		return context.Canceled
	}
	return lateError{err}
}

// readMemory is what the reads under way hold. A read that holds records may wait for a payload, so each kind has its half.
type readMemory struct {
	once              sync.Once
	half              int64
	records, payloads *semaphore.Weighted
}

func (c *call) readMemory() *readMemory {
	m := &c.load.reads
	m.once.Do(func() {
		m.half = c.Limits.RequestMemory / 2
		m.records, m.payloads = semaphore.NewWeighted(m.half), semaphore.NewWeighted(m.half)
	})
	return m
}

// HoldRecords implements view.Reply.
func (s *stream) HoldRecords(bytes int) (func(), error) {
	return (*call)(s).hold((*call)(s).readMemory().records, bytes)
}

// HoldPayload implements view.Reply.
func (s *stream) HoldPayload(bytes int) (func(), error) {
	return (*call)(s).hold((*call)(s).readMemory().payloads, bytes)
}

// hold lets a small read through at once, and one that is larger than the limit when it is alone.
// Only a read that has not begun its reply is refused: any other call has had its effect.
func (c *call) hold(memory *semaphore.Weighted, bytes int) (release func(), err error) {
	if bytes <= smallReadBytes {
		return func() {}, nil
	}
	weight, wait := min(int64(bytes), c.readMemory().half), c.Limits.ClientTimeout
	if c.route.need.role == model.RoleViewer && c.replied == 0 {
		wait = memoryWait
	}
	ctx, cancel := context.WithTimeout(c.ctx, wait)
	defer cancel()
	if memory.Acquire(ctx, weight) != nil {
		return nil, c.outOfMemory()
	}
	return func() { memory.Release(weight) }, nil
}

// addRun adds a run to a list. It returns why it was left out, or else the error that ends the reply.
func (c *call) addRun(list *view.List, id string) (leftOut, err error) {
	begun, err := list.AddWritten(func() error { return c.Engine.WriteWorkflow(c.ctx, list, id, c.flag("includeTasks")) })
	if begun {
		return nil, err
	}
	return err, c.ctx.Err()
}

func writeText(out view.Reply, text string) error {
	_, err := out.Write([]byte(text))
	return err
}
