package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Header values are shared between replies, to spare an allocation each.
var (
	jsonType = []string{"application/json"}
	textType = []string{"text/plain;charset=UTF-8"}
)

// reply is a call's route.Output. What is set, or small, is sent whole with its length. A large write is sent in chunks.
type reply struct {
	call   *call
	writer http.ResponseWriter
	buffer []byte
	// raw, unless nil, is sent in place of the buffer.
	raw []byte
	// status is 0 until the headers have been sent.
	status int
	// brokenOff is true if the reply could not be finished.
	brokenOff bool
}

func (r *reply) begun() bool { return r.status != 0 }

func (r *reply) Header() http.Header { return r.writer.Header() }

func (r *reply) HidesCredentials() bool { return !r.call.guard.hasRole(model.RoleAdmin) }

func (r *reply) SetText(text string, err error) error {
	r.buffer = append(r.buffer[:0], text...)
	return err
}

func (r *reply) SetRaw(json model.Raw, err error) error {
	r.raw = json
	return err
}

func (r *reply) SetJSON(value any, err error) error {
	if err != nil {
		return err
	}
	return r.SetRaw(wire.Encode(value))
}

func (r *reply) SetList(items []model.Raw, err error) error {
	size := len("[]")
	for _, item := range items {
		size += len(item) + len(",")
	}
	r.buffer = append(slices.Grow(r.buffer[:0], size), '[')
	for i, item := range items {
		if i > 0 {
			r.buffer = append(r.buffer, ',')
		}
		r.buffer = append(r.buffer, item...)
	}
	r.buffer = append(r.buffer, ']')
	return err
}

func (r *reply) Write(data []byte) (int, error) {
	const chunkBytes = 64 << 10
	room := chunkBytes
	if !r.begun() {
		room = maxPooledBytes
	}
	if len(r.buffer)+len(data) > room {
		if err := r.flush(); err != nil {
			return 0, err
		}
		if len(data) > chunkBytes {
			return r.writer.Write(data)
		}
	}
	r.buffer = append(r.buffer, data...)
	return len(data), nil
}

func (r *reply) flush() error {
	if !r.begun() {
		r.begin(http.StatusOK, jsonType)
	}
	_, err := r.writer.Write(r.buffer)
	r.buffer = r.buffer[:0]
	return err
}

// end sends what the handler has left, unless it has failed.
func (r *reply) end(err error) error {
	if r.begun() {
		return r.endChunks(err)
	}
	if err != nil {
		return err
	}
	body := r.buffer
	if r.raw != nil {
		body = r.raw
	}
	switch declared := r.call.Route; {
	case declared.Has(route.NoContent|route.OptionalReply) && len(body) == 0:
		r.send(http.StatusNoContent, nil, nil)
	case declared.Reply.Empty():
		r.send(cmp.Or(r.call.Status, http.StatusOK), nil, nil)
	case declared.Reply.Text:
		r.send(http.StatusOK, textType, body)
	default:
		r.send(cmp.Or(r.call.Status, http.StatusOK), jsonType, body)
	}
	return nil
}

// endChunks breaks the reply off after an error, so that the client cannot take it for whole.
func (r *reply) endChunks(err error) error {
	if err == nil && len(r.buffer) > 0 {
		err = r.flush()
	}
	if err == nil {
		return nil
	}
	r.brokenOff = true
	if r.call.Ctx.Err() != nil {
		return context.Canceled
	}
	return route.LateError{Err: err}
}

// send sends a whole reply. A failure means that the client has gone, and there is nobody to tell.
func (r *reply) send(status int, contentType []string, body []byte) {
	if r.HidesCredentials() && !r.call.Route.Has(route.ShowsCredentials) && slices.Equal(contentType, jsonType) {
		body = conceal.JSON(body)
	}
	if len(body) > maxPooledBytes && status == http.StatusOK {
		if err := r.call.countReply(len(body)); err != nil {
			r.call.fail(err)
			return
		}
	}
	if status != http.StatusNoContent {
		r.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	r.begin(status, contentType)
	if len(body) > 0 {
		_, _ = r.writer.Write(body)
	}
}

// begin sends the headers.
func (r *reply) begin(status int, contentType []string) {
	r.status = status
	if contentType != nil {
		r.Header()["Content-Type"] = contentType
	}
	r.writer.WriteHeader(status)
	// The client's time begins now, however long the call has waited. Only a test's recorder has no deadline to set.
	_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.call.Limits.ClientTimeout))
}
