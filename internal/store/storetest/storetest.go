// Package storetest is the contract of store.Store as tests, which every store must pass.
package storetest

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Open makes an empty database, and returns a function that gives a handle on it. A store that several processes can
// share gives a new handle each time; any other gives the same one. Open closes the handles when the test ends.
type Open func(t *testing.T) func() store.Store

// contract has the tests: Run calls each of its exported methods.
type contract struct{}

// Run tests a store.
func Run(t *testing.T, open Open) {
	for method, test := range reflect.ValueOf(contract{}).Methods() {
		t.Run(method.Name, func(t *testing.T) {
			t.Parallel()
			handle := open(t)
			test.Interface().(func(*fixture))(&fixture{T: t, s: handle(), handle: handle, now: 1000, node: 1})
		})
	}
}

// fixture is one test's store, and the time and node of its next batch.
type fixture struct {
	*testing.T
	s         store.Store
	handle    func() store.Store
	now, node int64
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) fails(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got the error %v, want %v", err, want)
	}
}

// must takes the results of a call, and gives its value to a test, which fails if the call did.
func must[T any](value T, err error) func(*fixture) T {
	return func(f *fixture) T {
		f.Helper()
		f.ok(err)
		return value
	}
}

func (f *fixture) notFound(_ any, err error) {
	f.Helper()
	f.fails(err, fault.ErrNotFound)
}

// same compares deeply, except that an empty slice equals a nil one.
func same[T any](f *fixture, what string, got, want T) {
	f.Helper()
	g, w := reflect.ValueOf(got), reflect.ValueOf(want)
	if reflect.DeepEqual(got, want) || g.Kind() == reflect.Slice && g.Len() == 0 && w.Len() == 0 {
		return
	}
	gotText, _ := json.Marshal(got)
	wantText, _ := json.Marshal(want)
	f.Fatalf("%s:\n got %s\nwant %s", what, gotText, wantText)
}

func (f *fixture) commit(batch store.Batch) *store.Outcome {
	f.Helper()
	batch.Now, batch.Node = f.now, f.node
	return must(f.s.Commit(f.Context(), &batch))(f)
}

// judge commits changes and checks the refusal of each.
func (f *fixture) judge(changes []*state.Change, want ...error) *store.Outcome {
	f.Helper()
	outcome := f.commit(store.Batch{Changes: changes})
	if !reflect.DeepEqual(outcome.Refusals, want) {
		f.Fatalf("got the refusals %v, want %v", outcome.Refusals, want)
	}
	return outcome
}

func (f *fixture) apply(changes ...*state.Change) *store.Outcome {
	f.Helper()
	return f.judge(changes, make([]error, len(changes))...)
}

func (f *fixture) refuse(change *state.Change, want error) {
	f.Helper()
	f.judge([]*state.Change{change}, want)
}

func (f *fixture) run(key state.Key) *state.Run {
	f.Helper()
	return must(f.s.Run(f.Context(), key))(f)
}

func (f *fixture) tasks(key state.Key, selection state.Select) []*state.Task {
	f.Helper()
	return must(f.s.Tasks(f.Context(), key, selection))(f)
}

func (f *fixture) task(key state.Key, n int) *state.Task {
	f.Helper()
	tasks := f.tasks(key, state.Select{Numbers: []int{n}})
	same(f, "records found", len(tasks), 1)
	return tasks[0]
}

func (f *fixture) claim(queue string, count int) store.Claimed {
	f.Helper()
	return f.commit(store.Batch{Claims: []store.Claim{{Queue: queue, WorkerID: "worker", Count: count}}}).Claims[0]
}

func (f *fixture) takeDue(now int64, limit int) *store.Due {
	f.Helper()
	return must(f.s.TakeDue(f.Context(), now, limit))(f)
}

func (f *fixture) sizes(queues ...string) map[string]store.QueueSize {
	f.Helper()
	return must(f.s.QueueSizes(f.Context(), queues...))(f)
}

// step reads a run and returns a Change of it.
func (f *fixture) step(key state.Key, writes ...state.TaskWrite) *state.Change {
	f.Helper()
	return Step(f.run(key), writes...)
}

// Start returns the Change that creates a running run, whose attempts are waiting in the given work.
func Start(key state.Key, work ...state.Work) *state.Change {
	run := &state.Run{
		Key: key, ID: state.RunID(key, 7), Revision: 1, Name: "order", Version: 1, Status: model.WorkflowRunning,
		StartTime: int64(key), UpdateTime: int64(key), Input: payload(`{"item":"book"}`),
		RunDetail: state.RunDetail{Plan: "plan", Clock: int64(key), LastTask: len(work)},
	}
	change := &state.Change{Key: key, After: run}
	for i := range work {
		change.Tasks = append(change.Tasks, Schedule(run, i+1, work[i]))
	}
	return change
}

// Step returns a Change that raises a run's revision and writes attempts.
func Step(run *state.Run, writes ...state.TaskWrite) *state.Change {
	after := *run
	after.Revision++
	return &state.Change{Key: run.Key, Before: run, After: &after, Tasks: writes}
}

// Schedule returns the write that adds an attempt with work.
func Schedule(run *state.Run, n int, work state.Work) state.TaskWrite {
	return state.TaskWrite{Work: &work, After: &state.Task{
		Run: run.Key, N: n, Version: 1, Ref: "ship", Type: "ship", DefName: "ship", Workflow: run.Name,
		Status: model.TaskScheduled, Input: run.Input,
		TaskDetail: state.TaskDetail{RunID: run.ID, Plan: run.Plan, Seq: n, ScheduledTime: run.Clock, HasWork: true},
	}}
}

// End returns the write that ends an attempt.
func End(task *state.Task, status model.TaskStatus) state.TaskWrite {
	return edit(task, func(t *state.Task) { t.Status, t.HasWork, t.Output = status, false, payload(`{"done":true}`) })
}

// Ready returns work that can be claimed from a queue.
func Ready(queue string) state.Work { return state.Work{Queue: queue, Ready: true} }

func edit(task *state.Task, alter func(*state.Task)) state.TaskWrite {
	after := *task
	after.Version++
	alter(&after)
	return state.TaskWrite{Before: task, After: &after}
}

func with(change *state.Change, alter func(*state.Change)) *state.Change {
	alter(change)
	return change
}

func payload(text string) state.Payload { return state.Payload{Data: []byte(text)} }

func mapped[T, U any](list []T, convert func(T) U) (converted []U) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}

func numbers(tasks []*state.Task) []int { return mapped(tasks, func(t *state.Task) int { return t.N }) }

func message(from state.Key, seq int64) state.Envelope {
	return state.Envelope{ID: state.MessageID{From: from, Seq: seq}, Body: []byte(`{"hello":true}`)}
}
