package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// header returns a present run, without its large payloads.
func (e *Engine) header(ctx context.Context, id string) (*state.Run, error) {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	run, err := e.Store.Run(ctx, key)
	if err == nil && (run.ID != id || run.Removal != state.Present) {
		err = noSuchRun(id)
	}
	return run, orNoSuchRun(id, err)
}

// snapshot is a run as of one instant, ready to render.
type snapshot struct {
	*render.Writer
	run   *state.Run
	tasks []*state.Task
	// bytes is about what it renders to.
	bytes int
}

func (e *Engine) snapshot(ctx context.Context, id string, withTasks bool) (*snapshot, error) {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	var tasks []*state.Task
	run := e.knownHeader(key)
	if run == nil || withTasks {
		if run, tasks, err = e.Store.Snapshot(ctx, key, withTasks); err != nil {
			return nil, orNoSuchRun(id, err)
		}
	}
	if run.ID != id || run.Removal != state.Present {
		return nil, noSuchRun(id)
	}
	return e.prepare(ctx, run, tasks)
}

// prepare loads the plans of a run whose payloads are loaded.
func (e *Engine) prepare(ctx context.Context, run *state.Run, tasks []*state.Task) (*snapshot, error) {
	plans := map[string]*plan.Plan{}
	var err error
	load := func(hash string) {
		if hash != "" && plans[hash] == nil && err == nil {
			plans[hash], err = e.plan(ctx, hash)
		}
	}
	load(run.Plan)
	for _, t := range tasks {
		load(t.Plan)
		load(t.Shape)
	}
	if err != nil {
		return nil, err
	}
	const headerBytes = 1024
	source := render.NewLoaded(tasks, plans)
	bytes := headerBytes + len(plans[run.Plan].Source) + len(run.Input.Data) + len(run.Output.Data) + render.Size(source, tasks, fault.MaxReplyBytes)
	if bytes > fault.MaxReplyBytes {
		return nil, fault.ErrReplyTooLarge
	}
	return &snapshot{render.NewWriter(source, run), run, tasks, bytes}, nil
}

func (s *snapshot) workflow() model.Raw { return s.Workflow(make([]byte, 0, s.bytes), s.tasks) }

// Workflow implements service.Runs.
func (e *Engine) Workflow(ctx context.Context, id string, withTasks bool) (model.Raw, error) {
	s, err := e.snapshot(ctx, id, withTasks)
	if err != nil {
		return nil, err
	}
	return s.workflow(), nil
}

// RunState implements service.Runs.
func (e *Engine) RunState(ctx context.Context, id string) (*model.RunState, error) {
	s, err := e.snapshot(ctx, id, false)
	if err != nil {
		return nil, err
	}
	return &model.RunState{
		WorkflowID: id, CorrelationID: render.Optional(s.run.CorrelationID), Status: s.run.Status,
		Output: s.Payload(s.run.Output), Variables: s.Payload(s.run.Variables),
	}, nil
}

// rereading repeats a piecemeal read whose blobs were replaced under it.
func rereading(read func() error) (err error) {
	const tries = 3
	for range tries {
		if err = read(); !errors.Is(err, fault.ErrNotFound) {
			break
		}
	}
	return err
}

// TasksOf implements service.Runs.
func (e *Engine) TasksOf(ctx context.Context, id string, statuses []model.TaskStatus, start, count int) (*model.SearchResult[model.Raw], error) {
	result := new(model.SearchResult[model.Raw])
	return result, rereading(func() error {
		run, err := e.header(ctx, id)
		if err != nil {
			return err
		}
		return e.read(ctx, run.Key, func(source *storedRun) {
			writer := render.NewWriter(source, run)
			numbers := numbersBySeq(source, func(t *state.Task) bool { return len(statuses) == 0 || slices.Contains(statuses, writer.Status(t)) })
			result.TotalHits, result.Results = int64(len(numbers)), nil
			numbers = numbers[min(start, len(numbers)):]
			if numbers = numbers[:min(count, len(numbers))]; len(numbers) == 0 {
				return
			}
			var budget fault.Budget
			for _, t := range render.BySeq(source.Select(state.Select{Numbers: numbers})) {
				rendered := writer.Task(nil, t)
				result.Results = append(result.Results, loaded(rendered, budget.Spend(len(rendered))))
			}
		})
	})
}

// numbersBySeq lists some of a run's records in the API's order. It holds only a few of them at a time.
func numbersBySeq(source render.Source, keep func(*state.Task) bool) []int {
	var places [][2]int
	for page := (state.Select{Limit: 2000}); ; {
		tasks := source.Select(page)
		for _, t := range tasks {
			if page.After = t.N; keep(t) {
				places = append(places, [2]int{t.Seq, t.N})
			}
		}
		if len(tasks) < page.Limit {
			break
		}
	}
	slices.SortStableFunc(places, func(a, b [2]int) int { return a[0] - b[0] })
	numbers := make([]int, len(places))
	for i, place := range places {
		numbers[i] = place[1]
	}
	return numbers
}

// Task implements service.Tasks.
func (e *Engine) Task(ctx context.Context, taskID string) (rendered model.Raw, err error) {
	address, ok := state.AddressIn(taskID)
	if !ok {
		return nil, noSuchTask(taskID)
	}
	err = rereading(func() error {
		run, err := e.Store.Run(ctx, address.Run)
		if err != nil {
			return err
		}
		t, err := e.record(ctx, address)
		if err != nil {
			return err
		}
		if run.Removal != state.Present {
			return errNoRun
		}
		return e.read(ctx, run.Key, func(source *storedRun) { rendered = render.NewWriter(source, run).Task(nil, t) })
	})
	if errors.Is(err, fault.ErrNotFound) {
		err = noSuchTask(taskID)
	}
	return rendered, err
}

// Running implements service.Runs.
func (e *Engine) Running(ctx context.Context, name string, version int, from, to int64) ([]string, error) {
	filter := store.RunFilter{Name: name, Statuses: openStatuses}
	if from != 0 && to != 0 {
		filter = store.RunFilter{Name: name, Version: &version, StartedFrom: from, StartedTo: to}
	}
	runs, err := e.Store.ListRuns(ctx, filter)
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids, err
}

// maxCorrelated bounds the runs that one correlation id lists; they are the newest.
const maxCorrelated = 5000

// Correlated implements service.Runs.
func (e *Engine) Correlated(ctx context.Context, name, correlationID string, includeClosed, withTasks bool) ([]model.Raw, error) {
	workflows := []model.Raw{}
	if correlationID == "" {
		return workflows, nil
	}
	filter := store.RunFilter{Name: name, CorrelationID: correlationID, Limit: maxCorrelated}
	if !includeClosed {
		filter.Statuses = []model.WorkflowStatus{model.WorkflowRunning}
	}
	runs, err := e.Store.ListRuns(ctx, filter)
	if err != nil {
		return nil, err
	}
	var budget fault.Budget
	for _, run := range runs {
		workflow, err := e.Workflow(ctx, run.ID, withTasks)
		if err == nil {
			workflows, err = append(workflows, workflow), budget.Spend(len(workflow))
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	return workflows, nil
}
