package view

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
)

// A small run with up to this many bytes of blobs is read without asking for memory first.
const smallRunBlobBytes = 1 << 20

// snapshot is a run's header and attempts as of one instant. It is a graph.Source that reads the rest when asked.
type snapshot struct {
	graph.Source
	attempts *graph.Loaded
	run      *state.Run
	tasks    []*state.Task
	plans    map[string]*plan.Plan
	// release gives back its memory.
	release func()
}

func (s *snapshot) Select(selection state.Select) []*state.Task { return s.attempts.Select(selection) }

func (s *snapshot) Plan(hash string) *plan.Plan {
	if s.plans[hash] == nil {
		s.plans[hash] = s.Source.Plan(hash)
	}
	return s.plans[hash]
}

func (v *Reader) newSnapshot(ctx context.Context, run *state.Run, tasks []*state.Task) *snapshot {
	return &snapshot{
		Source: v.runs.Source(ctx, run.Key), attempts: graph.NewLoaded(tasks, nil), run: run, tasks: tasks,
		plans: map[string]*plan.Plan{}, release: func() {},
	}
}

// snapshot reads a run whatever its Removal. A large one first waits for memory.
func (s *stream) snapshot(key state.Key, withTasks bool) (*snapshot, error) {
	if run := s.runs.Cached(key); run != nil && !withTasks {
		return s.newSnapshot(s.ctx, run, nil), nil
	}
	small, large := store.Extent{BlobBytes: smallRunBlobBytes}, store.Extent{BlobBytes: windowBytes}
	if withTasks {
		small.Attempts, large.Attempts = engine.SmallRun+1, math.MaxInt
	}
	run, tasks, err := s.store.Snapshot(s.ctx, key, small)
	if err != nil {
		return nil, err
	}
	attempts, blobBytes := len(tasks), 2*windowBytes
	if attempts > engine.SmallRun {
		attempts = run.LastTask
	} else if size, whole := loadedBlobs(run, tasks); whole {
		blobBytes = size
	}
	release := s.reserve(attempts, blobBytes)
	if blobBytes > smallRunBlobBytes {
		if run, tasks, err = s.store.Snapshot(store.LowPriority(s.ctx), key, large); err != nil {
			release()
			return nil, err
		}
	}
	read := s.newSnapshot(s.ctx, run, tasks)
	read.release = release
	return read, nil
}

// loadedBlobs sums up the blobs of a header and its attempts, and reports whether all are loaded.
func loadedBlobs(run *state.Run, tasks []*state.Task) (size int, whole bool) {
	count := func(payloads [3]*state.Payload) bool {
		for _, payload := range payloads {
			if !payload.Loaded() {
				return false
			}
			size += len(payload.Data)
		}
		return true
	}
	whole = count(run.Payloads()) && !slices.ContainsFunc(tasks, func(t *state.Task) bool { return !count(t.Payloads()) })
	return min(size, smallRunBlobBytes), whole
}

// present is snapshot for a run that a client names.
func (s *stream) present(id string, withTasks bool) (*snapshot, error) {
	key, err := s.runs.KeyOf(s.ctx, id)
	if err != nil {
		return nil, err
	}
	read, err := s.snapshot(key, withTasks)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, engine.NoSuchRun(id)
	} else if err != nil {
		return nil, err
	}
	if read.run.ID != id || read.run.Removal != state.Present {
		read.release()
		return nil, engine.NoSuchRun(id)
	}
	return read, nil
}

// buffer has room for a small run's rendering.
func (s *snapshot) buffer() []byte {
	const attemptBytes = 2 << 10
	return make([]byte, 0, min(len(s.Plan(s.run.Plan).Source)+(1+len(s.tasks))*attemptBytes, 2*spillBytes))
}
