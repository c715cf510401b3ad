package llm_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

// fixture is a node whose providers, one named for each protocol, are all one scripted server.
type fixture struct {
	*harness.Client
	t        *testing.T
	sdk      *client.Client
	provider *aitest.Provider
}

func start(t *testing.T, answer func(aitest.Request) aitest.Reply, settings ...func(*server.Config)) *fixture {
	t.Helper()
	f := &fixture{t: t, provider: aitest.New(t, answer)}
	config := server.Config{Listen: "127.0.0.1:0", Data: t.TempDir(), Logger: slog.New(slog.DiscardHandler), AI: server.AI{Providers: map[string]string{}}}
	config.Access.OutboundAllow = []string{"127.0.0.1"}
	for _, protocol := range []string{"responses", "chat-completions", "messages", "gemini", "mistral"} {
		config.AI.Providers["my-"+protocol] = protocol + ":" + f.provider.URL
	}
	for _, set := range settings {
		set(&config)
	}
	f.Client = harness.NewClient(t, inprocess.Serve(t, config))
	f.sdk = must(client.New(f.URL))
	t.Cleanup(func() { f.sdk.Close() })
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// chat is a task that is not retried. Its input may replace the provider and the model.
func chat(ref, input string) string {
	return fmt.Sprintf(`{"name": "chat", "taskReferenceName": %q, "type": "LLM_CHAT_COMPLETE", "retryCount": 0,
		"inputParameters": {"llmProvider": "my-responses", "model": "small", %s}}`, ref, input)
}

// retried lets a chat be retried once, at once.
func retried(task string) string {
	return strings.Replace(task, `"retryCount": 0`, `"taskDefinition": {"name": "chat", "retryCount": 1, "retryDelaySeconds": 0}`, 1)
}

func repeat(ref string, passes int, input string, tasks ...string) string {
	return fmt.Sprintf(`{"name": "loop", "taskReferenceName": %q, "type": "DO_WHILE", "inputParameters": {"_items": %s%s}, "loopOver": [%s]}`,
		ref, must(json.Marshal(make([]int, passes))), input, strings.Join(tasks, ","))
}

// runTools forks the calls of the task chat.
const runTools = `{"name": "any", "taskReferenceName": "any", "type": "SWITCH", "evaluatorType": "value-param", "expression": "reason",
	"inputParameters": {"reason": "${chat.output.finishReason}"}, "decisionCases": {"TOOL_CALLS": [
		{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC", "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs",
			"inputParameters": {"tasks": "${chat.output.toolCalls}", "inputs": {}}},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"}]}}`

func workflow(name, more string, tasks ...string) string {
	return fmt.Sprintf(`{"name": %q, %s "tasks": [%s]}`, name, more, strings.Join(tasks, ","))
}

func (f *fixture) begin(more string, tasks ...string) string {
	f.t.Helper()
	var id string
	f.Must("POST", "/workflow", `{"name": "ask", "workflowDef": `+workflow("ask", more, tasks...)+`}`, &id)
	return id
}

func (f *fixture) end(id string, status model.WorkflowStatus) *model.Workflow {
	f.t.Helper()
	f.AwaitEnd(id)
	run := must(f.sdk.Workflow(f.t.Context(), id))
	if run.Status != status {
		f.t.Fatalf("the run is %s: %s", run.Status, run.ReasonForIncompletion)
	}
	return run
}

func (f *fixture) work(taskType string, output map[string]any) harness.Task {
	f.t.Helper()
	task := f.AwaitTask(taskType)
	must(0, f.Complete(task, output))
	return task
}

func (f *fixture) lastRequest() string {
	requests := f.provider.Requests()
	return string(requests[len(requests)-1].Body)
}

// said lists the texts of a request in the protocol Responses, without those that only ask it to go on.
func said(r aitest.Request) string {
	var body struct {
		Input []struct{ Content, Output string }
	}
	must(0, json.Unmarshal(r.Body, &body))
	var texts []string
	for _, item := range body.Input {
		if text := item.Content + item.Output; text != "" && text != "Continue." {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}

func lastChat(run *model.Workflow) (last *model.Task) {
	for _, task := range run.Tasks {
		if task.TaskType == model.TypeLLMChatComplete {
			last = task
		}
	}
	return last
}

// has wants each part in a text, but for those that start with "!".
func has[T ~string | ~[]byte](t *testing.T, text T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(string(text), absent) == negated {
			t.Errorf("want %s\nin %s", part, text)
		}
	}
}
