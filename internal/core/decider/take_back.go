package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// maxReleasedFrom keeps an attempt small. The worker that lost it longest ago is forgotten first.
const maxReleasedFrom = 32

// TakeBack offers a worker's attempt to others, and shuts out that worker's result. The World must read the attempt afresh.
type TakeBack struct {
	N        int
	WorkerID string

	// Taken is false if the worker no longer holds it.
	Taken bool
}

func (c *TakeBack) apply(d *Decision) error {
	t := d.attempts.find(c.N)
	c.Taken = t != nil && !d.run.Over() && t.Status == model.TaskInProgress && t.WorkerID == c.WorkerID && d.node(t).Kind == model.TypeSimple
	if !c.Taken {
		return nil
	}
	t = d.attempts.edit(t)
	released := append(without(t.ReleasedFrom, c.WorkerID), c.WorkerID)
	t.ReleasedFrom, t.WorkerID = released[max(len(released)-maxReleasedFrom, 0):], ""
	d.unclaim(t, true)
	return nil
}

// WasTakenFrom reports whether a worker has lost an attempt to a TakeBack, and has not claimed it again.
func WasTakenFrom(t *state.Task, workerID string) bool {
	return t.WorkerID != workerID && slices.Contains(t.ReleasedFrom, workerID)
}

// without returns a new list, since a stored attempt shares its own.
func without(workers []string, workerID string) []string {
	return slices.DeleteFunc(slices.Clone(workers), func(id string) bool { return id == workerID })
}

// Receipt says what became of a result for an open attempt.
type Receipt struct {
	// ShutOut is true if it changed nothing, because the attempt was taken from its worker.
	ShutOut bool
	// Claimed is the attempt as the result left it, if a worker had claimed it. Worker is the result's, or else that one.
	Claimed *state.Task
	Worker  string
}
