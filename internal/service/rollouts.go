package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Rollouts gives skills to many runs, in the background.
type Rollouts interface {
	// ETag names the present state of one, for a conditional edit. It is empty if there is none.
	ETag(ctx context.Context, name string) (string, error)
	// Create returns once new runs get the skill, if they are to.
	Create(ctx context.Context, request *model.RolloutRequest) (*model.Rollout, error)
	// Review lists what Create would refuse, and the likely mistakes that it would let through.
	Review(ctx context.Context, request *model.RolloutRequest) (model.Review, error)
	// Apply makes a dry run real, for the runs that are open by now.
	Apply(ctx context.Context, name string) (*model.Rollout, error)
	Get(ctx context.Context, name string) (*model.Rollout, error)
	// List returns the oldest first.
	List(ctx context.Context) ([]*model.Rollout, error)
	Raise(ctx context.Context, name string, percent int) error
	Pause(ctx context.Context, name string) error
	Resume(ctx context.Context, name string) error
	// Delete first waits until a halt has taken back its copies.
	Delete(ctx context.Context, name string) error
}
