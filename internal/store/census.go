package store

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Census reads what statistics and metrics are made of.
type Census interface {
	Troubles
	// Lifetimes visits, in no order and as of one instant, each present or archived run that was open at any time from
	// one to the other, inclusive. A workflow name, unless empty, narrows them. Runs that ended earlier cost nothing.
	// The visitor does not use the store.
	Lifetimes(ctx context.Context, workflow string, from, to int64, visit func(Lifetime)) error
	// OpenRuns counts the runs that have not ended.
	OpenRuns(ctx context.Context) (int, error)
	// Backlogs describes the queues that hold Work, in no order.
	Backlogs(ctx context.Context) ([]Backlog, error)
}

// Lifetime is a run's start and, if its Status is terminal, its end.
type Lifetime struct {
	Workflow   string
	Status     model.WorkflowStatus
	Start, End int64
}

// Backlog is the Work of one queue.
type Backlog struct {
	Queue string
	QueueSize
	// Ready counts the waiting Work that can be claimed, and Since is the lowest of that, or 0.
	Ready int
	Since int64
}
