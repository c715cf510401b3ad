package render

import (
	"bytes"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func TestALoopTooLargeToGatherSaysSo(t *testing.T) {
	p, err := plan.Compile([]byte(`{"name":"w","tasks":[{"name":"l","taskReferenceName":"l","type":"DO_WHILE",
		"loopOver":[{"name":"a","taskReferenceName":"a"}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	const passes = graph.MaxAssembledBytes>>20 + 1
	output := state.Payload{Data: []byte(`{"x":"` + string(bytes.Repeat([]byte("x"), 1<<20)) + `"}`)}
	tasks := []*state.Task{{N: 1, Ref: "l", Type: model.TypeDoWhile, TaskDetail: state.TaskDetail{Plan: p.Hash, Loop: state.LoopState{Pass: passes}}}}
	for pass := 1; pass <= passes; pass++ {
		key := state.Scope{}.Within(1, pass).Key()
		tasks = append(tasks, &state.Task{N: pass + 1, Ref: "a", Pass: key, Output: output, TaskDetail: state.TaskDetail{Plan: p.Hash}})
	}
	writer := NewWriter(graph.NewLoaded(tasks, map[string]*plan.Plan{p.Hash: p}), nil)
	if got := writer.Output(tasks[0]); !bytes.Equal(got, tooLargeToAssemble) {
		t.Errorf("the loop's output reads %.100s", got)
	}
	if got := writer.Output(tasks[1]); !bytes.Equal(got, output.Data) {
		t.Errorf("a pass's own output reads %.100s", got)
	}
}
