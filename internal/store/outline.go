package store

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Outliner sums up a run in the database, so that its records need not be read one by one.
type Outliner interface {
	// GroupTasks counts a run's records. It returns the oldest limit groups, by Newest.
	GroupTasks(ctx context.Context, run *state.Run, limit int) ([]TaskGroup, error)
}

// TaskGroup counts the records of a run that are alike in Ref, Forked, Status and Retried.
type TaskGroup struct {
	// Ref is that of the records or, if they are Forked, of their dynamic fork.
	Ref    string
	Forked bool
	Status model.TaskStatus
	// Retried is true for unsuccessful records that another attempt followed.
	Retried bool
	Count   int
	// Newest is the highest N.
	Newest int
}
