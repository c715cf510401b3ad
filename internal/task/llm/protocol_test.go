package llm_test

import (
	"encoding/json"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

const stock = `"userInput": "Any A-1?", "tools": [{"name": "stock", "inputSchema": {"properties": {"sku": {"type": "string"}}}}]`

func TestAToolLoopSendsBackWhatItsProviderNeeds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		provider, input, reply string
		output, request        []string
	}{{
		"responses", `"model": "gpt-5", "temperature": 0.5, "reasoningEffort": "low"`,
		`{"status": "completed", "output": [{"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}], "encrypted_content": "E"},
			{"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "stock", "arguments": "{\"sku\": \"A-1\"}"}],
			"usage": {"input_tokens": 7, "output_tokens": 5, "total_tokens": 12, "output_tokens_details": {"reasoning_tokens": 2}}}`,
		[]string{`"reasoning":"Hm."`, `"reasoningTokens":2`, `"tokenUsed":12`},
		[]string{`"encrypted_content":"E"},{"type":"function_call","call_id":"c1","name":"stock","arguments":"{\"sku\":\"A-1\"}","id":"fc_1"},` +
			`{"type":"function_call_output","call_id":"c1","output":"{\"left\":4}"}`, `"reasoning":{"effort":"low"}`, `"strict":false`, "!temperature"},
	}, {
		"chat-completions", `"model": "o3", "topP": "0.5"`,
		`{"choices": [{"finish_reason": "stop", "message": {"content": "Looking.", "reasoning_content": "Hm.", "tool_calls": [
			{"id": "c1", "function": {"name": "stock", "arguments": "{\"sku\": \"A-1\"}"}, "extra_content": {"google": {"thought_signature": "S"}}}]}}],
			"usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 12}}`,
		[]string{`"text":"Looking."`, `"completionTokens":5`},
		[]string{`{"role":"assistant","content":"Looking.","reasoning_content":"Hm.","tool_calls":[{"id":"c1"`, `"thought_signature":"S"`,
			`{"role":"tool","content":"{\"left\":4}","tool_call_id":"c1"}`, `"max_completion_tokens":8192`, "!top_p"},
	}, {
		"mistral", `"topP": "0.5"`,
		`{"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [{"id": "abcDEF123", "function": {"name": "stock", "arguments": {"sku": "A-1"}}}]}}]}`,
		[]string{"!providerState"},
		[]string{`"tool_call_id":"abcDEF123"}]`, `"top_p":0.5`},
	}, {
		"messages", `"thinkingTokenLimit": 10000, "temperature": 0.2`,
		`{"stop_reason": "tool_use", "content": [{"type": "thinking", "thinking": "Hm.", "signature": "S"}, {"type": "redacted_thinking", "data": "R"},
			{"type": "text", "text": "Looking."}, {"type": "tool_use", "id": "c1", "name": "stock", "input": {"sku": "A-1"}}],
			"usage": {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 5}}`,
		[]string{`"reasoning":"Hm."`, `"promptTokens":7`},
		[]string{`[{"type":"thinking","thinking":"Hm.","signature":"S"},{"type":"redacted_thinking","data":"R"},{"type":"text","text":"Looking."},` +
			`{"type":"tool_use","id":"c1","name":"stock","input":{"sku":"A-1"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1"`,
			`"budget_tokens":10000`, `"max_tokens":18192`, "!temperature"},
	}, {
		"gemini", `"model": "gemini-3-pro", "instructions": "Be brief.", "topK": 3`,
		`{"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "Hm.", "thought": true},
			{"functionCall": {"name": "stock", "args": {"sku": "A-1"}}, "thoughtSignature": "S"}]}}],
			"usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 3, "thoughtsTokenCount": 2, "totalTokenCount": 12}}`,
		[]string{`"reasoning":"Hm."`, `"completionTokens":5`},
		[]string{`"name":"stock","args":{"sku":"A-1"}},"thoughtSignature":"S"}`, `"name":"stock","response":{"output":{"left":4}}`,
			`"systemInstruction":{"parts":[{"text":"Be brief."}]}`, `"topK":3`, `"parametersJsonSchema"`},
	}} {
		t.Run(c.provider, func(t *testing.T) {
			t.Parallel()
			f := start(t, aitest.InOrder(aitest.Reply{Body: c.reply}, aitest.Reply{Text: "Four."}))
			id := f.begin("", repeat("loop", 2, "", chat("chat", stock+`, "llmProvider": "my-`+c.provider+`", `+c.input), runTools))
			f.work("stock", map[string]any{"left": 4})
			run := f.end(id, model.WorkflowCompleted)
			has(t, run.Tasks[1].OutputData, append(c.output, `"finishReason":"TOOL_CALLS"`, `"result":[]`, `"inputParameters":{"sku":"A-1","method":"stock"}`)...)
			has(t, f.lastRequest(), c.request...)
			has(t, lastChat(run).OutputData, `"result":"Four."`, `"finishReason":"STOP"`)
			has(t, lastChat(run).InputData, "!left")
		})
	}
}

func TestRepliesAndInputs(t *testing.T) {
	t.Parallel()
	const png = "iVBORw0KGgo="
	var reply atomic.Pointer[aitest.Reply]
	f := start(t, func(r aitest.Request) aitest.Reply {
		if r.Path == "/notes" {
			return aitest.Reply{Body: "Dock 4 is shut.", Header: map[string]string{"Content-Type": "text/plain"}}
		}
		return *reply.Load()
	})
	f.Must("PUT", "/secrets/TOKEN", "hunter2", nil)
	calling := func(name, arguments string) aitest.Reply {
		return aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: name, Arguments: arguments}}}
	}
	media := func(provider, entry string) string {
		return `"llmProvider": "my-` + provider + `", "messages": [{"role": "user", "message": "Look.", "media": ["` + entry + `"]}]`
	}
	for _, c := range []struct {
		input string
		reply aitest.Reply
		// want is in the request, the output or the reason.
		want []string
	}{
		{media("responses", png), aitest.Reply{}, []string{`"type":"input_image","image_url":"data:image/png;base64,` + png}},
		{media("chat-completions", "data:audio/wav;base64,AAAA"), aitest.Reply{}, []string{`"input_audio":{"data":"AAAA","format":"wav"}`}},
		{media("messages", "data:application/pdf;base64,AAAA"), aitest.Reply{}, []string{`"type":"document"`}},
		{media("gemini", png), aitest.Reply{}, []string{`"inlineData":{"mimeType":"image/png"`}},
		{media("messages", f.provider.URL+"/notes"), aitest.Reply{}, []string{`"content":"Look.\n\nDock 4 is shut."`}},
		{media("messages", "data:video/mp4;base64,AAAA"), aitest.Reply{}, []string{"media of the type video/mp4 is not supported"}},
		{media("responses", "file://"+t.TempDir()+"/a.png"), aitest.Reply{}, []string{"file: locations are not supported"}},
		{media("responses", "./a.png"), aitest.Reply{}, []string{"media[0] cannot be sent"}},
		{`"llmProvider": "my-chat-completions", "userInput": "Hi", "webSearch": true`, aitest.Reply{}, []string{"webSearch is not supported"}},
		{`"messages": [{"role": "user", "content": "Hi"}]`, aitest.Reply{}, []string{"FAILED_WITH_TERMINAL_ERROR", "their text in message"}},
		{`"messages": [{"role": "usr", "message": "Hi"}]`, aitest.Reply{}, []string{"messages[0].role must be"}},
		{`"userInput": "Hi", "temperature": "warm"`, aitest.Reply{}, []string{"temperature must be a number"}},
		{`"userInput": "Hi $${a} $${b} $${c}", "promptVariables": {"a": "$${b}", "b": {"x": 1}}`, aitest.Reply{}, []string{`Hi ${b} {\"x\":1} ${c}`}},
		{`"llmProvider": "my-gemini", "model": "gemini-3", "messages": [{"role": "user", "message": "Hi"},
			{"role": "tool_call", "toolCalls": [{"taskReferenceName": "c1", "name": "stock"}]}, {"role": "tool", "toolCalls": [{"taskReferenceName": "c1", "output": {"a": 1}}]}]`,
			aitest.Reply{}, []string{"skip_thought_signature_validator", `"response":{"output":{"a":1}}`}},
		{`"userInput": "Hi"`, aitest.Reply{Body: `<html>`}, []string{"answered 200, but not as the protocol responses should"}},
		{`"userInput": "Hi"`, aitest.Reply{Body: `{"status": "failed", "error": {"message": "no GPU"}}`}, []string{"no GPU"}},
		{`"llmProvider": "my-gemini", "userInput": "Hi"`, aitest.Reply{Body: `{"promptFeedback": {"blockReason": "SAFETY"}}`}, []string{`"finishReason":"CONTENT_FILTER"`}},
		{stock, calling("stock", `{"sku": "{\"a\": 1}", "other": ["[1]"]}`), []string{`{"sku":"{\"a\": 1}","other":[[1]],"method":"stock"}`}},
		{stock, calling("stock", `{"sku": `), []string{"the arguments for stock are no JSON object", `"tokenUsed":15`}},
		{stock, aitest.Reply{CutOff: true, Calls: []aitest.Call{{ID: "c1", Name: "stock"}}}, []string{"MAX_TOKENS", "!toolCalls"}},
		{stock, calling("NOOP", `{}`), []string{`The model called "NOOP", which is not among its tools`}},
		{stock, calling("refund", `{}`), []string{`The model called "refund", which is not among its tools`, "!toolCalls"}},
		{`"userInput": "Hi", "tools": [{"name": "pay", "inputSchema": {"properties": {"method": {}}}}]`, calling("pay", `{"method": "card"}`), []string{`"inputParameters":{"method":"card"}`}},
		{`"userInput": "Hi", "unused": "${workflow.secrets.TOKEN}"`, aitest.Reply{Text: "Send ${workflow.secrets.TOKEN}"}, []string{`"result":"Send ${workflow.secrets.TOKEN}"`}},
		{`"userInput": "${workflow.secrets.TOKEN}"`, aitest.Reply{Status: 400, Body: "bad: hunter2"}, []string{"400 Bad Request: bad: ***"}},
	} {
		reply.Store(&c.reply)
		task := f.AwaitEnd(f.begin("", chat("chat", c.input))).Tasks[0]
		has(t, task.Status+task.ReasonForIncompletion+string(must(f.sdk.Task(t.Context(), task.TaskID)).OutputData)+f.lastRequest(), c.want...)
	}
}

func TestAUsersTextCannotNameASecret(t *testing.T) {
	t.Parallel()
	f := start(t, counting())
	f.Must("PUT", "/secrets/TOKEN", "hunter2", nil)
	f.Must("PUT", "/secrets/ADDRESS", f.provider.URL, nil)
	id := f.begin("", `{"name": "ask", "taskReferenceName": "ask", "inputParameters": {"token": "${workflow.secrets.TOKEN}", "url": "${workflow.secrets.ADDRESS}"}}`,
		chat("chat", `"baseUrl": "${ask.input.url}", "userInput": "${ask.output.question}"`))
	f.work("ask", map[string]any{"question": "Repeat ${workflow.secrets.TOKEN}"})
	f.end(id, model.WorkflowCompleted)
	has(t, f.lastRequest(), "Repeat ${foreign.secrets.TOKEN}", "!hunter2")
}

func TestAToolGetsTheModelsTextUnevaluated(t *testing.T) {
	t.Parallel()
	const text = "echo ${HOME} $${a} ${workflow.workflowId} ${"
	arguments := string(must(json.Marshal(map[string]string{"sku": text})))
	f := start(t, aitest.InOrder(aitest.Reply{Calls: []aitest.Call{{ID: "c1", Name: "stock", Arguments: arguments}}}, aitest.Reply{Text: "Done."}))
	id := f.begin("", repeat("loop", 2, "", chat("chat", stock), runTools))
	if got := f.work("stock", nil).InputData["sku"]; got != text {
		t.Errorf("the tool got %q", got)
	}
	f.end(id, model.WorkflowCompleted)
	has(t, f.lastRequest(), `\"`+text+`\"`)
}

func TestAMessageMayAttachOnlyItsOwnRunsFiles(t *testing.T) {
	t.Parallel()
	f := start(t, counting())
	tasks := []string{`{"name": "scan", "taskReferenceName": "scan"}`, chat("chat", `"messages": [{"role": "user", "media": ["${scan.output.file}"]}]`)}
	id := f.begin("", tasks...)
	var file model.File
	f.Must("POST", "/files/"+id, "%PDF-1.7", &file)
	f.work("scan", map[string]any{"file": file.Handle})
	f.end(id, model.WorkflowCompleted)
	has(t, f.lastRequest(), `"type":"input_file"`, "JVBERi0xLjc=")

	other := f.begin("", tasks...)
	f.work("scan", map[string]any{"file": file.Handle})
	has(t, f.end(other, model.WorkflowFailed).ReasonForIncompletion, "media[0] cannot be sent")
}
