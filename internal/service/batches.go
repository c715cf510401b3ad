package service

import (
	"context"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Batches serves fan-outs and long tasks.
type Batches interface {
	// ForEach reports on a FOR_EACH, with a page of its batches; no statuses means all.
	ForEach(ctx context.Context, out view.Reply, id, ref string, statuses []model.TaskStatus, start, size int) error
	SetConcurrency(ctx context.Context, id, ref string, limit int) error
	Heartbeat(ctx context.Context, taskID string, heartbeat *model.Heartbeat) (model.HeartbeatReply, error)
}
