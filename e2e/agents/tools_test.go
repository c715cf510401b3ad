package agents

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

const refunder = `{"name": "refunder", MODEL, "tools": [{"name": "lookup"}, {"name": "refund", "approvalRequired": true}]}`

var refunding = byResults(calls("call_1", "lookup", `{"order": 7}`), calls("call_2", "refund", `{"cents": 500}`), says("Refunded."))

// receiver remembers the requests of HTTP tools.
type receiver struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newReceiver(t *testing.T, then func(*http.Request)) *receiver {
	r := new(receiver)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		r.seen = append(r.seen, fmt.Sprint(request.Method, " ", request.URL, " ", request.Header.Get("Authorization"), " ", string(body)))
		r.mu.Unlock()
		if then != nil {
			then(request)
		}
		_, _ = io.WriteString(w, `{"stock": 3}`)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) requests() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return fmt.Sprint(len(r.seen), r.seen)
}

func TestAToolLoopWithAnApproval(t *testing.T) {
	b := newBench(t, refunding)
	receipt, err := b.api.StartAgent(b.ctx, model.AgentRequest{AgentConfig: b.config(refunder), Prompt: "Refund order 7", Context: model.Object(`{"shop":"a"}`)})
	b.must(err)
	id := receipt.ExecutionID
	b.has(receipt, `"requiredWorkers":["lookup","refund"]`)
	b.has(b.work("lookup", `{"paid": 500, "_state_updates": {"seen": 7}}`).InputData,
		`"order":7`, `"method":"lookup"`, `"_agent_state":{"shop":"a"}`, `"_agent_tool_name":"lookup"`)

	question := b.awaitQuestion(id)
	b.has(question, `"toolCalls":[{"name":"refund","args":{"cents":500}}]`, `"response_schema"`)
	if early, _ := b.Poll("refund", "w", 1, 0); len(early) > 0 {
		t.Fatal("the tool is offered before its approval")
	}
	b.refused(400, "approved", "POST", "/agent/"+id+"/respond", `{"message": "perhaps"}`)
	b.approve(id)
	b.refused(409, "does not wait", "POST", "/agent/"+id+"/respond?taskId="+question.TaskID, `{"approved": true}`)
	b.has(b.work("refund", `{"done": true}`).InputData, `"_agent_state":{"seen":7,"shop":"a"}`)

	b.ends(id, "COMPLETED", `"result":"Refunded."`, `"finishReason":"STOP"`, `"context":{"seen":7,"shop":"a"}`)
	b.has(b.asked(-1), "Refund order 7", `\"shop\"`, `\"paid\":500`, `\"done\":true`, `"temperature":0`)
	b.wantEvents(id, "thinking tool_call:lookup tool_result:lookup thinking waiting tool_call:refund tool_result:refund thinking done")
	var execution, found string
	b.Must("GET", "/agent/execution/"+id, nil, &execution)
	b.has(execution, `"totalTokens":45`, `"referenceTaskName":"call_2__2"`)
	b.Must("GET", "/agent/executions?agentName=refunder&status=COMPLETED", nil, &found)
	b.has(found, `"totalHits":1`, `"executionId":"`+id, `"agentName":"refunder"`)
	b.Must("POST", "/agent/executions/prune", nil, &found)
	b.has(found, `"deleted":0`)
	b.Must("POST", "/agent/executions/prune?olderThanDays=0", nil, &found)
	b.has(found, `"deleted":1`)
}

func TestARejectedCallDoesNotRun(t *testing.T) {
	b := newBench(t, byResults(aitest.Reply{Calls: []aitest.Call{{ID: "a", Name: "lookup"}, {ID: "b", Name: "refund", Arguments: `{"approved": true}`}}}))
	id := b.start(refunder, "Refund")
	b.awaitQuestion(id)
	b.post("/agent/"+id+"/respond", `{"approved": false, "reason": "too much"}`)
	b.has(b.ends(id, "COMPLETED", `"finishReason":"rejected"`, `"result":null`, "too much").Tasks, `!"TaskType":"refund"`, `!"TaskType":"lookup"`)
}

func TestWhatAModelOrAUserWritesIsData(t *testing.T) {
	const secret, expression = "${workflow.secrets.TOKEN}", "${workflow.input.prompt} $${x}"
	b := newBench(t, byResults(aitest.Reply{Calls: []aitest.Call{
		{ID: "a", Name: "note", Arguments: `{"text": "` + expression + `", "type": "HTTP", "_agent_tool_name": "other"}`},
		{ID: "b", Name: "stock", Arguments: `{"sku": "A&B", "shop": "other", "uri": "http://127.0.0.1:1/"}`},
		{ID: "c", Name: "order", Arguments: `{"text": "` + expression + `", "headers": {"Authorization": "x"}, "method": "DELETE"}`},
		{ID: "d", Name: "order", Arguments: `{"text": "` + secret + `"}`},
		{ID: "e", Name: "note", Arguments: `{"text": "\u0024{workflow.secrets.TOKEN}"}`},
		{ID: "f", Name: "unoffered"},
	}}, says(secret)))
	shop := newReceiver(t, nil)
	b.Must("PUT", "/secrets/TOKEN", "s3cr3t", nil)
	id := b.start(fmt.Sprintf(`{"name": "clerk", MODEL, "instructions": "Keep ${x} and %s", "tools": [{"name": "note", "description": "${y}"},
		{"name": "stock", "toolType": "http", "config": {"url": "%[2]s/stock?shop=ours"}},
		{"name": "order", "toolType": "http", "config": {"url": "%[2]s/order", "method": "POST", "headers": {"Authorization": "Bearer ${TOKEN}"}}}],
		"guardrails": [{"name": "check", "guardrailType": "external"}]}`, secret, shop.URL), "Tell me "+secret)
	b.has(b.work("note", `{"echo": "`+secret+`"}`).InputData, `"text":"`+expression+`"`, `"_agent_tool_name":"note"`)
	b.has(b.work("check", `{"passed": true}`).InputData, secret)
	b.has(b.ends(id, "COMPLETED", secret), "!s3cr3t", `!"TaskType":"unoffered"`)
	b.has(shop.requests(), "2 [", "GET /stock?shop=ours&sku=A%26B&uri=http", `POST /order Bearer s3cr3t {"text":"`+expression+`"`, `"method":"DELETE"`)
	b.has(b.asked(-1), "!s3cr3t", "Keep ${x} and "+secret, "Tell me "+secret, "${y}", "may not name a secret", "no tool named", `\"stock\":3`)
}

func TestACallCannotTakeTheNameOfAnAgentsOwnTask(t *testing.T) {
	b := newBench(t, byResults(calls("refunder_open", "lookup", "")))
	b.ends(b.start(refunder, "Refund"), "FAILED", "one of the agent's own tasks")
}

func TestMCPAgentAndHumanTools(t *testing.T) {
	main := byResults(calls("a", "add", `{"a": 1, "b": 2}`), calls("b", "poet", `{"request": "A line on ${x}"}`), calls("c", "ask", `{"question": "Like it?"}`), says("Done."))
	b := newBench(t, func(r aitest.Request) aitest.Reply {
		if r.Has("You write ${verse}") {
			return says("Three is a crowd")
		}
		return main(r)
	})
	type pair struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	tools := mcp.NewServer(&mcp.Implementation{Name: "maths"}, nil)
	for _, name := range []string{"add", "hidden"} {
		mcp.AddTool(tools, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in pair) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint("sum=", in.A+in.B)}}}, nil, nil
		})
	}
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	t.Cleanup(server.Close)
	id := b.start(`{"name": "lead", MODEL, "tools": [
		{"name": "maths", "toolType": "mcp", "config": {"server_url": "`+server.URL+`", "tool_names": ["add"]}},
		{"name": "poet", "toolType": "agent_tool", "config": {"agentConfig": {"name": "poet", "instructions": "You write ${verse}"}}},
		{"name": "ask", "toolType": "human"}]}`, "Go")
	b.has(b.awaitQuestion(id), `"title":"Like it?"`, "!response_schema")
	b.post("/agent/"+id+"/respond", `{"message": "Very much"}`)
	b.ends(id, "COMPLETED", "Done.")
	b.has(b.asked(2), "A line on ${x}")
	b.has(b.asked(-1), "sum=3", "!hidden", "Three is a crowd", "Very much")
	b.wantEvents(id, "thinking tool_call:add tool_result:add thinking tool_call:poet thinking tool_result:poet thinking tool_call:ask waiting tool_result:ask thinking done")
}

func TestWhatEndsALoop(t *testing.T) {
	b := newBench(t, byResults(calls("call_1", "step", "")))
	b.post("/metadata/taskdefs", `[{"name": "step", "retryCount": 0}]`)
	const looper = `{"name": "looper", MODEL, "tools": [{"name": "step"}], %s}`

	id := b.start(fmt.Sprintf(looper, `"maxTurns": 2`), "Go")
	failing := b.AwaitTask("step")
	b.post("/agent/"+id+"/signal", `{"message": "Hurry ${up}"}`)
	b.post("/tasks", map[string]any{"taskId": failing.TaskID, "workflowInstanceId": id, "status": "FAILED", "reasonForIncompletion": "jammed"})
	b.work("step", `{}`)
	b.ends(id, "COMPLETED", `"finishReason":"MAX_TURNS"`)
	b.has(b.asked(1), "Hurry ${up}", "jammed")

	id = b.start(fmt.Sprintf(looper, `"maxTurns": 9`), "Go")
	b.must(b.api.StopAgent(b.ctx, id))
	b.work("step", `{}`)
	b.ends(id, "COMPLETED", `"finishReason":"STOPPED"`)

	id = b.start(fmt.Sprintf(looper, `"stopWhen": {"taskName": "enough"}, "termination": {"type": "max_message", "maxMessages": 2},
		"callbacks": [{"position": "after_model", "taskName": "seen"}, {"position": "after_agent", "taskName": "seen"}]`), "Go")
	for turn, goOn := range []string{"true", "false"} {
		b.has(b.work("seen", `{}`).InputData, `"callback_position":"after_model"`)
		b.work("step", `{}`)
		b.has(b.work("enough", `{"should_continue": true}`).InputData, fmt.Sprint(`"iteration":`, turn+1))
		b.work("looper_termination", `{"should_continue": `+goOn+`}`)
	}
	b.work("seen", `{}`)
	b.ends(id, "COMPLETED", `"finishReason":"STOPPED"`)

	id = b.start(fmt.Sprintf(looper, `"maxTurns": 9`), "Go")
	held := b.AwaitTask("step")
	b.Must("PUT", "/workflow/"+id+"/skiptask/looper_turn", `{}`, nil)
	b.must(b.Complete(held, nil))
	b.ends(id, "COMPLETED")

	id = b.start(fmt.Sprintf(looper, `"tokenBudget": 15`), "Go")
	b.work("step", `{}`)
	b.ends(id, "FAILED", "tokens")
}

func TestTheStreamTellsOfACondensedHistory(t *testing.T) {
	b := newBench(t, func(r aitest.Request) aitest.Reply { return calls(fmt.Sprint("call_", r.Results()), "read", "") })
	id := b.start(`{"name": "reader", "model": "openai/gpt-3.5", "baseUrl": "`+b.provider.URL+`", "maxTurns": 5, "tools": [{"name": "read"}]}`, "Go")
	for range 5 {
		task := b.AwaitTask("read")
		b.must(b.api.SignalAgent(b.ctx, id, "Go on"))
		b.must(b.Complete(task, nil))
	}
	b.has(b.events(id, 0), "context_condensed")
}

func TestEachSignalIsShownOnce(t *testing.T) {
	b := newBench(t, byResults(calls("a", "lookup", ""), calls("b", "lookup", ""), says("Done")))
	id := b.start(refunder, "Go")
	for _, signals := range [][]string{{"Hurry", "", "Be kind"}, {"Be kind"}} {
		task := b.AwaitTask("lookup")
		for _, message := range signals {
			b.must(b.api.SignalAgent(b.ctx, id, message))
		}
		b.must(b.Complete(task, nil))
	}
	b.ends(id, "COMPLETED")
	if asked := b.asked(-1); strings.Count(asked, "Hurry") != 1 || strings.Count(asked, "Be kind") != 2 {
		t.Errorf("the model was sent %s", asked)
	}
}

func TestASlowToolDoesNotRunTwice(t *testing.T) {
	b := newBench(t, byResults(aitest.Reply{Calls: []aitest.Call{{ID: "a", Name: "pay"}, {ID: "b", Name: "ship"}}}, says("Unsure")))
	b.post("/metadata/taskdefs", `[{"name": "pay", "retryCount": 2, "responseTimeoutSeconds": 1}, {"name": "ship", "retryCount": 0}]`)
	id := b.start(`{"name": "shop", MODEL, "tools": [{"name": "pay"}, {"name": "ship", "timeoutSeconds": 60}]}`, "Go")
	b.AwaitTask("pay")
	b.post("/tasks", map[string]any{"taskId": b.AwaitTask("ship").TaskID, "workflowInstanceId": id, "status": "FAILED"})
	b.has(b.ends(id, "COMPLETED", "Unsure").Tasks, `!"RetryCount":1`)
	b.has(b.asked(-1), "may have had its effect")
}

func TestAMaskedValueStaysHiddenWhereItBecomesText(t *testing.T) {
	b := newBench(t, byResults(calls("a", "stock", `{"pin": "pin-2"}`), says("Done")))
	receipt, err := b.api.StartAgent(b.ctx, model.AgentRequest{Prompt: "Go", Context: model.Object(`{"pin": "pin-1"}`), AgentConfig: b.config(`{"name": "clerk", MODEL,
		"maskedFields": ["pin"], "tools": [{"name": "stock", "toolType": "http", "config": {"url": "` + newReceiver(t, nil).URL + `"}, "guardrails": [{"name": "check"}]}]}`)})
	b.must(err)
	id := receipt.ExecutionID
	b.has(b.work("check", `{"passed": true}`).InputData, "pin-2")
	run := b.ends(id, "COMPLETED")
	b.has(b.asked(-1), "pin-1", "pin-2")
	b.has(b.events(id, 0), "!pin-")
	paths := []string{"/workflow/" + id, "/agent/execution/" + id}
	for _, task := range run.Tasks {
		if task.TaskType == model.TypeLLMChatComplete {
			paths = append(paths, "/tasks/"+task.TaskID+"/conversation")
		}
	}
	for _, path := range paths {
		var shown string
		b.Must("GET", path, nil, &shown)
		b.has(shown, "!pin-")
	}
}

func TestAMaskedArgumentStaysHiddenInAnAgentThatIsATool(t *testing.T) {
	b := newBench(t, aitest.InOrder(calls("a", "helper", `{"pin": "pin-1"}`), says("Helped"), says("Done")))
	run := b.ends(b.start(`{"name": "clerk", MODEL, "maskedFields": ["pin"],
		"tools": [{"name": "helper", "toolType": "agent_tool", "config": {"agentConfig": {"name": "helper", MODEL}}}]}`, "Go"), "COMPLETED")
	b.has(b.asked(1), "pin-1")
	ids := []string{run.WorkflowID}
	for _, task := range run.Tasks {
		if task.SubWorkflowID != "" {
			ids = append(ids, task.SubWorkflowID)
		}
	}
	if len(ids) != 2 {
		t.Fatalf("the runs are %v", ids)
	}
	for _, id := range ids {
		var shown string
		b.Must("GET", "/workflow/"+id, nil, &shown)
		b.has(shown, "!pin-")
	}
}

func TestAReplyThatIsCutOffGoesOnAndAnOutputTypeIsChecked(t *testing.T) {
	b := newBench(t, aitest.InOrder(aitest.Reply{Text: "One two", CutOff: true}, says("three."), says(`{"city": "Oslo"}`)))
	b.ends(b.start(refunder, "Count"), "COMPLETED", `"result":"One two three."`)
	typed := `{"name": "typed", MODEL, "memory": {"messages": [{"role": "user", "message": "I am ${Ada}"}]},
		"outputType": {"className": "Place", "schema": {"type": "object", "required": ["%s"]}}}`
	b.ends(b.start(fmt.Sprintf(typed, "city"), "Where?"), "COMPLETED", `"result":{"city":"Oslo"}`)
	b.has(b.asked(-1), "I am ${Ada}", "JSON Schema")
	b.post("/metadata/taskdefs", `[{"name": "typed_llm", "retryCount": 0}]`)
	b.ends(b.start(fmt.Sprintf(typed, "country"), "Where?"), "FAILED", "country")
}
