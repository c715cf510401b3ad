package decider

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// BenchmarkDecide times one decision, whose Change is not stored, so that each round finds the same run.
func BenchmarkDecide(b *testing.B) {
	const sequence = `{ref: a, inputParameters: {n: "${workflow.input.n}"}}, {ref: b, inputParameters: {n: "${a.output.n}"}}`
	for _, c := range []struct{ name, tasks, completes string }{
		{"start", sequence, ""},
		{"sequence", sequence, "a"},
		{"end", `{ref: a}`, "a"},
		{"branch", `{ref: fan, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: s, forkTaskInputs: "${workflow.input.all}"}},
  {ref: join, type: JOIN}`, "_s_1"},
		{"pass", `{ref: loop, type: DO_WHILE, loopCondition: "$.loop.iteration < 9", loopOver: [{ref: s}]}`, "s__1"},
		{"batch", `{ref: each, type: FOR_EACH, inputParameters: {items: "${workflow.input.all}", maxConcurrency: 1},
  loopOver: [{ref: s, inputParameters: {item: "${each.output.loopItem}"}}]}`, "s__1"},
	} {
		b.Run(c.name, func(b *testing.B) {
			const input, key = `{n: 1, all: [1, 2, 3]}`, epoch << state.KeyCounterBits
			p := &player{memory: newMemory(b)}
			p.play("define {name: w, tasks: [" + c.tasks + "]}")
			var command Command = &Begin{Key: key, ID: state.RunID(key, 0), Plan: p.plan, Request: &model.StartWorkflowRequest{Input: p.object(input)}}
			if c.completes != "" {
				p.play("start " + input)
				command = &Update{N: p.named(c.completes).N, Result: &model.TaskResult{Status: model.TaskCompleted, OutputData: model.Object(`{"n":2}`)}}
			}
			must(p.decide(command)) // starts the process for scripts
			b.ReportAllocs()
			for b.Loop() {
				if change, err := p.decide(command); err != nil || len(change.Tasks) == 0 {
					b.Fatalf("got %+v, %v", change, err)
				}
			}
		})
	}
}
