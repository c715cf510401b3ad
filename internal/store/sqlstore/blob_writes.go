package sqlstore

import (
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	blobColumns = "run, id, data, size"
	partColumns = "run, hash, uses, data"

	selectManifest = `SELECT run, id, data FROM blobs WHERE run = $1 AND id = $2 AND size > 0`
)

// splits holds the pieces of those blobs of a batch, new or dropped, that are stored in parts.
type splits map[store.BlobRef][]piece

// splitBlobs cuts a batch's large blobs, before the transaction begins.
func splitBlobs(changes []*state.Change) splits {
	cut, cutter := splits{}, splitter{}
	// What blobs share in memory is cut and hashed once.
	type stretch struct {
		start *byte
		size  int
	}
	known := map[stretch][]piece{}
	for _, change := range changes {
		for _, blob := range change.Blobs {
			ref := store.BlobRef{Run: change.Key, ID: blob.ID}
			if len(blob.Data) >= largeValueBytes {
				cut[ref] = cutter.split(blob.Data)
			}
			for _, data := range blob.Pieces {
				if len(data) == 0 {
					continue
				}
				at := stretch{&data[0], len(data)}
				if known[at] == nil {
					known[at] = cutter.split(data)
				}
				cut[ref] = append(cut[ref], known[at]...)
			}
		}
	}
	return cut
}

// readDropped queues a read of which parts the dropped blobs use.
func (c *commit) readDropped() {
	var lookups [][]any
	for _, change := range c.batch.Changes {
		for _, id := range change.DroppedBlobs {
			lookups = append(lookups, []any{int64(change.Key), id})
		}
	}
	c.Each(selectManifest, func(row Row) error {
		// A damaged manifest must not stop the run. Its parts go when the run does.
		c.splits[blobRefIn(row)], _ = decodeManifest(row.Bytes(2))
		return nil
	}, lookups)
}

// addBlobs writes a Change's blobs, and keeps each part for as long as one of the run's blobs uses it.
func (c *commit) addBlobs(change *state.Change) {
	if len(change.Blobs)+len(change.DroppedBlobs) == 0 {
		return
	}
	key := int64(change.Key)
	var parts []piece
	uses := map[partHash]int64{}
	count := func(pieces []piece, by int64) {
		for _, p := range pieces {
			if !p.isPart {
				continue
			}
			if _, seen := uses[p.hash]; !seen {
				parts = append(parts, p)
			}
			uses[p.hash] += by
		}
	}
	for _, blob := range change.Blobs {
		if pieces := c.splits[store.BlobRef{Run: change.Key, ID: blob.ID}]; pieces != nil {
			c.writes.add(insertBlob, key, blob.ID, encodeManifest(pieces), int64(blob.Size()))
			count(pieces, 1)
		} else {
			c.writes.add(insertBlob, key, blob.ID, notNull(blob.Data), int64(0))
		}
	}
	for _, id := range change.DroppedBlobs {
		c.writes.add(deleteBlob, key, id)
		count(c.splits[store.BlobRef{Run: change.Key, ID: id}], -1)
	}
	for _, p := range parts {
		switch more := uses[p.hash]; {
		case more > 0:
			c.writes.add(usePart, key, p.hash[:], more, p.data)
		case more < 0:
			c.writes.add(releasePart, key, p.hash[:], -more)
			c.writes.add(deleteUnusedPart, key, p.hash[:])
		}
	}
}
