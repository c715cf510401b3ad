package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Outlines shows runs of any size in brief.
type Outlines interface {
	Outline(ctx context.Context, id string) (*model.Outline, error)
	// Attempts lists a page of a run's attempts, by Number.
	Attempts(ctx context.Context, id string, filter AttemptFilter) ([]model.Attempt, error)
}

// AttemptFilter picks attempts. Every field that is set must match.
type AttemptFilter struct {
	Ref string
	// Fork is the Number of the dynamic fork that made them.
	Fork int
	// Passes is what their own Passes start with.
	Passes []int
	// Failed keeps those that failed or timed out.
	Failed bool
	// After is the Number that the previous page ended with.
	After, Size int
}
