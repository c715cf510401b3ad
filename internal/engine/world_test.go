package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func TestWhateverLetsGoOfLimitedWorkWakesThePolls(t *testing.T) {
	w := new(world)
	ending := func(shape string, def *model.TaskDef) *state.Change {
		w.pin(&plan.Plan{Hash: shape, First: &plan.Node{Kind: model.TypeSimple, Def: def}})
		claimed := &state.Task{Status: model.TaskInProgress, TaskDetail: state.TaskDetail{Shape: shape, HasWork: true}}
		return &state.Change{Tasks: []state.TaskWrite{{Before: claimed}}}
	}
	removal := func(status model.WorkflowStatus) *state.Change {
		return &state.Change{Before: &state.Run{Status: status}, Erase: true}
	}
	for _, c := range []struct {
		name   string
		change *state.Change
		frees  bool
	}{
		{"ending a task without a limit", ending("a", &model.TaskDef{}), false},
		{"ending one with a concurrency limit", ending("b", &model.TaskDef{ConcurrentExecLimit: new(1)}), true},
		{"ending one with a rate limit", ending("c", &model.TaskDef{RateLimitPerFrequency: 1, RateLimitFrequencyInSeconds: 1}), true},
		{"terminating a run", &state.Change{DropWork: true}, true},
		{"removing an open run", removal(model.WorkflowRunning), true},
		{"removing an ended run", removal(model.WorkflowCompleted), false},
	} {
		if got := w.freesSlot(c.change); got != c.frees {
			t.Errorf("%s frees a slot: %t, want %t", c.name, got, c.frees)
		}
	}
}
