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

// Dismissals holds the time through which each concern was dismissed.
type Dismissals map[model.ConcernKey]int64

// ByName returns those of one kind.
func (d Dismissals) ByName(kind model.ConcernKind) map[string]int64 {
	through := map[string]int64{}
	for key, time := range d {
		if key.Kind == kind {
			through[key.Name] = time
		}
	}
	return through
}

// ConcernSource lists a feature's concerns. It needs the dismissals only to count without them.
type ConcernSource func(ctx context.Context, dismissed Dismissals) ([]model.Concern, error)
