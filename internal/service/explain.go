package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Explainer says why runs are not moving.
type Explainer interface {
	// Explain lists what a run and its sub-workflows wait for. The list is empty once the run has ended.
	Explain(ctx context.Context, id string) ([]model.Explanation, error)
}
