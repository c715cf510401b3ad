package graph

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// thrifty fails a test if a selection asks for more than there is, which makes a store scan to the run's end.
type thrifty struct {
	*Loaded
	t *testing.T
}

func (s thrifty) Select(selection state.Select) []*state.Task {
	found := s.Loaded.Select(selection)
	if selection.Fork != 0 && len(found) != selection.Limit {
		s.t.Errorf("%+v finds %d attempts", selection, len(found))
	}
	return found
}

func TestAForksChildrenAreReadWithoutScanningTheRestOfTheRun(t *testing.T) {
	tasks := []*state.Task{
		{N: 1, Ref: "fork", TaskDetail: state.TaskDetail{Plan: "p", Fan: state.FanState{Spawned: 2}}},
		{N: 2, Ref: "a", Fork: 1, TaskDetail: state.TaskDetail{Retried: true}},
		{N: 3, Ref: "b", Fork: 1},
		{N: 4, Ref: "inside-b", Fork: 1, TaskDetail: state.TaskDetail{Plan: "shape"}},
		{N: 5, Ref: "a", Fork: 1},
		{N: 6, Ref: "later", TaskDetail: state.TaskDetail{Plan: "p"}},
	}
	if got := children(thrifty{NewLoaded(tasks, nil), t}, 1); len(got) != 2 || got[0].N != 5 || got[1].N != 3 {
		t.Errorf("want attempts 5 and 3, got %+v", got)
	}
}
