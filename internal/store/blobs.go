package store

import (
	"bytes"
	"context"
	"math"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// BlobRef names a blob.
type BlobRef struct {
	Run state.Key
	ID  int64
}

// BlobLimit bounds a read of several blobs.
type BlobLimit struct {
	// Bytes bounds what is read in all. The first blob that would pass it is left unread, with all that follow.
	Bytes int
	// Joined counts a part that blobs share once for each, since the caller will copy it.
	Joined bool
	// Head, unless 0, is how much of the start of each blob is wanted.
	Head int
}

// Content is what was read of a blob.
type Content struct {
	// Size is that of the whole blob.
	Size int
	// Pieces is nil for a blob that was left unread, or is Gone. Blobs may share pieces.
	Pieces [][]byte
	Gone   bool
}

// Bytes joins the pieces.
func (c Content) Bytes() []byte {
	if len(c.Pieces) == 1 {
		return c.Pieces[0]
	}
	return bytes.Join(c.Pieces, nil)
}

// EachBlob visits blobs in order, and holds about bytes of them at a time. For one that is larger by itself it calls
// admit, if that is not nil, and afterwards what admit returned.
func EachBlob(ctx context.Context, runs Runs, refs []BlobRef, bytes int, admit func(size int) (func(), error), visit func(i int, content Content) error) error {
	const longestWindow = 256
	alone := func(i, size int) error {
		if admit != nil {
			release, err := admit(size)
			if err != nil {
				return err
			}
			defer release()
		}
		contents, err := runs.Blobs(ctx, refs[i:i+1], BlobLimit{Bytes: size})
		if err != nil {
			return err
		}
		return visit(i, contents[0])
	}
	for next, window := 0, longestWindow; next < len(refs); {
		contents, err := runs.Blobs(ctx, refs[next:min(next+window, len(refs))], BlobLimit{Bytes: bytes})
		if err != nil {
			return err
		}
		first := next
		for _, content := range contents {
			unread := content.Pieces == nil && !content.Gone
			if unread && content.Size <= bytes {
				break // it fits in the next window
			}
			if unread {
				err = alone(next, content.Size)
			} else {
				err = visit(next, content)
			}
			if err != nil {
				return err
			}
			next++
		}
		// Looking up many more than fit would repeat that work at each step.
		window = min(2*(next-first), longestWindow)
	}
	return nil
}

// Extent bounds a Snapshot.
type Extent struct {
	// Attempts is how many are wanted, from the first.
	Attempts int
	// BlobBytes is how much of the blobs to load. The header's come first and then those of open attempts,
	// since they are the likeliest to be replaced before a later read.
	BlobBytes int
}

// WholeRun is the Extent of all that can be held in memory.
var WholeRun = Extent{Attempts: math.MaxInt, BlobBytes: fault.MaxReplyBytes}

type lowPriorityKey struct{}

// LowPriority marks the reads under a context as large or many, and as ones that no write waits for.
// They share a few connections, which leaves the others free.
func LowPriority(ctx context.Context) context.Context {
	return context.WithValue(ctx, lowPriorityKey{}, true)
}

// IsLowPriority reports whether a context comes from LowPriority.
func IsLowPriority(ctx context.Context) bool { return ctx.Value(lowPriorityKey{}) != nil }
