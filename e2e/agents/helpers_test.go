package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

func TestMain(m *testing.M) { harness.Main(m) }

var loopbackOnly = []string{"--outbound-allow", "127.0.0.1"}

// bench is a node and a provider. In a config, MODEL stands for the members that name that provider.
type bench struct {
	*harness.Node
	t        *testing.T
	ctx      context.Context
	api      *client.Client
	provider *aitest.Provider
}

func newBench(t *testing.T, answer func(aitest.Request) aitest.Reply) *bench {
	t.Parallel()
	return benchOn(t, harness.Start(t, harness.Options{Args: loopbackOnly}), aitest.New(t, answer))
}

func benchOn(t *testing.T, node *harness.Node, provider *aitest.Provider) *bench {
	api, err := client.New(node.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(api.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return &bench{node, t, ctx, api, provider}
}

func says(text string) aitest.Reply { return aitest.Reply{Text: text} }

func calls(id, name, arguments string) aitest.Reply {
	return aitest.Reply{Calls: []aitest.Call{{ID: id, Name: name, Arguments: arguments}}}
}

// byResults answers by the number of tool results so far, so a request that is repeated gets the same reply.
func byResults(replies ...aitest.Reply) func(aitest.Request) aitest.Reply {
	return func(r aitest.Request) aitest.Reply { return replies[min(r.Results(), len(replies)-1)] }
}

func (b *bench) config(text string) model.Object {
	return model.Object(strings.ReplaceAll(text, "MODEL", fmt.Sprintf(`"model": "openai/small", "baseUrl": %q`, b.provider.URL)))
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) start(config, prompt string) string {
	b.t.Helper()
	receipt, err := b.api.StartAgent(b.ctx, model.AgentRequest{AgentConfig: b.config(config), Prompt: prompt})
	b.must(err)
	return receipt.ExecutionID
}

func (b *bench) deploy(config string) {
	b.t.Helper()
	_, err := b.api.DeployAgent(b.ctx, b.config(config))
	b.must(err)
}

// work completes one task, and returns it.
func (b *bench) work(taskType, output string) harness.Task {
	b.t.Helper()
	var decoded map[string]any
	b.must(json.Unmarshal([]byte(output), &decoded))
	task := b.AwaitTask(taskType)
	b.must(b.Complete(task, decoded))
	return task
}

func (b *bench) awaitQuestion(id string) *model.PendingTool {
	b.t.Helper()
	var status model.AgentStatus
	harness.Eventually(b.t, func() (err error) {
		if status, err = b.api.AgentStatus(b.ctx, id); err == nil && !status.IsWaiting && !status.IsComplete {
			err = errors.New("the agent does not wait")
		}
		return err
	})
	if !status.IsWaiting {
		b.t.Fatalf("the agent has ended without a question: %s", asJSON(status))
	}
	return status.PendingTool
}

func (b *bench) approve(id string) {
	b.t.Helper()
	b.must(b.api.RespondToAgent(b.ctx, id, b.awaitQuestion(id).TaskID, map[string]any{"approved": true}))
}

// ends waits for a run's status, and looks for texts in its output and reason.
func (b *bench) ends(id, status string, texts ...string) harness.Workflow {
	b.t.Helper()
	run := b.AwaitEnd(id)
	if run.Status != status {
		b.t.Fatalf("the run is %s, want %s: %s %v", run.Status, status, run.ReasonForIncompletion, run.Output)
	}
	b.has(asJSON(run.Output)+run.ReasonForIncompletion, texts...)
	return run
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// has looks for texts. One that starts with ! must be absent.
func (b *bench) has(value any, texts ...string) {
	b.t.Helper()
	all, isText := value.(string)
	if !isText {
		all = asJSON(value)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(all, text) == absent {
			b.t.Errorf("want %s (absent: %t) in %s", text, absent, all)
		}
	}
}

// asked returns the body of a request to the provider. -1 is the last.
func (b *bench) asked(i int) string {
	requests := b.provider.Requests()
	return string(requests[(i+len(requests))%len(requests)].Body)
}

func (b *bench) events(id string, after int64) (events []model.AgentEvent) {
	b.t.Helper()
	for event, err := range b.api.AgentEvents(b.ctx, id, after) {
		b.must(err)
		events = append(events, event)
	}
	return events
}

// placed leaves out the questions, which a live stream sends ahead of their place if they are in a parallel branch.
func placed(events []model.AgentEvent) []model.AgentEvent {
	return slices.DeleteFunc(slices.Clone(events), func(event model.AgentEvent) bool { return event.Type == model.AgentWaiting })
}

func (b *bench) wantEvents(id, want string) {
	b.t.Helper()
	var names []string
	for _, event := range b.events(id, 0) {
		names = append(names, strings.TrimSuffix(event.Type+":"+event.ToolName+event.Target+event.GuardrailName, ":"))
	}
	if got := strings.Join(names, " "); got != want {
		b.t.Errorf("the events are\n%s, want\n%s", got, want)
	}
}

func (b *bench) refused(status int, text, method, path string, body any) {
	b.t.Helper()
	refusal, is := errors.AsType[*harness.StatusError](b.Call(method, path, body, nil))
	if !is || refusal.Status != status || !strings.Contains(refusal.Body, text) {
		b.t.Errorf("%s %s: got %v, want %d with %q", method, path, refusal, status, text)
	}
}

func (b *bench) post(path string, body any) { b.t.Helper(); b.Must(http.MethodPost, path, body, nil) }
