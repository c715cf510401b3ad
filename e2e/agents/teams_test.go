package agents

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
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
		go func() { live <- b.events(id, 0) }()
		b.approve(id)
		b.work("mail", `{"_state_updates": {"sent": 1}}`)
		b.ends(id, "COMPLETED", c.output, `"context":{"sent":1}`)
		b.wantEvents(id, c.events+"done")
		all := b.events(id, 0)
		if seen := <-live; !reflect.DeepEqual(seen, all) || !reflect.DeepEqual(b.events(id, 3), all[3:]) {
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

func TestARejectionEndsASequenceAndADeployedAgentCanBeAMember(t *testing.T) {
	b := newBench(t, teamwork)
	b.deploy(`{"name": "sender", MODEL, "instructions": "You send", "tools": [{"name": "mail", "approvalRequired": true}]}`)
	id := b.start(`{"name": "pair", MODEL, "strategy": "sequential", "agents": [{"name": "sender", "external": true}, {"name": "writer", "instructions": "You write"}]}`, "Go")
	b.awaitQuestion(id)
	b.post("/agent/"+id+"/respond", `{"approved": false}`)
	b.ends(id, "COMPLETED", `"finishReason":"rejected"`)
	b.wantEvents(id, "handoff:sender thinking waiting done")
}
