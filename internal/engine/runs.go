package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Runs reads runs, their attempts and their payloads, through the node's caches.
type Runs struct {
	*node
	cache *runCache
	plans *Plans
}

// NoSuchRun is the error for a run that a client names in vain.
func NoSuchRun(id string) error { return fault.NotFound("no such workflow: %.100s", id) }

// NoSuchTask is that for a task.
func NoSuchTask(id string) error { return fault.NotFound("no such task: %.100s", id) }

func orNoSuchRun(id string, err error) error {
	if errors.Is(err, fault.ErrNotFound) {
		return NoSuchRun(id)
	}
	return err
}

// KeyOf finds where a run would be. Whoever reads it there must still compare its id.
func (r *Runs) KeyOf(ctx context.Context, id string) (state.Key, error) {
	if key, ok := state.KeyIn(id); ok {
		return key, nil
	}
	key, err := r.store.Alias(ctx, id)
	return key, orNoSuchRun(id, err)
}

// Header returns a present run, without its large payloads.
func (r *Runs) Header(ctx context.Context, id string) (*state.Run, error) {
	key, err := r.KeyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	run, err := r.store.Run(ctx, key)
	if err == nil && (run.ID != id || run.Removal != state.Present) {
		err = NoSuchRun(id)
	}
	return run, orNoSuchRun(id, err)
}

// Cached returns a run with all its payloads, or nil if only the store can tell how it stands.
// The one node of a store has seen every write, and remembers each before it acknowledges it.
func (r *Runs) Cached(key state.Key) *state.Run {
	if r.shared {
		return nil
	}
	if run, found := r.cache.endings.Get(key); found {
		return run
	}
	if cached, found := r.cache.runs.Get(key); found {
		if run := cached.run(); !run.HasBlobs() {
			return run
		}
	}
	return nil
}

// headers returns those that exist of some runs, as they stand now.
func (r *Runs) headers(ctx context.Context, keys []state.Key) (map[state.Key]*state.Run, error) {
	headers := make(map[state.Key]*state.Run, len(keys))
	var unknown []state.Key
	for _, key := range keys {
		if _, repeated := headers[key]; repeated {
			continue
		}
		headers[key] = r.Cached(key)
		if headers[key] == nil {
			unknown = append(unknown, key)
		}
	}
	if unknown == nil {
		return headers, nil
	}
	stored, err := r.store.Headers(ctx, unknown)
	for _, run := range stored {
		headers[run.Key] = run
	}
	return headers, err
}

// Task reads one attempt from the store.
func (r *Runs) Task(ctx context.Context, address state.TaskAddress) (*state.Task, error) {
	tasks, err := r.store.Tasks(ctx, address.Run, state.Select{Numbers: []int{address.N}})
	if err != nil {
		return nil, err
	}
	if len(tasks) == 0 {
		return nil, NoSuchTask(address.ID())
	}
	return tasks[0], nil
}

// blob returns a large payload. It is decoded at most once while it stays cached.
func (r *Runs) blob(ctx context.Context, run state.Key, id int64) (*jsonv.Doc, error) {
	if doc, found := r.cache.blobs.Get(blobKey{run, id}); found {
		return doc, nil
	}
	data, err := r.store.Blob(ctx, run, id)
	if err != nil {
		return nil, err
	}
	if !state.Readable(data) {
		return nil, fmt.Errorf("payload %d is %w", id, state.ErrDamaged)
	}
	return r.cache.keepBlob(blobKey{run, id}, data), nil
}

// ancestors lists the runs that a run is a sub-workflow of, nearest first, as far as they are in its namespace and have not been removed.
func (r *Runs) ancestors(ctx context.Context, run *state.Run) (chain []*state.Run, err error) {
	for run.ParentTask.Run != 0 {
		if run, err = r.store.Run(ctx, run.ParentTask.Run); errors.Is(err, fault.ErrNotFound) || err == nil && run.Removal != state.Present {
			break
		} else if err != nil {
			return nil, err
		}
		chain = append(chain, run)
	}
	return chain, nil
}

// descendant returns the run with a key if that is the ancestor or one of its sub-workflows, and otherwise nil.
func (r *Runs) descendant(ctx context.Context, key state.Key, ancestor *state.Run) (*state.Run, error) {
	if key == ancestor.Key {
		return ancestor, nil
	}
	run, err := r.store.Run(ctx, key)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	chain, err := r.ancestors(ctx, run)
	if !slices.ContainsFunc(chain, func(other *state.Run) bool { return other.Key == ancestor.Key }) {
		return nil, err
	}
	return run, nil
}
