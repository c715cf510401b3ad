package view

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// A stream sends what it has once that is this much text, or this many payloads.
	spillBytes, spillPayloads = 128 << 10, 256
	// windowBytes is how much of its blobs a stream holds at a time.
	windowBytes = 4 << 20
	// loadedAttemptBytes is about what a read needs for one attempt and its small payloads.
	loadedAttemptBytes = 2 << 10
)

// stream is a render.Stream to a reply. It reads blobs only as it reaches them, several at once.
type stream struct {
	*Reader
	ctx context.Context
	out Reply
	// run is the one that is being rendered.
	run        state.Key
	insertions []insertion
	// begun is true once the reply has got some bytes.
	begun bool
}

type insertion struct {
	at      int
	run     state.Key
	payload state.Payload
	masked  []string
}

var errBlobGone = fault.NotFound("a payload was replaced or removed while it was being read")

// send writes a reply that produce renders. It starts again if the run changes under it before anything is sent.
func (v *Reader) send(ctx context.Context, out Reply, produce func(*stream) error) error {
	return rereading(func() error {
		s := &stream{Reader: v, ctx: ctx, out: out}
		err := graph.Catch(nil, func() { graph.Must(0, produce(s)) })
		if s.begun && err != nil {
			return fault.Unavailable("the reply was broken off: %v", err)
		}
		return err
	})
}

// writer renders a run to the stream, until the next call.
func (s *stream) writer(key state.Key, source graph.Source, run *state.Run) *render.Writer {
	s.run = key
	writer := render.NewStreamingWriter(source, run, s)
	writer.Unmasked = s.unmasked
	return writer
}

func (s *stream) Show(data []byte, masked []string) []byte {
	if s.out.HidesCredentials() {
		data = conceal.Within(data)
	}
	return jsonv.MaskEncoded(data, masked)
}

func (s *stream) Insert(rendered []byte, payload state.Payload, masked []string) {
	s.insertions = append(s.insertions, insertion{len(rendered), s.run, payload, masked})
}

func (s *stream) Spill(rendered []byte) []byte {
	if len(rendered) < spillBytes && len(s.insertions) < spillPayloads {
		return rendered
	}
	return graph.Must(rendered[:0], s.flush(rendered))
}

// appendList appends a JSON list, and lets the stream send each item once it is rendered.
func appendList[T any](s *stream, rendered []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	rendered = append(rendered, '[')
	for i, item := range items {
		if i > 0 {
			rendered = append(rendered, ',')
		}
		rendered = s.Spill(appendItem(rendered, item))
	}
	return append(rendered, ']')
}

// flush sends all that has been rendered, with its insertions.
func (s *stream) flush(rendered []byte) error {
	var refs []store.BlobRef
	for _, in := range s.insertions {
		if !in.payload.Loaded() {
			refs = append(refs, store.BlobRef{Run: in.run, ID: in.payload.Blob})
		}
	}
	f := flusher{stream: s, rendered: rendered}
	err := store.EachBlob(store.LowPriority(s.ctx), s.store, refs, windowBytes, s.reservePayload, func(_ int, content store.Content) error {
		if content.Gone {
			return errBlobGone
		}
		f.insertLoaded()
		f.insert(content)
		return f.err
	})
	if err != nil {
		return err
	}
	f.insertLoaded()
	f.write(rendered[f.sent:])
	return f.err
}

// reservePayload counts a blob three times, since a mask needs it joined and then copied.
func (s *stream) reservePayload(size int) (func(), error) { return s.out.ReservePayload(3 * size) }

// flusher is one flush. After an error it writes no more.
type flusher struct {
	*stream
	rendered []byte
	sent     int
	err      error
}

func (f *flusher) write(pieces ...[]byte) {
	for _, piece := range pieces {
		if f.err == nil && len(piece) > 0 {
			f.begun = true
			_, f.err = f.out.Write(piece)
		}
	}
}

// insert writes as far as the end of the next insertion.
func (f *flusher) insert(content store.Content) {
	in := f.insertions[0]
	f.write(f.rendered[f.sent:in.at])
	f.sent, f.insertions = in.at, f.insertions[1:]
	if len(in.masked) > 0 || f.out.HidesCredentials() {
		f.write(f.Show(content.Bytes(), in.masked))
	} else {
		f.write(content.Pieces...)
	}
}

// insertLoaded writes the insertions that come before the next blob.
func (f *flusher) insertLoaded() {
	for len(f.insertions) > 0 && f.insertions[0].payload.Loaded() {
		f.insert(store.Content{Pieces: [][]byte{f.insertions[0].payload.Data}})
	}
}

// reserve waits for the memory to render so many attempts, and to read blobs for them.
func (s *stream) reserve(attempts, blobBytes int) (release func()) {
	return graph.Must(s.out.ReserveRows(attempts*loadedAttemptBytes + blobBytes))
}

// blobWindow is the memory that a stream needs for the payloads of some attempts.
func blobWindow(tasks ...*state.Task) int {
	for _, t := range tasks {
		if graph.Assembles(t) || t.Input.Blob != 0 || t.Output.Blob != 0 || t.Params.Blob != 0 {
			return windowBytes
		}
	}
	return 0
}

// rereading repeats a piecemeal read whose blobs were replaced under it.
func rereading(read func() error) (err error) {
	const tries = 3
	for range tries {
		if err = read(); !errors.Is(err, fault.ErrNotFound) {
			break
		}
	}
	return err
}
