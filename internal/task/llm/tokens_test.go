package llm_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func child(ref, name string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %q, "type": "SUB_WORKFLOW", "optional": true, "subWorkflowParam": {"name": %[1]q}}`, name, ref)
}

func (f *fixture) wantCalls(run *model.Workflow, calls int) {
	f.t.Helper()
	if got := len(f.provider.Requests()); got != calls || run.TokenUsage.TotalTokens != int64(calls*aitest.TotalTokens) {
		f.t.Errorf("want %d calls, but there were %d, and the run counts %+v", calls, got, run.TokenUsage)
	}
}

func TestTokensAreCountedByRunWorkflowAndNamespace(t *testing.T) {
	t.Parallel()
	f := start(t, aitest.InOrder(aitest.Reply{Text: "Prose."}, aitest.Reply{Text: "{}"}))
	f.Register(workflow("helper", "", chat("chat", `"userInput": "Q"`)))
	run := f.end(f.begin("", retried(chat("chat", `"userInput": "Q", "jsonOutput": true`)), child("a", "helper")), model.WorkflowCompleted)
	f.wantCalls(run, 3)
	sums := func(since time.Duration, workflow string) string {
		stats := must(f.sdk.Tokens(t.Context(), time.Now().Add(-since), workflow))
		return fmt.Sprint(stats.TokenUsage, stats.Workflows)
	}
	has(t, sums(time.Hour, ""), "{30 15 45} [{ask 1 {20 10 30}} {helper 1 {10 5 15}}]")
	has(t, sums(time.Hour, "helper"), "{10 5 15} [{helper")
	metrics := must(http.Get(f.URL + "/metrics")) //nolint:bodyclose // on the next line
	defer metrics.Body.Close()
	has(t, must(io.ReadAll(metrics.Body)), `attacca_tokens_total{kind="prompt",workflow="ask"} 20`)
	must(0, f.sdk.Remove(t.Context(), run.WorkflowID))
	harness.Eventually(t, func() error {
		if got := sums(time.Hour, "ask"); got != "{0 0 0} []" {
			return fmt.Errorf("a removed run still has %s", got)
		}
		return nil
	})
}

func TestAReplyThatComesTooLateStillCounts(t *testing.T) {
	t.Parallel()
	asked, ended := make(chan struct{}), make(chan struct{})
	f := start(t, func(aitest.Request) aitest.Reply {
		close(asked)
		<-ended
		return aitest.Reply{Text: "A"}
	})
	id := f.begin("", chat("chat", `"userInput": "Q"`))
	<-asked
	must(0, f.sdk.Terminate(t.Context(), id, "enough"))
	close(ended)
	harness.Eventually(t, func() error {
		if run := f.end(id, model.WorkflowTerminated); run.TokenUsage.TotalTokens != aitest.TotalTokens {
			return fmt.Errorf("the run counts %+v", run.TokenUsage)
		}
		return nil
	})
}

func TestABudgetFailsTheRunBeforeTheNextCall(t *testing.T) {
	t.Parallel()
	optional := strings.Replace(retried(chat("chat", `"userInput": "Q"`)), `"type"`, `"optional": true, "type"`, 1)
	for name, c := range map[string]struct {
		task   string
		status model.WorkflowStatus
		calls  int
	}{
		"the last call may pass it": {repeat("loop", 3, "", optional), model.WorkflowCompleted, 3},
		"an optional task":          {repeat("loop", 9, "", optional), model.WorkflowFailed, 3},
		"batches":                   {forEach("[1, 2, 3, 4, 5]", optional), model.WorkflowFailed, 3},
		"children in turn":          {repeat("loop", 9, "", child("a", "twice")), model.WorkflowFailed, 3},
		"a grandchild":              {child("a", "middle"), model.WorkflowFailed, 3},
		"a child's own budget":      {child("a", "thrifty"), model.WorkflowCompleted, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, counting())
			f.Register(workflow("twice", "", repeat("loop", 2, "", optional)), workflow("middle", "", repeat("loop", 9, "", child("b", "twice"))),
				workflow("thrifty", `"maxTokens": 15,`, repeat("loop", 9, "", optional)))
			run := f.end(f.begin(`"maxTokens": 40,`, c.task), c.status)
			if f.wantCalls(run, c.calls); c.status == model.WorkflowFailed {
				has(t, run.ReasonForIncompletion, "Workflow ask has used 45 tokens, and its budget is 40 (maxTokens)")
			}
		})
	}
}

func TestARetryKeepsTheCountAndARestartHasTheWholeBudget(t *testing.T) {
	t.Parallel()
	f := start(t, counting())
	tasks := forEach("[1, 2, 3]", chat("chat", `"userInput": "Q"`))
	f.Register(workflow("ask", `"maxTokens": 30,`, tasks))
	id := f.MustStart("ask", nil)
	f.wantCalls(f.end(id, model.WorkflowFailed), 2)
	must(0, f.sdk.Retry(t.Context(), id))
	f.wantCalls(f.end(id, model.WorkflowFailed), 2)
	must(0, f.sdk.Restart(t.Context(), id))
	f.wantCalls(f.end(id, model.WorkflowFailed), 4)

	f.Register(workflow("ask", `"version": 2, "maxTokens": 100,`, tasks))
	must(f.sdk.Upgrade(t.Context(), id, 2))
	must(0, f.sdk.Retry(t.Context(), id))
	f.wantCalls(f.end(id, model.WorkflowCompleted), 5)
}

func TestANamespaceNeedsAGrant(t *testing.T) {
	t.Parallel()
	f := start(t, counting(), func(c *server.Config) { c.AI.ProviderKeys = map[string]string{"my-responses": "hunter2"} })
	team := f.CreateNamespace("team")
	team.Register(workflow("ask", "", chat("chat", `"userInput": "Q"`)))
	has(t, team.AwaitEnd(team.MustStart("ask", nil)).ReasonForIncompletion, "my-responses is not granted to the namespace team (grants.providers)")
	must(0, f.sdk.UpdateNamespace(t.Context(), &model.Namespace{Name: "team", Grants: model.Grants{Providers: []string{"My-Resp*"}}}))
	has(t, team.AwaitEnd(team.MustStart("ask", nil)).Status, "COMPLETED")
	has(t, f.provider.Requests()[0].Header.Get("Authorization"), "Bearer hunter2")
	if stats := must(f.sdk.Tokens(t.Context(), time.Time{}, "")); stats.TotalTokens > 0 {
		t.Errorf("the default namespace counts %+v", stats)
	}
}
