package render

import (
	"encoding/json"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func BenchmarkRender(b *testing.B) {
	p, err := plan.Compile([]byte(`{"name":"order","tasks":[{"name":"pack","taskReferenceName":"pack","inputParameters":{"item":"${workflow.input.item}"}}]}`))
	if err != nil {
		b.Fatal(err)
	}
	const key = 1_700_000_000_000 << state.KeyCounterBits
	payload := state.Payload{Data: []byte(`{"item":"book","count":2,"to":{"city":"Oslo","street":"Storgata 1"}}`)}
	run := &state.Run{
		Key: key, ID: state.RunID(key, 0), Name: "order", Version: 1, Status: model.WorkflowRunning, Input: payload, RunDetail: state.RunDetail{Plan: "p"},
	}
	tasks := make([]*state.Task, 100)
	for i := range tasks {
		tasks[i] = &state.Task{
			Run: key, N: i + 1, Ref: "pack", Type: "pack", DefName: "pack", Status: model.TaskCompleted, Input: payload, Output: payload,
			TaskDetail: state.TaskDetail{Plan: "p"},
		}
	}
	source := graph.NewLoaded(tasks, map[string]*plan.Plan{"p": p})
	measure := func(name string, write func(w *Writer, dst []byte) []byte) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var text []byte
			for b.Loop() {
				text = write(NewWriter(source, run), text[:0])
			}
			if b.SetBytes(int64(len(text))); !json.Valid(text) {
				b.Fatalf("not JSON: %s", text)
			}
		})
	}
	measure("task", func(w *Writer, dst []byte) []byte { return w.Task(dst, tasks[0]) })
	measure("run", func(w *Writer, dst []byte) []byte { return w.Workflow(dst, nil) })
	measure("run-with-100-tasks", func(w *Writer, dst []byte) []byte { return w.Workflow(dst, tasks) })
}
