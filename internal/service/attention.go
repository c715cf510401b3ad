package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Attention knows what someone should look at.
type Attention interface {
	List(ctx context.Context) (*model.Attention, error)
	Dismiss(ctx context.Context, dismissal model.Dismissal) error
}
