package sim

import (
	"context"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/state"
	agents "github.com/attacca-engine/attacca/internal/feature/agent"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

const (
	agentName = "assistant"
	// agentCost is about how many attempts a run of the agent makes.
	agentCost = 10
)

func (s *simulation) addAgents() {
	for _, w := range s.worlds {
		w.library.agents = true
	}
}

func (a *generator) agent(at spot) []object {
	a.spent += agentCost * at.repeats
	return a.withPolicies(a.task(at, model.TypeAgent, object{
		"agentType": "conductor", "name": agentName, "prompt": "Go", "pollIntervalSeconds": 1, "maxDurationSeconds": oneOf(a.random, 0, 0, 0, 2),
	}))
}

func (w *world) registerAgent() {
	if !w.library.agents {
		return
	}
	config := object{"name": agentName, "model": "any/model", "maxTurns": 3, "tools": []object{{"name": taskTypes[0]}, {"name": "ask", "toolType": "human"}}}
	w.save(config, func(ctx context.Context, c *catalog.Catalog) error {
		compiled, err := agent.Compile(encode(config))
		if err != nil {
			return err
		}
		return c.SaveWorkflow(ctx, compiled.Def, true)
	})
}

// answerAgent is the agent's model. A call that is made again may get another reply.
func (w *world) answerAgent(ctx context.Context) task.Result {
	w.wait(ctx, nil, w.now+int64(w.between(1, 300)))
	calls := []object{}
	for i := range oneOf(w.random, 0, 0, 1, 2) {
		calls = append(calls, object{"taskReferenceName": fmt.Sprint("call_", i), "name": oneOf(w.random, taskTypes[0], taskTypes[0], "ask", "unknown")})
	}
	if len(calls) == 0 {
		return task.Result{Output: encode(object{"result": "Done", "finishReason": "STOP"})}
	}
	return task.Result{Output: encode(object{"finishReason": "TOOL_CALLS", "toolCalls": calls})}
}

// noneIsFalse evaluates the condition of an agent's loop, and reports whether the source was that.
func noneIsFalse(source string, input any) (result jsonv.Raw, isCondition bool) {
	if source != agent.LoopCondition {
		return nil, false
	}
	again, _ := jsonv.Member(input, "again")
	while, _ := jsonv.Member(input, "while")
	return jsonv.Encode(string(jsonv.Encode(again)) == "true" && !strings.Contains(string(jsonv.Encode(while)), "false")), true
}

// callsOneAgent holds that an AGENT task and its retries have one run, and that a task completes only as its agent stands.
func callsOneAgent(w *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		t := write.After
		if !write.Before.WaitsForAgent() || t == nil || t.AgentRun == "" {
			continue
		}
		called := w.oracle.byID[t.AgentRun]
		if called == nil {
			return fmt.Errorf("%s waits for a run that was never made", describeTask(t))
		}
		if previous := r.task(t.Previous); previous != nil && previous.AgentRun != "" && previous.AgentRun != t.AgentRun && sameWork(previous, t) {
			if first := w.oracle.byID[previous.AgentRun]; !first.erased && first.Removal == state.Present {
				return fmt.Errorf("%s has started %s beside %s", describeTask(t), called.label, first.label)
			}
		}
		if t.Status == model.TaskCompleted {
			w.tally["agent "+textIn(t.Output.Data, "state")]++
		}
	}
	return nil
}

// sameWork is false if an undoing or a rerun has come between two attempts.
func sameWork(previous, t *state.Task) bool {
	return t.FirstAttempt != 0 && previous.Reruns == t.Reruns
}

func agentCallsAreOwed(w *world) error {
	if calls := len(w.entries[agents.CallEntries]); calls > 0 {
		return fmt.Errorf("%d calls of an agent are left over", calls)
	}
	return nil
}
