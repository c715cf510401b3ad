package mcp_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func node(t *testing.T) *harness.Client {
	config := server.Config{Listen: "127.0.0.1:0", Data: t.TempDir(), Logger: slog.New(slog.DiscardHandler)}
	config.Access.OutboundAllow = []string{"127.0.0.1"}
	return harness.NewClient(t, inprocess.Serve(t, config))
}

// runTool runs a task that may be retried once, on a server that knows no handshake. It returns the run as a reader sees it.
func runTool(t *testing.T, c *harness.Client, definition, input string, answer func(aitest.Request) aitest.Reply) (run model.Workflow, calls int) {
	isCall := func(r aitest.Request) bool { return r.Has("tools/call") }
	tools := aitest.New(t, func(r aitest.Request) aitest.Reply {
		if isCall(r) {
			return answer(r)
		}
		return aitest.Reply{Status: 400}
	})
	var id string
	c.Must("POST", "/workflow", fmt.Sprintf(`{"name": "pay", "workflowDef": {"name": "pay", "maskedFields": ["card"], "tasks": [
		{"name": "pay", "taskReferenceName": "pay", "type": "CALL_MCP_TOOL", "taskDefinition": {"name": "pay", "retryCount": 1, "retryDelaySeconds": 0%s},
		"inputParameters": {"mcpServer": %q, "method": "pay"%s}}]}}`, definition, tools.URL, input), &id)
	c.AwaitEnd(id)
	c.Must("GET", "/workflow/"+id, nil, &run)
	for _, r := range tools.Requests() {
		if isCall(r) {
			calls++
		}
	}
	return run, calls
}

func reply(members string) func(aitest.Request) aitest.Reply {
	return aitest.InOrder(aitest.Reply{Body: `{"jsonrpc": "2.0", "id": 1, ` + members + `}`})
}

func TestAToolThatMayHaveRunIsNotRetried(t *testing.T) {
	t.Parallel()
	c := node(t)
	silence := func(r aitest.Request) aitest.Reply {
		<-r.Done
		return aitest.Reply{}
	}
	for _, given := range []struct {
		about, definition, input string
		answer                   func(aitest.Request) aitest.Reply
		calls                    int
	}{
		{"a 5xx", "", "", aitest.InOrder(aitest.Reply{Status: 502}), 1},
		{"an internal error", "", "", reply(`"error": {"code": -32603, "message": "broke"}`), 1},
		{"a timeout", `, "timeoutSeconds": 2, "responseTimeoutSeconds": 2, "timeoutPolicy": "RETRY"`, "", silence, 1},
		{"an idempotent tool", "", `, "idempotent": true`, aitest.InOrder(aitest.Reply{Status: 502}), 2},
		{"a 4xx", "", "", aitest.InOrder(aitest.Reply{Status: 403}), 2},
		{"bad arguments", "", "", reply(`"error": {"code": -32602, "message": "no amount"}`), 2},
	} {
		run, calls := runTool(t, c, given.definition, given.input, given.answer)
		if calls != given.calls || strings.Contains(run.ReasonForIncompletion, "may have run") != (given.calls == 1) {
			t.Errorf("%s: %d calls in %d attempts: %s", given.about, calls, len(run.Tasks), run.ReasonForIncompletion)
		}
	}
}

func TestAnAnswerShowsNoSecretOrMaskedValue(t *testing.T) {
	t.Parallel()
	c := node(t)
	c.Must("PUT", "/secrets/TOKEN", "hunter2", nil)
	for result, want := range map[string]string{
		`{"isError": true, "content": [{"type": "text", "text": "bad hunter2"}]}`: `"text":"bad ***"`,
		`{"content": [{"type": "text", "text": "{\"card\": \"hunter2\"}"}]}`:      `"text":"***","parsed":{"card":"***"}`,
	} {
		run, _ := runTool(t, c, "", `, "headers": {"X-Key": "${workflow.secrets.TOKEN}"}`, reply(`"result": `+result))
		if shown := string(run.Tasks[0].OutputData) + string(run.Output); !strings.Contains(shown, want) || strings.Contains(shown, "hunter2") {
			t.Errorf("got %s, want %s", shown, want)
		}
	}
}
