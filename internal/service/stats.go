package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Stats sums up what the store holds.
type Stats interface {
	Stats(ctx context.Context, query StatsQuery) (*model.Stats, error)
}

// StatsQuery asks about a span of time. A nil time, and a StepSeconds of 0, take their defaults.
type StatsQuery struct {
	From, To    *int64
	StepSeconds int
	// Workflow, unless empty, narrows all but the queues.
	Workflow string
}
