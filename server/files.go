package server

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/file"
	"github.com/attacca-engine/attacca/internal/store/bucket"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// Files says where files are kept. The zero value keeps them with the runs.
type Files bucket.Settings

func (n *space) newFiles() *file.Service {
	options := file.Options{Store: n.store, PublicURL: n.node.config.PublicURL, Transferred: n.telemetry.FileTransferred}
	if n.node.config.DB != "" {
		options.StoreMemory = sqlstore.TransferBytes
	}
	if n.node.bucket != nil {
		options.Bucket, options.BucketMemory = n.node.bucket.Folder(n.settings()), bucket.PartBytes
	}
	return file.New(n.host, options)
}

func (n *space) filesOf(t *state.Task) task.Files { return file.OfTask{Service: n.files, Task: t} }

// dropFiles follows the dropping of a namespace's store, which has taken along all but those in the bucket.
func (s *Server) dropFiles(ctx context.Context, namespace *model.Namespace) error {
	if s.bucket == nil {
		return nil
	}
	return s.bucket.Folder(namespace).Empty(ctx)
}
