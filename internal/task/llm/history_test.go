package llm_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

// counting answers 1, 2, 3 and so on.
func counting() func(aitest.Request) aitest.Reply {
	var count atomic.Int64
	return func(aitest.Request) aitest.Reply { return aitest.Reply{Text: fmt.Sprint(count.Add(1))} }
}

func forEach(items string, tasks ...string) string {
	return `{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": ` + items + `, "maxConcurrency": 1},
		"loopOver": [` + strings.Join(tasks, ",") + `]}`
}

func (f *fixture) wantSaid(want ...string) {
	f.t.Helper()
	if got := slice.Map(f.provider.Requests(), said); !slices.Equal(got, want) {
		f.t.Errorf("the model was sent\n%q, and not\n%q", got, want)
	}
}

func TestWhichPassesAChatIsSent(t *testing.T) {
	t.Parallel()
	ask := chat("chat", `"userInput": "Q"`)
	hear := chat("chat", `"userInput": "Q", "participants": {"before": "user", "other": "user", "missing": "user"}`)
	for name, c := range map[string]struct {
		tasks, want []string
	}{
		"nested loops":      {[]string{repeat("outer", 2, "", repeat("inner", 2, "", ask))}, []string{"Q", "Q 1", "Q 1 2", "Q 1 2 3"}},
		"batches":           {[]string{forEach("[1, 2]", repeat("loop", 2, "", ask))}, []string{"Q", "Q 1", "Q", "Q 3"}},
		"batches in a loop": {[]string{repeat("loop", 2, "", forEach("[1]", ask))}, []string{"Q", "Q"}},
		"keepLastN":         {[]string{repeat("loop", 5, `, "keepLastN": 3`, ask)}, []string{"Q", "Q 1", "Q 1 2", "Q 2 3", "Q 3 4"}},
		"an inner keepLastN": {
			[]string{repeat("outer", 2, "", repeat("inner", 3, `, "keepLastN": 2`, ask))}, []string{"Q", "Q 1", "Q 2", "Q 2 3", "Q 2 3 4", "Q 2 3 5"},
		},
		"participants": {
			[]string{chat("before", `"userInput": "B"`), forEach("[1, 2]", repeat("loop", 2, "", hear, chat("other", `"userInput": "O"`)))},
			[]string{"B", "Q 1", "O", "Q 1 2 3", "O 3", "Q 1", "O", "Q 1 6 7", "O 7"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, counting())
			f.end(f.begin("", c.tasks...), model.WorkflowCompleted)
			f.wantSaid(c.want...)
		})
	}
}

func TestASkillsChatHasItsOwnToolsAndSeesTheRuns(t *testing.T) {
	t.Parallel()
	f := start(t, aitest.InOrder(aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: "stock"}}}, aitest.Reply{Text: "Done."}))
	id := f.begin("", `{"name": "order", "taskReferenceName": "order"}`)
	f.Must("POST", "/workflow/"+id+"/skills", `[{"id": "help", "version": 1, "after": "order", "tasks": [`+
		repeat("loop", 2, "", chat("chat", stock+`, "participants": {"order": "user"}`), runTools)+`]}]`, nil)
	f.work("order", map[string]any{"sku": 1})
	f.work("stock", map[string]any{"left": 4})
	f.end(id, model.WorkflowCompleted)
	f.wantSaid(`Any A-1? The result of order: {"sku":1}`, `Any A-1? The result of order: {"sku":1} {"left":4}`)
}

func TestARetrySendsTheSameMessagesAndARerunForgetsWhatFollowed(t *testing.T) {
	t.Parallel()
	call := aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: "stock"}}} // some providers give each call the same id
	f := start(t, aitest.InOrder(call, call, aitest.Reply{Status: 400}, aitest.Reply{Text: "A"}, aitest.Reply{Text: "B"}))
	f.Must("POST", "/metadata/taskdefs", `[{"name": "stock", "retryCount": 1, "retryDelaySeconds": 0}]`, nil)
	id := f.begin("", repeat("loop", 3, "", retried(chat("chat", stock)), runTools))
	failed := f.AwaitTask("stock")
	must(0, f.sdk.Update(t.Context(), model.TaskResult{WorkflowInstanceID: id, TaskID: failed.TaskID, Status: model.TaskFailed, ReasonForIncompletion: "down"}))
	f.work("stock", map[string]any{"n": 1})
	second := f.work("stock", map[string]any{"n": 2})
	f.end(id, model.WorkflowCompleted)
	has(t, f.lastRequest(), `"call_id":"c1_retry1"`)

	must(0, f.sdk.Rerun(t.Context(), id, model.RerunRequest{ReRunFromTaskID: second.TaskID}))
	f.work("stock", map[string]any{"n": 3})
	f.end(id, model.WorkflowCompleted)
	const first = `Any A-1? {"status":"FAILED","error":"down"} {"n":1}`
	f.wantSaid("Any A-1?", first, first+` {"n":2}`, first+` {"n":2}`, first+` {"n":3}`)
}

func TestAToolsTaskMayHaveALongerRefAndACallMayHaveNone(t *testing.T) {
	t.Parallel()
	f := start(t, aitest.InOrder(aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: "stock"}, {ID: "c2", Name: "stock"}}}, aitest.Reply{Text: "A"}))
	f.Register(workflow("child", `"outputParameters": {"result": "four", "more": 1},`, `{"name": "n", "taskReferenceName": "n", "type": "NOOP"}`))
	tool := `{"name": "child", "taskReferenceName": "c1_0", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "child"}}`
	f.end(f.begin("", repeat("loop", 2, "", chat("chat", stock), tool)), model.WorkflowCompleted)
	f.wantSaid("Any A-1?", `Any A-1? {"result":"four"}`)
	has(t, f.lastRequest(), "!c2")
}

func TestALongConversationIsCondensed(t *testing.T) {
	t.Parallel()
	var count atomic.Int64
	f := start(t, func(aitest.Request) aitest.Reply {
		n := count.Add(1)
		return aitest.Reply{Text: fmt.Sprintf("start%d %s end%d", n, strings.Repeat("x", 1000), n), CutOff: n == 7}
	})
	run := f.end(f.begin("", repeat("loop", 8, "", chat("chat", `"userInput": "Q", "contextWindow": 1600, "maxTokens": 100`))), model.WorkflowCompleted)
	has(t, f.provider.Requests()[5].Body, "!shortened")
	has(t, f.provider.Requests()[6].Body, "shortened", "start1", "!end1", "end2")
	has(t, f.lastRequest(), "!end2", "end3", `was cut off. It read:\n\nstart7`)
	has(t, lastChat(run).OutputData, `"_condensation":{"exchangesCondensed":2}`)
}

func TestWithAPreviousResponseOnlyItsResultsAreSent(t *testing.T) {
	t.Parallel()
	f := start(t, aitest.InOrder(aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: "stock"}}}, aitest.Reply{Text: "A"}))
	id := f.begin("", repeat("loop", 2, "", chat("chat", stock+`, "previousResponseId": "${chat.output.responseId}"`), runTools))
	f.work("stock", nil)
	f.end(id, model.WorkflowCompleted)
	has(t, f.lastRequest(), `"previous_response_id":"resp_1"`, `"input":[{"type":"function_call_output"`, `!"function_call"`)
}

func TestMaskedReasoningIsHiddenInTheProvidersStateToo(t *testing.T) {
	t.Parallel()
	f := start(t, aitest.InOrder(aitest.Reply{Body: `{"content": [{"type": "thinking", "thinking": "pondered"},
		{"type": "tool_use", "id": "c1", "name": "stock", "input": {"method": "by-card"}}]}`}, aitest.Reply{Text: "Done."}))
	id := f.begin(`"maskedFields": ["reasoning", "method"],`, repeat("loop", 2, "", chat("chat", stock+`, "llmProvider": "my-messages"`), runTools))
	f.work("stock", nil)
	run := f.end(id, model.WorkflowCompleted)
	has(t, f.lastRequest(), "pondered", "by-card")
	has(t, must(json.Marshal([]any{run, must(f.sdk.Conversation(t.Context(), lastChat(run).TaskID))})), "!pondered", "!by-card")
}

func TestOnlyTheModelSeesMaskedValuesAndSecrets(t *testing.T) {
	t.Parallel()
	f := start(t, func(r aitest.Request) aitest.Reply {
		if r.Results() == 0 {
			return aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: "stock", Arguments: `{"pin": "pin-asked"}`}}}
		}
		return aitest.Reply{Status: 400, Body: string(r.Body)}
	})
	f.Must("PUT", "/secrets/TOKEN", "hunter2", nil)
	input := stock + `, "instructions": "Use ${workflow.secrets.TOKEN} and $${pin}.", "promptVariables": {"pin": "pin-given"}`
	id := f.begin(`"maskedFields": ["pin", "maxTokens"],`, repeat("loop", 2, "", chat("chat", input+`, "maxTokens": 50`), runTools))
	f.work("stock", map[string]any{"pin": "pin-found", "left": 4})
	run := f.end(id, model.WorkflowFailed)
	has(t, f.lastRequest(), "hunter2", "pin-given", "pin-asked", "pin-found")
	run.WorkflowDefinition = nil
	has(t, must(json.Marshal(run)), "!hunter2", "!pin-asked", "!pin-found")
	has(t, must(json.Marshal(must(f.sdk.Conversation(t.Context(), lastChat(run).TaskID)))), "!hunter2", "!pin-",
		`"text":"Use ${workflow.secrets.TOKEN} and ***."`, `"arguments":{"pin":"***"}`, `{"role":"tool","text":"{\"left\":4,\"pin\":\"***\"}","callId":"c1","name":"stock"`)
	if first := must(f.sdk.Conversation(t.Context(), run.Tasks[1].TaskID)); len(first.Messages) != 2 || len(first.Reply.ToolCalls) != 1 {
		t.Errorf("the first pass shows %+v", first)
	}
	if _, err := f.sdk.Conversation(t.Context(), run.Tasks[0].TaskID); err == nil {
		t.Error("a loop has a conversation")
	}
}
