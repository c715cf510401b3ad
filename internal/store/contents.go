package store

import (
	"context"
	"io"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// ContentEntry is the kind of the entry that stands for each content of a Store, under the same id.
// It is due until the content is whole, and again once that is to be deleted. A copy of a store has the others.
const ContentEntry state.EntryKind = "content"

// ObjectEntry is the same for a content in a bucket. Only a backup can take those along.
const ObjectEntry state.EntryKind = "object"

// FileEntry is the kind of a file. Its body has content.inBucket if its content is an ObjectEntry.
const FileEntry state.EntryKind = "file"

// ErrNoContent is the error for reading a content that is not there.
var ErrNoContent = fault.NotFound("the file's content is missing from its storage")

// Contents keeps the bytes of files, outside any Change. An id has only letters and digits, and is written once.
// No call holds a connection or a lock while it waits for its caller.
type Contents interface {
	// WriteContent returns once all of from is durable. After a failure a part may be left, for DeleteContent.
	WriteContent(ctx context.Context, id string, from io.Reader) error
	// OpenContent reads from an offset, which must lie within the content.
	OpenContent(ctx context.Context, id string, offset int64) (io.ReadCloser, error)
	// DeleteContent may be repeated.
	DeleteContent(ctx context.Context, id string) error
}

// Fill reads until the buffer is full or from ends. Unlike io.ReadFull, it tells an end from a request that was cut short.
func Fill(from io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = from.Read(buffer[filled:])
		filled += n
	}
	if err == io.EOF { //nolint:errorlint // a reader never wraps it
		err = nil
	}
	return filled, err
}
