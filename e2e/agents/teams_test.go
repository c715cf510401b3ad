package agents

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

const team = `{"name": "team", MODEL, "instructions": "You lead", %s, "agents": [
	{"name": "writer", "description": "Drafts", "instructions": "You write"},
	{"name": "sender", "description": "Sends", "instructions": "You send", "tools": [{"name": "mail", "approvalRequired": true}]}]}`

func teamwork(r aitest.Request) aitest.Reply {
	switch {
	case r.Has("You write"):
		return says("A draft")
	case r.Has("You send"):
		return byResults(calls("call_1", "mail", ""), says("Sent"))(r)
	case r.Has("transfer_to_writer"):
		return byResults(calls("call_1", "transfer_to_writer", `{"request": "Write"}`), says("Handed over"))(r)
	case !r.Has("You decide"):
		return says("All done")
	case r.Has("[sender]"):
		return says("DONE")
	case r.Has("[writer]"):
		return says(`"Sender".`)
	}
	return says("writer")
}

const (
	writing = "handoff:writer thinking "
	sending = "handoff:sender thinking waiting tool_call:mail tool_result:mail thinking "
)

func TestStrategies(t *testing.T) {
	b := newBench(t, teamwork)
	for _, c := range []struct{ members, output, events string }{
		{`"strategy": "sequential"`, `"result":"Sent"`, writing + sending},
		{`"strategy": "parallel"`, `"subResults":{"sender":"Sent","writer":"A draft"}`, writing + sending},
		{`"strategy": "handoff"`, `"result":"All done"`, "thinking " + writing + "thinking " + sending + "thinking thinking "},
		{`"strategy": "router", "synthesize": false, "router": {"name": "picker"}`, `"result":"Sent"`, "thinking " + writing + "thinking " + sending + "thinking "},
	} {
		id := b.start(fmt.Sprintf(team, c.members), "Invite Ada")
		live := make(chan any)
		go func() { live <- placed(b.events(id, 0)) }()
		b.approve(id)
		b.work("mail", `{"_state_updates": {"sent": 1}}`)
		b.ends(id, "COMPLETED", c.output, `"context":{"sent":1}`)
		b.wantEvents(id, c.events+"done")
		all := b.events(id, 0)
		if seen := <-live; !reflect.DeepEqual(seen, placed(all)) || !reflect.DeepEqual(placed(b.events(id, 3)), placed(all[3:])) {
			t.Errorf("%s: the events differ with the time or the place at which they are read:\n%s\n%s", c.members, asJSON(seen), asJSON(all))
		}
		if c.members == `"strategy": "sequential"` {
			b.has(b.asked(1), "A draft", "!Invite Ada")
		}
	}

	id := b.start(fmt.Sprintf(team, `"tools": [{"name": "unused"}]`), "Invite Ada")
	b.ends(id, "COMPLETED", "Handed over")
	b.has(b.asked(-1), "A draft")

	id = b.start(fmt.Sprintf(team, `"strategy": "router", "router": {"taskName": "pick"}`), "Invite Ada")
	b.has(b.work("pick", `{"selected_agent": "writer"}`).InputData, `{"prompt":"Invite Ada"}`)
	b.has(b.work("pick", `{"selected_agent": "writer"}`).InputData, "[writer]: A draft")
	b.ends(id, "COMPLETED", "All done")
	b.has(b.asked(-1), "[writer]: A draft")

	id = b.start(fmt.Sprintf(team, `"strategy": "router", "router": {"taskName": "pick"}`), "Invite Ada")
	b.work("pick", `{"selected_agent": "nobody"}`)
	b.ends(id, "FAILED", "nobody")
}

func TestAQuestionInAnyBranchIsToldAtOnce(t *testing.T) {
	b := newBench(t, func(r aitest.Request) aitest.Reply {
		if r.Has("You fetch") {
			return byResults(calls("call_1", "fetch", ""), calls("call_2", "mail", ""), says("Fetched"))(r)
		}
		return teamwork(r)
	})
	id := b.start(`{"name": "pair", MODEL, "strategy": "parallel", "agents": [
		{"name": "fetcher", "instructions": "You fetch", "tools": [{"name": "fetch"}, {"name": "mail", "approvalRequired": true}]},
		{"name": "sender", "instructions": "You send", "tools": [{"name": "mail", "approvalRequired": true}]}]}`, "Go")
	var asked []string
	for event, err := range b.api.AgentEvents(b.ctx, id, 0) {
		if b.must(err); event.Type != model.AgentWaiting {
			continue
		}
		if asked = append(asked, event.PendingTool.TaskRefName); len(asked) == 1 {
			b.work("fetch", `{}`)
			continue
		}
		// Answers that name no task go to the questions in the order in which they were told.
		b.post("/agent/"+id+"/respond", `{"approved": true}`)
		b.post("/agent/"+id+"/respond", `{"approved": false}`)
		b.work("mail", `{}`)
	}
	b.has(asked, `["sender_approval__1","fetcher_approval__2"]`)
	b.ends(id, "COMPLETED", `"fetcher":null`, `"sender":"Sent"`)
}

func TestARetryGoesOnInsideASubAgent(t *testing.T) {
	var mended atomic.Bool
	b := newBench(t, func(r aitest.Request) aitest.Reply {
		if r.Results() > 0 && !mended.Load() {
			return aitest.Reply{Status: 400, Body: `{"error": {"message": "broken"}}`}
		}
		return teamwork(r)
	})
	b.post("/metadata/taskdefs", `[{"name": "sender_llm", "retryCount": 0}]`)
	id := b.start(fmt.Sprintf(team, `"strategy": "sequential"`), "Invite Ada")
	b.approve(id)
	b.work("mail", `{}`)
	b.ends(id, "FAILED")
	mended.Store(true)
	b.post("/workflow/"+id+"/retry", nil)
	harness.Eventually(t, func() error {
		if run, err := b.Workflow(id); err != nil || run.Status != "COMPLETED" {
			return fmt.Errorf("the run is %s: %w", run.Status, err)
		}
		return nil
	})
}

func TestARouterThatIsDoneHearsALateSignal(t *testing.T) {
	b := newBench(t, teamwork)
	id := b.start(fmt.Sprintf(team, `"strategy": "router", "router": {"taskName": "pick"}`), "Invite Ada")
	picking := b.AwaitTask("pick")
	b.must(b.api.SignalAgent(b.ctx, id, "And Grace"))
	b.must(b.Complete(picking, map[string]any{"selected_agent": "DONE"}))
	b.work("pick", `{"selected_agent": "DONE"}`)
	b.ends(id, "COMPLETED", "All done")
	b.has(b.asked(-1), "And Grace")
}

func TestARejectionEndsASequenceAndADeployedAgentCanBeAMember(t *testing.T) {
	b := newBench(t, teamwork)
	b.deploy(`{"name": "sender", MODEL, "instructions": "You send", "tools": [{"name": "mail", "approvalRequired": true}]}`)
	id := b.start(`{"name": "pair", MODEL, "strategy": "sequential", "agents": [{"name": "sender", "external": true}, {"name": "writer", "instructions": "You write"}]}`, "Go")
	b.awaitQuestion(id)
	b.post("/agent/"+id+"/respond", `{"approved": false}`)
	b.ends(id, "COMPLETED", `"finishReason":"rejected"`)
	b.wantEvents(id, "handoff:sender thinking waiting done")
}
