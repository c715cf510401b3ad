package testrun

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// testMillis bounds how long a test waits for the server's own tasks.
const testMillis = 30_000

func (b *sandbox) test(ctx context.Context, request *model.WorkflowTestRequest) (model.Raw, error) {
	mocked, err := mockedRefs(request)
	if err != nil {
		return nil, err
	}
	id, err := b.StartMocked(ctx, &request.StartWorkflowRequest, mocked)
	if err != nil {
		return nil, err
	}
	key, err := b.Runs.KeyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	deadline := b.options.Runtime.Now() + testMillis
	_, err = b.Watch(ctx, key, testMillis*time.Millisecond, (*state.Task).Open, func() (bool, error) {
		for {
			if progress, err := b.feedMocks(ctx, key, request); progress != fed || err != nil || b.options.Runtime.Now() >= deadline {
				return progress == stuck, err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	run, err := b.testedRuns(ctx, key)
	if err == nil {
		err = b.checkMockNames(ctx, request, run)
	}
	if err != nil {
		return nil, err
	}
	return view.New(b.options.Store, b.Engine).Workflow(ctx, id, true)
}

func mockedRefs(request *model.WorkflowTestRequest) ([]string, error) {
	refs := slices.Sorted(maps.Keys(request.TaskRefToMockOutput))
	for _, ref := range refs {
		for i, mock := range request.TaskRefToMockOutput[ref] {
			request.TaskRefToMockOutput[ref][i].Status = cmp.Or(mock.Status, model.TaskCompleted)
			if err := engine.CheckResult(&model.TaskResult{Status: request.TaskRefToMockOutput[ref][i].Status}); err != nil {
				return nil, fmt.Errorf("mock %d of task %s: %w", i, ref, err)
			}
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(request.SubWorkflowTestRequest)) {
		if inner := request.SubWorkflowTestRequest[ref]; inner != nil {
			innerRefs, err := mockedRefs(inner)
			if err != nil {
				return nil, err
			}
			refs = append(refs, slice.Map(innerRefs, func(name string) string { return decider.MockedIn(ref, name) })...)
		}
	}
	return refs, nil
}

// progress is how a run under test stands, from least to most hopeful.
type progress int

const (
	stuck progress = iota // or ended
	working
	fed
)

// feedMocks gives each open task of a run, and of its children, its next mock.
func (b *sandbox) feedMocks(ctx context.Context, key state.Key, request *model.WorkflowTestRequest) (progress, error) {
	run, err := b.options.Store.Run(ctx, key)
	if err != nil || run.Status.Terminal() {
		return stuck, err
	}
	open, err := b.options.Store.Tasks(ctx, key, state.Select{Open: true})
	if err != nil {
		return stuck, err
	}
	result := stuck
	if run.Busy() || len(open) == 0 && !run.Waiting {
		result = working
	}
	for _, t := range open {
		own, err := b.feedTask(ctx, t, request)
		if err != nil {
			return stuck, err
		}
		result = max(result, own)
	}
	if result == stuck { // unless it has moved on between the reads
		if now, err := b.options.Store.Run(ctx, key); err != nil || now.Revision != run.Revision {
			return working, err
		}
	}
	return result, nil
}

func (b *sandbox) feedTask(ctx context.Context, t *state.Task, request *model.WorkflowTestRequest) (progress, error) {
	for _, name := range []string{t.Name(), t.Ref} {
		if mocks := request.TaskRefToMockOutput[name]; len(mocks) > 0 && !graph.Assembles(t) {
			request.TaskRefToMockOutput[name] = mocks[1:]
			return fed, b.Tasks.Mock(t, mocks[0])
		}
	}
	if t.Provider != "" && !t.Called { // an event for a broker counts as published
		return fed, b.Tasks.Report(t, &decider.Called{Claim: t, KeepOutput: true})
	}
	if t.Child.ID == "" {
		return stuck, nil
	}
	if t.Child.Key == 0 {
		return working, nil
	}
	if child, err := b.options.Store.Run(ctx, t.Child.Key); err != nil || child.Status.Terminal() {
		return working, err // its report is on the way
	}
	inner := cmp.Or(request.SubWorkflowTestRequest[t.Name()], request.SubWorkflowTestRequest[t.Ref], new(model.WorkflowTestRequest))
	return b.feedMocks(ctx, t.Child.Key, inner)
}
