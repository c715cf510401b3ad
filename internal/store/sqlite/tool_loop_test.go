package sqlite_test

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/model"
)

var lateTurn = flag.Int("turns", 200, "the turn of a tool loop that TestALateTurnCostsWhatAnEarlyOneDoes compares with turn 10")

const toolLoop = `{"name": "w", "workflowDef": {"name": "w", "maxTokens": 100000000, "tasks": [
	{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "loopCondition": "$.chat.finishReason == 'TOOL_CALLS'", "loopOver": [
		{"name": "chat", "taskReferenceName": "chat", "type": "LLM_CHAT_COMPLETE", "inputParameters": {
			"llmProvider": "openai", "model": "small", "baseUrl": %q, "userInput": "Count the stock.", "tools": [{"name": "step"}]}},
		{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC", "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs",
			"inputParameters": {"tasks": "${chat.output.toolCalls}", "inputs": {}}},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"}]}]}}`

func TestALateTurnCostsWhatAnEarlyOneDoes(t *testing.T) {
	t.Parallel()
	t.Run("written by hand", func(t *testing.T) {
		compareTurns(t, func(url string, request *model.StartWorkflowRequest) error {
			return wire.Decode(fmt.Appendf(nil, toolLoop, url), request)
		})
	})
	t.Run("of an agent", func(t *testing.T) {
		compareTurns(t, func(url string, request *model.StartWorkflowRequest) error {
			compiled, err := agent.Compile(fmt.Appendf(nil, `{"name":"w","model":"openai/small","baseUrl":%q,"maxTurns":100000,"tools":[{"name":"step"}]}`, url))
			if err == nil {
				request.Name, request.WorkflowDef, request.Input = "w", compiled.Def, model.Object(`{"prompt":"Count the stock."}`)
			}
			return err
		})
	})
}

// compareTurns counts a turn from one request to the model to the next, each of which must hold every earlier result.
func compareTurns(t *testing.T, define func(url string, request *model.StartWorkflowRequest) error) {
	t.Parallel()
	c, m := newCourse(t), new(meter)
	metered := untimed{c.store.Through(func(d sqlstore.Driver) sqlstore.Driver { m.Driver = d; return m })}
	totals := make(chan cost, 1)
	provider := aitest.New(t, func(r aitest.Request) aitest.Reply {
		_ = m.Driver.Read(context.Background(), sqlstore.TableScan, func(sqlstore.Session) error { // the connection guards the counts
			totals <- m.cost
			return nil
		})
		return aitest.Reply{Calls: []aitest.Call{{ID: fmt.Sprintf("call_%04d", r.Results()), Name: "step", Arguments: `{"sku": "A-1"}`}}}
	})
	providers, err := ai.New(ai.Options{})
	c.check(err)
	defer providers.Close()
	e := engine.New(engine.Options{
		Store: metered, Catalog: c.catalog, Scripts: c.scripts, Calls: task.Registry{model.TypeLLMChatComplete: llm.New(providers, llm.NewCache())},
	})
	e.Launch()
	defer e.Stop(time.Second)
	request := new(model.StartWorkflowRequest)
	c.check(define(provider.URL, request))
	_, err = e.Start(t.Context(), request)
	c.check(err)
	turns := make([]cost, *lateTurn+1)
	for turn, before := 1, <-totals; turn <= *lateTurn; turn++ {
		result := c.poll(e, "step", 1)[0]
		result.OutputData = fmt.Appendf(nil, `{"text":"%04d%s"}`, turn, strings.Repeat("x", 500))
		c.check(e.Tasks.Update(t.Context(), result))
		after := <-totals
		turns[turn], before = cost{after.RowsRead - before.RowsRead, after.BytesRead - before.BytesRead, after.RowsWritten - before.RowsWritten, after.BytesWritten - before.BytesWritten}, after
	}
	// A heartbeat may fall into any turn, so each figure is the least of three.
	early, late := least(turns[8:11]), least(turns[*lateTurn-2:])
	t.Logf("turn %d writes %.3f times the bytes of turn 10: %+v, then %+v", *lateTurn, float64(late.BytesWritten)/float64(early.BytesWritten), early, late)
	// By turn 10 a run is still so small that the engine holds all of it. So reads are compared with a turn past that.
	past := min(30, *lateTurn)
	settled := least(turns[past-2 : past+1])
	if sent := provider.Requests()[*lateTurn].Results(); sent != *lateTurn || late.BytesWritten > early.BytesWritten*5/4 || late.BytesRead > settled.BytesRead*11/10 {
		t.Errorf("the late turn costs more, or lacks results: it has %d", sent)
	}
}

func least(costs []cost) cost {
	low := costs[0]
	for _, c := range costs {
		low = cost{min(low.RowsRead, c.RowsRead), min(low.BytesRead, c.BytesRead), min(low.RowsWritten, c.RowsWritten), min(low.BytesWritten, c.BytesWritten)}
	}
	return low
}
