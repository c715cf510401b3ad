package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Signals sends messages to runs.
type Signals interface {
	// Send answers each signal in its position. After an error, any of them may have been accepted.
	Send(ctx context.Context, signals []*model.Signal, sender string) ([]model.SignalAnswer, error)
	// Push queues a message without a name in a RUNNING run, and returns its id.
	Push(ctx context.Context, workflowID string, payload model.Object) (string, error)
}
