package agents

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

// echo replies with the request's whole body.
func echo(r aitest.Request) aitest.Reply { return says("Asked " + string(r.Body)) }

func TestDeploysAndStarts(t *testing.T) {
	b := newBench(t, echo)
	ids := make([]string, 6)
	var starts sync.WaitGroup
	for i := range ids {
		starts.Go(func() {
			ids[i] = b.start(fmt.Sprintf(`{"name": "same", MODEL, "instructions": "variant %d"}`, i), "Hi")
		})
	}
	starts.Wait()
	for i, id := range ids {
		b.ends(id, "COMPLETED", fmt.Sprint("variant ", i))
	}

	request := model.AgentRequest{Name: "same", Prompt: "Hi", Model: "openai/large", IdempotencyKey: "k"}
	first, err := b.api.StartAgent(b.ctx, request)
	b.must(err)
	if again, _ := b.api.StartAgent(b.ctx, request); again.ExecutionID != first.ExecutionID {
		t.Error("a known key has started a second run")
	}
	b.ends(first.ExecutionID, "COMPLETED", "large")
	config, err := b.api.Agent(b.ctx, "same")
	b.must(err)
	b.has(config, "openai/small")

	b.Register(`{"name": "plain", "tasks": [{"name": "a", "taskReferenceName": "a"}]}`)
	clash := model.AgentRequest{AgentConfig: b.config(`{"name": "plain", MODEL}`), Prompt: "Hi"}
	b.refused(409, "is no agent", "POST", "/agent/deploy", clash)
	b.refused(409, "is no agent", "POST", "/agent/start", clash)
	b.refused(404, "is no agent", "POST", "/agent/start", `{"name": "plain", "prompt": "Hi"}`)
	b.refused(404, "is no agent", "DELETE", "/agent/plain", nil)
	b.refused(400, "needs a prompt", "POST", "/agent/start", `{"name": "same"}`)
	b.refused(400, "langgraph", "POST", "/agent/start", `{"framework": "langgraph", "rawConfig": {}, "prompt": "Hi"}`)
	b.must(b.api.DeleteAgent(b.ctx, "same"))
	agents, err := b.api.Agents(b.ctx)
	b.must(err)
	b.has(agents, "[]")
}

func TestAWorkerGetsItsCredentialsInTheRunsDomain(t *testing.T) {
	b := newBench(t, byResults(calls("a", "push", "")))
	b.Must("PUT", "/secrets/GIT", "s3cr3t", nil)
	b.post("/agent/start", model.AgentRequest{
		AgentConfig: b.config(`{"name": "dev", MODEL, "tools": [{"name": "push", "timeoutSeconds": 60, "config": {"credentials": ["GIT"]}}]}`), Prompt: "Go", RunID: "mine",
	})
	var polled string
	harness.Eventually(t, func() error {
		if b.Must("GET", "/tasks/poll/batch/push?domain=mine&timeout=1000", nil, &polled); polled == "[]" {
			return errors.New("no task")
		}
		return nil
	})
	b.has(polled, `"GIT":"s3cr3t"`, `"responseTimeoutSeconds":60`)
}

func TestRoles(t *testing.T) {
	t.Parallel()
	data, keys := t.TempDir(), map[string]string{}
	for _, role := range []string{"admin", "operator", "viewer"} {
		keys[role] = harness.MakeKey(t, role, "--role", role, "--data", data)
	}
	b := benchOn(t, harness.Start(t, harness.Options{Data: data, Args: loopbackOnly}), aitest.New(t, byResults(calls("a", "refund", ""))))
	inline := model.AgentRequest{AgentConfig: b.config(refunder), Prompt: "Go"}
	b.Key = keys["operator"]
	b.refused(403, "admin", "POST", "/agent/start", inline)
	b.refused(403, "admin", "POST", "/agent/deploy", inline)
	b.Key = keys["admin"]
	b.post("/agent/deploy", inline)
	b.Key = keys["operator"]
	var receipt model.AgentReceipt
	b.Must("POST", "/agent/start", `{"name": "refunder", "prompt": "Go"}`, &receipt)
	b.refused(403, "admin", "DELETE", "/agent/refunder", nil)
	b.Key = keys["viewer"]
	run := "/agent/" + receipt.ExecutionID
	harness.Eventually(t, func() error {
		var status model.AgentStatus
		if b.Must("GET", run+"/status", nil, &status); !status.IsWaiting {
			return fmt.Errorf("the run is %s", status.Status)
		}
		return nil
	})
	b.refused(403, "role", "POST", run+"/respond", `{"approved": true}`)
	b.refused(403, "role", "POST", run+"/stop", nil)
	b.Key = keys["operator"]
	b.post(run+"/respond", `{"approved": true}`)
}

func TestWhoMayApproveInAnotherNamespace(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	admin := harness.MakeKey(t, "admin", "--role", "admin", "--data", data)
	node := harness.Start(t, harness.Options{Data: data, Args: loopbackOnly})
	node.Key = admin
	node.Client = node.CreateNamespace("shop")
	b, keys := benchOn(t, node, aitest.New(t, refunding)), map[string]string{}
	for _, role := range []string{"operator", "worker", "viewer"} {
		keys[role] = harness.MakeKey(t, role, "--role", role, "--namespace", "shop", "--data", data)
	}
	b.api, _ = client.New(node.URL, client.WithKey(keys["operator"]))
	t.Cleanup(b.api.Close)
	for _, c := range []struct{ members, refused, why, approver string }{
		{"", "worker", "role operator", "operator"},
		{`"metadata": {"assignees": ["viewer"]},`, "operator", "assigned to viewer", "viewer"},
	} {
		b.Key = admin
		b.post("/agent/deploy", model.AgentRequest{AgentConfig: b.config(`{"name": "desk", MODEL, ` + c.members + `"strategy": "sequential", "agents": [` + refunder + `]}`)})
		receipt, err := b.api.StartAgent(b.ctx, model.AgentRequest{Name: "desk", Prompt: "Go"})
		b.must(err)
		b.Key = keys["worker"]
		lookup := b.AwaitTask("lookup")
		inner := "/workflow/" + lookup.WorkflowInstanceID
		b.Key = keys["operator"]
		b.refused(403, "of an agent", "PUT", inner+"/skiptask/refunder_approval", `{"taskOutput": {"approved": true}}`)
		b.Key = keys["worker"]
		b.must(b.Complete(lookup, nil))
		question := b.awaitQuestion(receipt.ExecutionID)
		b.Key = keys[c.refused]
		b.refused(403, c.why, "POST", "/agent/"+receipt.ExecutionID+"/respond", `{"approved": true}`)
		b.refused(403, c.why, "POST", "/tasks", map[string]any{
			"taskId": question.TaskID, "workflowInstanceId": lookup.WorkflowInstanceID, "status": "COMPLETED", "outputData": map[string]any{"approved": true},
		})
		b.Key = keys[c.approver]
		b.post("/agent/"+receipt.ExecutionID+"/respond", `{"approved": true}`)
		b.Key = keys["operator"]
		b.work("refund", `{}`)
		b.ends(receipt.ExecutionID, "COMPLETED", "Refunded.")
		b.wantEvents(receipt.ExecutionID, "handoff:refunder thinking tool_call:lookup tool_result:lookup thinking waiting tool_call:refund tool_result:refund thinking done")
		b.refused(403, "of an agent", "POST", inner+"/rerun", map[string]any{"reRunFromTaskId": lookup.TaskID, "taskInput": map[string]any{"order": 8}})
	}
}

func TestAHandlerStartsOnlyAnAgent(t *testing.T) {
	b := newBench(t, echo)
	b.deploy(`{"name": "triage", MODEL}`)
	b.Register(`{"name": "plain", "tasks": [{"name": "a", "taskReferenceName": "a"}]}`)
	b.post("/event", `{"name": "h", "event": "conductor:ticket", "active": true, "actions": [
		{"action": "start_agent", "start_agent": {"name": "${agent}", "prompt": "Sort ${text}", "context": {"id": "${id}"}}}]}`)
	for _, name := range []string{"plain", "triage"} {
		b.post("/event/publish", `{"event": "conductor:ticket", "payload": {"agent": "`+name+`", "text": "a leak", "id": 4}}`)
	}
	var found model.SearchResult[model.AgentRunSummary]
	harness.Eventually(t, func() error {
		if b.Must("GET", "/agent/executions", nil, &found); found.TotalHits != 1 {
			return fmt.Errorf("%d runs", found.TotalHits)
		}
		return nil
	})
	b.ends(found.Results[0].ExecutionID, "COMPLETED", "Sort a leak", `"context":{"id":4}`)
	var plain string
	b.Must("GET", "/workflow/running/plain", nil, &plain)
	b.has(plain, "[]")
}
