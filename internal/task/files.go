package task

import (
	"context"
	"io"

	"github.com/attacca-engine/attacca/model"
)

// Files are the files of one task's run. An error for which fault.IsRefusal holds would come again, and any other may pass.
type Files interface {
	// Store reads content to its end, and returns once the file is durable. Its Handle is what goes into an output.
	Store(ctx context.Context, name, contentType string, content io.Reader) (*model.File, error)
	// Open reads a file of the run, or of an ancestor or descendant. The last Read fails if the content is not what was stored.
	Open(ctx context.Context, handle string) (io.ReadCloser, *model.File, error)
}
