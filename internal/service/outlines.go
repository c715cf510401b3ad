package service

import (
	"context"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Outlines shows runs of any size in brief.
type Outlines interface {
	Outline(ctx context.Context, id string) (*model.Outline, error)
	// Attempts lists a page of a run's attempts, by Number.
	Attempts(ctx context.Context, id string, filter view.AttemptFilter) ([]model.Attempt, error)
}
