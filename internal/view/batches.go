package view

import (
	"bytes"
	"context"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// ForEach reports on a FOR_EACH, with a page of its batches. No statuses means all.
func (v *Reader) ForEach(ctx context.Context, out Reply, id, ref string, statuses []model.TaskStatus, start, size int) error {
	return v.send(ctx, out, func(s *stream) error {
		run := graph.Must(v.runs.Header(ctx, id))
		source := v.runs.Source(ctx, run.Key)
		each, writer := graph.Must(decider.FindForEach(source, ref)), s.writer(run.Key, source, run)
		blobBytes := 0
		if size > 0 && run.LastBlob > 0 {
			blobBytes = windowBytes
		}
		defer s.reserve(each.Each.Running()+each.Each.Failed, blobBytes)()
		progress := writer.Progress(each, statuses, start, size)
		batches := progress.Batches
		progress.Batches = nil
		counts, _ := jsonv.AsObject(jsonv.Raw(graph.Must(wire.Encode(progress))))
		counts.Delete("batches")
		rendered := append(bytes.TrimSuffix(jsonv.Encode(counts), []byte("}")), `,"batches":`...)
		rendered = appendList(s, rendered, batches, func(rendered []byte, batch model.Batch) []byte { return writer.Batch(rendered, each, batch) })
		return s.flush(append(rendered, '}'))
	})
}
