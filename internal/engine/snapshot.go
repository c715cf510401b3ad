package engine

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// A run of up to this many records, and bytes of blobs, is read without asking for memory first.
const smallRunRecords, smallRunBlobBytes = 256, 1 << 20

// snapshot is a run's header and records as of one instant. It is a graph.Source that reads the rest when asked.
type snapshot struct {
	*storedRun
	records *graph.Loaded
	run     *state.Run
	tasks   []*state.Task
	plans   map[string]*plan.Plan
	// release gives back its memory.
	release func()
}

// Select implements graph.Source.
func (s *snapshot) Select(selection state.Select) []*state.Task { return s.records.Select(selection) }

// Plan implements graph.Source.
func (s *snapshot) Plan(hash string) *plan.Plan {
	if s.plans[hash] == nil {
		s.plans[hash] = s.storedRun.Plan(hash)
	}
	return s.plans[hash]
}

func (e *Engine) newSnapshot(ctx context.Context, run *state.Run, tasks []*state.Task) *snapshot {
	return &snapshot{
		storedRun: &storedRun{e, ctx, run.Key}, records: graph.NewLoaded(tasks, nil), run: run, tasks: tasks,
		plans: map[string]*plan.Plan{}, release: func() {},
	}
}

// snapshot reads a run whatever its Removal. A large one first waits for memory.
func (s *stream) snapshot(key state.Key, withTasks bool) (*snapshot, error) {
	e := s.e
	if run := e.knownHeader(key); run != nil && !withTasks {
		return e.newSnapshot(s.ctx, run, nil), nil
	}
	small, large := store.Extent{BlobBytes: smallRunBlobBytes}, store.Extent{BlobBytes: windowBytes}
	if withTasks {
		small.Records, large.Records = smallRunRecords+1, math.MaxInt
	}
	run, tasks, err := e.Store.Snapshot(s.ctx, key, small)
	if err != nil {
		return nil, err
	}
	records, blobBytes := len(tasks), 2*windowBytes
	if records > smallRunRecords {
		records = run.LastTask
	} else if size, whole := loadedBlobs(run, tasks); whole {
		blobBytes = size
	}
	release := s.holdRecords(records, blobBytes)
	if blobBytes > smallRunBlobBytes {
		if run, tasks, err = e.Store.Snapshot(store.Aside(s.ctx), key, large); err != nil {
			release()
			return nil, err
		}
	}
	read := e.newSnapshot(s.ctx, run, tasks)
	read.release = release
	return read, nil
}

// loadedBlobs sums up the blobs of a header and its records, and reports whether all are loaded.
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
	key, err := s.e.keyOf(s.ctx, id)
	if err != nil {
		return nil, err
	}
	read, err := s.snapshot(key, withTasks)
	if err != nil {
		return nil, orNoSuchRun(id, err)
	}
	if read.run.ID != id || read.run.Removal != state.Present {
		read.release()
		return nil, noSuchRun(id)
	}
	return read, nil
}

// buffer has room for a small run's rendering.
func (s *snapshot) buffer() []byte {
	const recordBytes = 2 << 10
	return make([]byte, 0, min(len(s.Plan(s.run.Plan).Source)+(1+len(s.tasks))*recordBytes, 2*spillBytes))
}

func (s *stream) workflow(read *snapshot) error {
	return s.flush(s.writer(read.key, read, read.run).Workflow(read.buffer(), read.tasks))
}

// WriteWorkflow implements service.Runs.
func (e *Engine) WriteWorkflow(ctx context.Context, out service.Reply, id string, withTasks bool) error {
	return e.send(ctx, out, func(s *stream) error {
		read, err := s.present(id, withTasks)
		if err != nil {
			return err
		}
		defer read.release()
		return s.workflow(read)
	})
}

// Workflow is WriteWorkflow into memory.
func (e *Engine) Workflow(ctx context.Context, id string, withTasks bool) (model.Raw, error) {
	var whole bytes.Buffer
	err := e.WriteWorkflow(ctx, service.Unmetered{Writer: &whole}, id, withTasks)
	return whole.Bytes(), err
}

func (e *Engine) knownOrStoredHeader(ctx context.Context, id string) (*state.Run, error) {
	if key, spelled := state.KeyIn(id); spelled {
		if run := e.knownHeader(key); run != nil && run.ID == id && run.Removal == state.Present {
			return run, nil
		}
	}
	return e.header(ctx, id)
}

// WriteRunState implements service.Runs. It reads only the payloads that it shows.
func (e *Engine) WriteRunState(ctx context.Context, out service.Reply, id string, withOutput, withVariables bool) error {
	return e.send(ctx, out, func(s *stream) error {
		run, err := e.knownOrStoredHeader(ctx, id)
		if err != nil {
			return err
		}
		if withOutput && !run.Output.Loaded() {
			defer s.holdRecords(0, windowBytes)()
		}
		return s.flush(s.writer(run.Key, &storedRun{e, ctx, run.Key}, run).State(nil, withOutput, withVariables))
	})
}
