package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/task/vector"
)

const (
	indexedOnce = "an index has what was put in it, and leaves nothing when it is deleted"
	vectorIndex = "notes"
)

// useVectors puts documents in an index, which it now and then deletes.
func (w *world) useVectors() {
	w.sleep(w.between(20, 600))
	deletions := &w.indexDeletions
	if w.chance(0.2) {
		deletions.underWay++
		deletions.made++
		if w.ask("delete the index", func(ctx context.Context, n *node) error { return n.vectors.DeleteIndex(ctx, vectorIndex) }) == nil {
			w.tally["index deleted"]++
		}
		deletions.underWay--
		return
	}
	before, id, place := *deletions, oneOf(w.random, picks...), vector.Place{Index: vectorIndex, Namespace: "all"}
	w.mustAsk("index "+id, func(ctx context.Context, n *node) error {
		return n.vectors.Put(ctx, place, vector.Document{ID: id, Vector: []float32{1, 2}, Text: id})
	})
	var found int64
	err := w.insist("find "+id, func(ctx context.Context, n *node) error {
		page, err := n.vectors.Documents(ctx, vectorIndex, place.Namespace, id, 0, 10)
		found = page.TotalHits
		return err
	})
	if found > 1 || found == 0 && before.underWay == 0 && before == *deletions {
		w.fail(indexedOnce, "%s is found %d times: %v", id, found, err)
	}
}

func purgesAreOwed(w *world) error {
	indexes := w.entries.of("vector-index")
	for _, document := range w.entries.of("vector") {
		if !slices.ContainsFunc(indexes, func(index state.EntryWrite) bool { return textIn(index.Body, "generation") == document.Labels.Topic }) {
			return fmt.Errorf("the document %s outlasts its index", document.ID)
		}
	}
	return nil
}
