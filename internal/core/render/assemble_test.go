package render

import (
	"bytes"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// thrifty fails a test if a selection asks for more than there is, which makes a store scan to the run's end.
type thrifty struct {
	*Loaded
	t *testing.T
}

func (s thrifty) Select(selection state.Select) []*state.Task {
	found := s.Loaded.Select(selection)
	if selection.Fork != 0 && len(found) != selection.Limit {
		s.t.Errorf("%+v finds %d records", selection, len(found))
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
		t.Errorf("want records 5 and 3, got %+v", got)
	}
}

func TestALoopTooLargeToGatherSaysSo(t *testing.T) {
	p, err := plan.Compile([]byte(`{"name":"w","tasks":[{"name":"l","taskReferenceName":"l","type":"DO_WHILE",
		"loopOver":[{"name":"a","taskReferenceName":"a"}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	const passes = maxAssembledBytes>>20 + 1
	output := state.Payload{Data: []byte(`{"x":"` + string(bytes.Repeat([]byte("x"), 1<<20)) + `"}`)}
	tasks := []*state.Task{{N: 1, Ref: "l", Type: model.TypeDoWhile, TaskDetail: state.TaskDetail{Plan: p.Hash, Loop: state.LoopState{Pass: passes}}}}
	for pass := 1; pass <= passes; pass++ {
		key := state.Scope{}.Within(1, pass).Key()
		tasks = append(tasks, &state.Task{N: pass + 1, Ref: "a", Pass: key, Output: output, TaskDetail: state.TaskDetail{Plan: p.Hash}})
	}
	writer := NewWriter(NewLoaded(tasks, map[string]*plan.Plan{p.Hash: p}), nil)
	if got := writer.Output(tasks[0]); !bytes.Equal(got, tooLargeToAssemble) {
		t.Errorf("the loop's output reads %.100s", got)
	}
	if got := writer.Output(tasks[1]); !bytes.Equal(got, output.Data) {
		t.Errorf("a pass's own output reads %.100s", got)
	}
}
