package agents

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func (b *bench) runTasks(name string, input map[string]any, tasks string) string {
	b.t.Helper()
	b.Register(string(b.config(fmt.Sprintf(`{"name": %q, "tasks": [%s]}`, name, tasks))))
	return b.MustStart(name, input)
}

func agentTask(taskType, ref, inputs string) string {
	return fmt.Sprintf(`{"name": %[2]q, "taskReferenceName": %[2]q, "type": %[1]q, "inputParameters": {"agentType": "conductor", %[3]s}}`, taskType, ref, inputs)
}

const askRefunder = `"name": "refunder", "prompt": "Refund"`

func TestAnAgentTaskRunsAnAgentAndALaterOneAnswersIt(t *testing.T) {
	b := newBench(t, refunding)
	b.deploy(refunder)
	id := b.runTasks("caller", nil, agentTask("AGENT", "ask", askRefunder)+","+
		agentTask("AGENT", "answer", `"executionId": "${ask.output.executionId}", "prompt": "Yes"`))
	b.work("lookup", `{}`)
	b.work("refund", `{}`)
	run := b.ends(id, "COMPLETED", `"state":"completed"`, `"text":"Refunded."`, `"artifacts"`, `"agentName":"refunder"`)
	b.has(run.Tasks[0].OutputData, `"state":"input-required"`, `"waiting":true`, `"name":"refund"`)
	b.ends(run.Tasks[0].SubWorkflowID, "COMPLETED", "Refunded.")
}

func TestAnAgentEndsWithTheTaskThatWaitsForIt(t *testing.T) {
	b := newBench(t, refunding)
	b.deploy(refunder)
	id := b.runTasks("ended", nil, agentTask("AGENT", "ask", askRefunder+`, "pollIntervalSeconds": 1000`))
	agent := b.AwaitTask("lookup").WorkflowInstanceID
	b.Must("DELETE", "/workflow/"+id, nil, nil)
	b.ends(agent, "TERMINATED", "no longer waits")

	id = b.runTasks("waiting", nil, agentTask("AGENT", "ask", askRefunder))
	agent = b.AwaitTask("lookup").WorkflowInstanceID
	b.ends(b.runTasks("cancel", nil, agentTask("CANCEL_AGENT", "c", `"reason": "enough", "executionId": "`+agent+`"`)), "COMPLETED", `"canceled":true`)
	b.ends(agent, "TERMINATED", "enough")
	b.has(b.AwaitEnd(id).Tasks[0], `"Status":"CANCELED"`, `"state":"canceled"`)

	slow := b.ends(b.runTasks("slow", nil, agentTask("AGENT", "ask", askRefunder+`, "maxDurationSeconds": 1`)), "FAILED", "maxDurationSeconds")
	b.ends(slow.Tasks[0].SubWorkflowID, "TERMINATED")
}

func TestARetryOfAnAgentTaskStartsNoSecondRun(t *testing.T) {
	b := newBench(t, echo)
	b.post("/metadata/taskdefs", `[{"name": "ask", "retryCount": 1, "retryDelaySeconds": 0}]`)
	run := b.ends(b.runTasks("retried", nil, agentTask("AGENT", "ask", `"prompt": "Hi", "agentConfig": {"name": "strict", MODEL,
		"guardrails": [{"name": "never", "guardrailType": "regex", "patterns": ["."], "onFail": "raise"}]}`)), "FAILED", "never has failed")
	if len(run.Tasks) != 2 || run.Tasks[0].SubWorkflowID != run.Tasks[1].SubWorkflowID || len(b.provider.Requests()) != 1 {
		t.Errorf("want two attempts with one run of the agent: %s", asJSON(run.Tasks))
	}
}

func TestAnAgentsTokensCountAgainstItsCallersBudget(t *testing.T) {
	b := newBench(t, refunding)
	b.deploy(refunder)
	call := func(budget int) string {
		b.Register(fmt.Sprintf(`{"name": "caller%d", "maxTokens": %[1]d, "tasks": [%s, %s, %s]}`, budget, agentTask("AGENT", "ask", askRefunder),
			agentTask("AGENT", "answer", `"executionId": "${ask.output.executionId}", "prompt": "yes"`), agentTask("AGENT", "again", askRefunder)))
		id := b.MustStart(fmt.Sprint("caller", budget), nil)
		b.work("lookup", `{}`)
		return id
	}
	b.ends(call(15), "FAILED", "caller15 has used 15 tokens")
	// Two tasks wait for the first agent, and each of its three calls counts once.
	id := call(45)
	b.work("refund", `{}`)
	b.has(b.ends(id, "FAILED", "caller45 has used 45 tokens").Tasks[1].OutputData, "Refunded.")
	if asked := len(b.provider.Requests()); asked != 4 {
		t.Errorf("the model was called %d times", asked)
	}
}

func TestWhatAnAgentTaskRefuses(t *testing.T) {
	b := newBench(t, echo)
	b.Register(`{"name": "plain", "tasks": [{"name": "a", "taskReferenceName": "a", "type": "HUMAN"}]}`)
	input := map[string]any{"config": b.config(`{"name": "brought", MODEL}`), "run": b.MustStart("plain", nil)}
	for i, c := range [][2]string{
		{`{"name": "a", "taskReferenceName": "a", "type": "AGENT", "inputParameters": {"agentUrl": "http://127.0.0.1:1"}}`, "a2a"},
		{agentTask("AGENT", "a", `"name": "x"`), "'prompt' is required"},
		{agentTask("AGENT", "a", `"name": "plain", "prompt": "Hi"`), "is no agent"},
		{agentTask("AGENT", "a", `"agentConfig": "${workflow.input.config}", "prompt": "Hi"`), "must be written out"},
		{agentTask("AGENT", "a", `"executionId": "${workflow.input.run}", "prompt": "yes"`), "is no agent"},
		{agentTask("CANCEL_AGENT", "a", `"executionId": "${workflow.input.run}"`), "is no agent"},
	} {
		run := b.ends(b.runTasks(fmt.Sprint("refused", i), input, c[0]), "FAILED", c[1])
		b.has([]harness.Task{run.Tasks[0]}, "FAILED_WITH_TERMINAL_ERROR")
	}
	id := b.runTasks("written", nil, agentTask("AGENT", "a", `"agentConfig": {"name": "own", MODEL, "instructions": "$${x} é"}, "prompt": "Hi"`))
	b.post("/workflow/"+id+"/rerun", map[string]any{
		"reRunFromTaskId": b.ends(id, "COMPLETED").Tasks[0].TaskID, "taskInput": map[string]any{"agentType": "conductor", "prompt": "Hi", "agentConfig": input["config"]},
	})
	b.ends(id, "FAILED", "must be written out")
}
