package view

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// summariesPerRead is how many hits have the starts of their blobs read together.
const summariesPerRead = windowBytes / (4 * render.HeadBytes)

// heads holds the starts of some blobs.
type heads map[store.BlobRef]store.Content

func (v *Reader) readHeads(ctx context.Context, refs []store.BlobRef) heads {
	read := heads{}
	if len(refs) > 0 {
		for i, content := range graph.Must(v.store.Blobs(ctx, refs, store.BlobLimit{Head: render.HeadBytes, Bytes: 2 * render.HeadBytes * len(refs)})) {
			read[refs[i]] = content
		}
	}
	return read
}

func (h heads) of(ref store.BlobRef) (store.Content, error) {
	if h[ref].Gone {
		return store.Content{}, errBlobGone
	}
	return h[ref], nil
}

func appendBlobs(refs []store.BlobRef, run state.Key, payloads ...state.Payload) []store.BlobRef {
	for _, payload := range payloads {
		if !payload.Loaded() {
			refs = append(refs, store.BlobRef{Run: run, ID: payload.Blob})
		}
	}
	return refs
}

func (s *stream) excerpt(h heads, run state.Key, payload state.Payload, masked []string) render.Excerpt {
	if payload.Loaded() {
		return render.ExcerptOf(s, payload.Data, len(payload.Data), masked)
	}
	content := graph.Must(h.of(store.BlobRef{Run: run, ID: payload.Blob}))
	return render.ExcerptOf(s, content.Bytes(), content.Size, masked)
}

// summarizer lists hits in brief. It reads only the start of each payload.
type summarizer[T any] struct {
	blobs   func(refs []store.BlobRef, hit *T) []store.BlobRef
	summary func(h heads, hit *T) []byte
	// reread returns a hit as it now is, or fault.ErrNotFound.
	reread func(hit *T) (*T, error)
}

func (z summarizer[T]) list(s *stream, rendered []byte, hits []*T) []byte {
	rendered = append(rendered, '[')
	separator := ""
	for chunk := range slices.Chunk(hits, summariesPerRead) {
		var refs []store.BlobRef
		for _, hit := range chunk {
			refs = z.blobs(refs, hit)
		}
		read := s.readHeads(s.ctx, refs)
		for _, hit := range chunk {
			if summary := z.one(s, read, hit); summary != nil {
				rendered, separator = s.Spill(append(append(rendered, separator...), summary...)), ","
			}
		}
	}
	return append(rendered, ']')
}

// one returns nil for a hit that has been removed since it was found.
func (z summarizer[T]) one(s *stream, read heads, hit *T) (summary []byte) {
	err := graph.Catch(nil, func() { summary = z.summary(read, hit) })
	if errors.Is(err, fault.ErrNotFound) {
		err = rereading(func() error {
			return graph.Catch(nil, func() {
				fresh := graph.Must(z.reread(hit))
				summary = z.summary(s.readHeads(s.ctx, z.blobs(nil, fresh)), fresh)
			})
		})
	}
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return graph.Must(summary, err)
}

func (s *stream) runSummaries(rendered []byte, runs []*state.Run) []byte {
	return summarizer[state.Run]{
		blobs: func(refs []store.BlobRef, r *state.Run) []store.BlobRef {
			return appendBlobs(refs, r.Key, r.Input, r.Output)
		},
		summary: func(h heads, r *state.Run) []byte {
			return render.ListedRun(r, s.excerpt(h, r.Key, r.Input, r.Masked), s.excerpt(h, r.Key, r.Output, r.Masked))
		},
		reread: func(r *state.Run) (*state.Run, error) { return s.store.Run(s.ctx, r.Key) },
	}.list(s, rendered, runs)
}

func (s *stream) taskSummaries(rendered []byte, tasks []*state.Task) []byte {
	return summarizer[state.Task]{
		blobs: func(refs []store.BlobRef, t *state.Task) []store.BlobRef {
			return appendBlobs(refs, t.Run, t.Input, t.Output)
		},
		summary: func(h heads, t *state.Task) []byte {
			if !graph.Assembles(t) {
				return render.ListedTask(t, s.excerpt(h, t.Run, t.Input, t.Masked), s.excerpt(h, t.Run, t.Output, t.Masked))
			}
			return render.ListedTask(t, s.assembledExcerpt(t, (*render.Writer).AppendInput), s.assembledExcerpt(t, (*render.Writer).AppendOutput))
		},
		reread: func(t *state.Task) (*state.Task, error) { return s.runs.Task(s.ctx, t.Address()) },
	}.list(s, rendered, tasks)
}

// assembledExcerpt renders the start of what a loop, fork or join gathers.
func (s *stream) assembledExcerpt(t *state.Task, appendPayload func(*render.Writer, []byte, *state.Task) []byte) render.Excerpt {
	start := &headStream{of: s, run: t.Run}
	start.take(appendPayload(render.NewStreamingWriter(s.runs.Source(s.ctx, t.Run), nil, start), nil, t))
	return render.ExcerptOf(s, start.head, start.size, t.Masked)
}

// headStream is a render.Stream that keeps the start of a rendering, with nothing hidden. Its size leaves out the later blobs.
type headStream struct {
	of   *stream
	run  state.Key
	head []byte
	size int
	// taken is how much of what is being rendered it has seen.
	taken int
}

func (h *headStream) add(start []byte, size int) {
	h.head = append(h.head, start[:min(len(start), render.HeadBytes-len(h.head))]...)
	h.size += size
}

func (h *headStream) take(rendered []byte) {
	h.add(rendered[h.taken:], len(rendered)-h.taken)
	h.taken = len(rendered)
}

func (*headStream) Show(data []byte, _ []string) []byte { return data }

func (h *headStream) Insert(rendered []byte, payload state.Payload, _ []string) {
	h.take(rendered)
	if payload.Loaded() || len(h.head) == render.HeadBytes {
		h.add(payload.Data, len(payload.Data))
		return
	}
	ref := store.BlobRef{Run: h.run, ID: payload.Blob}
	content := graph.Must(h.of.readHeads(h.of.ctx, []store.BlobRef{ref}).of(ref))
	h.add(content.Bytes(), content.Size)
}

func (h *headStream) Spill(rendered []byte) []byte {
	h.take(rendered)
	h.taken = 0
	return rendered[:0]
}
