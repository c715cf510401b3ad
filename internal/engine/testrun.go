package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// testMillis bounds how long a test waits for the server's own tasks.
const testMillis = 30_000

// Test implements service.Runs.
func (e *Engine) Test(ctx context.Context, request *model.WorkflowTestRequest) (shown model.Raw, err error) {
	err = e.inSandbox(ctx, func(ctx context.Context, box *Engine) error {
		shown, err = box.test(ctx, request)
		return err
	})
	return shown, err
}

func (e *Engine) test(ctx context.Context, request *model.WorkflowTestRequest) (model.Raw, error) {
	mocked, err := mockedRefs(request)
	if err != nil {
		return nil, err
	}
	id, err := e.startForClient(ctx, &creation{request: &request.StartWorkflowRequest, mocked: mocked})
	if err != nil {
		return nil, err
	}
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	deadline := e.now() + testMillis
	_, err = e.watch(ctx, key, deadline, (*state.Task).Open, func() (bool, error) {
		for {
			if progress, err := e.feedMocks(ctx, key, request); progress != fed || err != nil || e.now() >= deadline {
				return progress == stuck, err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	run, err := e.testedRuns(ctx, key)
	if err == nil {
		err = e.checkMockNames(ctx, request, run)
	}
	if err != nil {
		return nil, err
	}
	return e.Workflow(ctx, id, true)
}

func mockedRefs(request *model.WorkflowTestRequest) ([]string, error) {
	refs := slices.Sorted(maps.Keys(request.TaskRefToMockOutput))
	for _, ref := range refs {
		for i, mock := range request.TaskRefToMockOutput[ref] {
			request.TaskRefToMockOutput[ref][i].Status = cmp.Or(mock.Status, model.TaskCompleted)
			if err := checkResult(&model.TaskResult{Status: request.TaskRefToMockOutput[ref][i].Status}); err != nil {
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
			for _, name := range innerRefs {
				refs = append(refs, decider.MockedIn(ref, name))
			}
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
func (e *Engine) feedMocks(ctx context.Context, key state.Key, request *model.WorkflowTestRequest) (progress, error) {
	run, err := e.Store.Run(ctx, key)
	if err != nil || run.Status.Terminal() {
		return stuck, err
	}
	open, err := e.Store.Tasks(ctx, key, state.Select{Open: true})
	if err != nil {
		return stuck, err
	}
	result := stuck
	if run.Busy() || len(open) == 0 && !run.Waiting {
		result = working
	}
	for _, t := range open {
		own, err := e.feedTask(ctx, t, request)
		if err != nil {
			return stuck, err
		}
		result = max(result, own)
	}
	if result == stuck { // unless it has moved on between the reads
		if now, err := e.Store.Run(ctx, key); err != nil || now.Revision != run.Revision {
			return working, err
		}
	}
	return result, nil
}

func (e *Engine) feedTask(ctx context.Context, t *state.Task, request *model.WorkflowTestRequest) (progress, error) {
	for _, name := range []string{t.Name(), t.Ref} {
		if mocks := request.TaskRefToMockOutput[name]; len(mocks) > 0 && !graph.Assembles(t) {
			request.TaskRefToMockOutput[name] = mocks[1:]
			return fed, e.submitAs(t.Run, &job{command: decider.Mock{N: t.N, Mock: mocks[0]}, record: t.N})
		}
	}
	if t.Provider != "" && !t.Called { // an event for a broker counts as published
		return fed, e.report(t, &decider.Called{Claim: t, KeepOutput: true})
	}
	if t.Child.ID == "" {
		return stuck, nil
	}
	if t.Child.Key == 0 {
		return working, nil
	}
	if child, err := e.Store.Run(ctx, t.Child.Key); err != nil || child.Status.Terminal() {
		return working, err // its report is on the way
	}
	inner := cmp.Or(request.SubWorkflowTestRequest[t.Name()], request.SubWorkflowTestRequest[t.Ref], new(model.WorkflowTestRequest))
	return e.feedMocks(ctx, t.Child.Key, inner)
}
