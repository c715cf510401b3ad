package decider

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	expression = "${workflow.secrets.key}"
	disarmed   = "${foreign.secrets.key}"
)

// echoing defines a workflow that names the secret, and whose last task returns what it is handed for a template.
func echoing(t *testing.T, first, template string) *player {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, inputTemplate: {token: "` + expression + `"}, tasks: [` + first +
		`, {ref: echo, type: INLINE, inputParameters: {expression: "$.s", s: "` + template + `"}}]}`)
	return p
}

func (p *player) mustEcho(want string) {
	p.t.Helper()
	if got := p.play("output echo"); got != `{"result":"`+want+`"}` {
		p.t.Errorf("the task was handed %s, want %s", got, want)
	}
}

func TestAnInputNeverBecomesASecret(t *testing.T) {
	for _, c := range []struct {
		name, input, template, want string
		inherited                   []string
	}{
		{name: "whole", input: `{"s":"a ` + expression + `"}`, template: "${workflow.input.s}", want: "a " + disarmed},
		{name: "escaped", input: `{"s":"\u0024{workflow.secrets.key}"}`, template: "${workflow.input.s}.", want: disarmed + "."},
		{name: "in two parts", input: `{"s":"${workflow.secrets.k","t":"ey}"}`, template: "${workflow.input.s}${workflow.input.t}", want: disarmed},
		{name: "another is kept", input: `{"s":"${workflow.secrets.keys}"}`, template: "${workflow.input.s}", want: "${workflow.secrets.keys}"},
		{name: "a default works", input: `{"s":"` + expression + `"}`, template: "${workflow.input.token}", want: "hunter2"},
		{name: "a default is sent back", input: `{"token":"` + expression + `"}`, template: "${workflow.input.token}", want: "hunter2"},
		{name: "a parent passes its own", input: `{"s":"` + expression + `"}`, template: "${workflow.input.s}", want: "hunter2", inherited: []string{"key"}},
		{name: "a parent passes data", input: `{"s":"` + expression + `"}`, template: "${workflow.input.s}", want: disarmed, inherited: []string{"other"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			const key = epoch << state.KeyCounterBits
			p := echoing(t, "{ref: first, type: NOOP}", c.template)
			begin := &Begin{Key: key, ID: state.RunID(key, 0), Plan: p.plan, Request: &model.StartWorkflowRequest{Input: model.Object(c.input)}}
			if c.inherited != nil {
				begin.Launch = &state.Launch{Relation: state.Detached, Secrets: c.inherited}
			}
			p.do(begin)
			p.mustEcho(c.want)
		})
	}
}

func TestOnlyAWorkerMayNameASecretInItsResult(t *testing.T) {
	const yaml, output = `{s: "` + expression + `"}`, "${first.output.s}"
	sent := model.Object(`{"s":"` + expression + `"}`)
	plays := func(commands ...string) func(*player) {
		return func(p *player) { p.play(strings.Join(commands, " ")) }
	}
	for _, c := range []struct {
		name, first, template, want string
		send                        func(*player)
	}{
		{"a worker", "{ref: first}", output, "hunter2", plays("complete first", yaml)},
		{"an answer", "{ref: first, type: WAIT}", output, disarmed, plays("complete first", yaml)},
		{"an event", "{ref: first}", output, disarmed, plays("event first", yaml)},
		{"a variable", "{ref: first}", "${workflow.variables.s}", disarmed, func(p *player) {
			p.play("set " + yaml)
			p.play("complete first {}")
		}},
		{"a signal", "{ref: first, type: PULL_WORKFLOW_MESSAGES}", "${first.output.messages[0].payload.s}", disarmed, func(p *player) {
			p.do(&Deliver{Signals: []*model.Signal{{Payload: sent}}})
		}},
		{"a reply", `{ref: first, type: HTTP, inputParameters: {uri: "http://site.invalid"}}`, output, disarmed, func(p *player) {
			p.claim("first")
			p.do(&Called{Claim: p.named("first"), Output: sent})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := echoing(t, c.first, c.template)
			p.play("start")
			c.send(p)
			p.mustEcho(c.want)
		})
	}
}
