package agents

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
)

const guarded = `{"name": "guarded", MODEL, "maxTurns": %d, "guardrails": [%s]}`

func TestGuardrailsOnAReply(t *testing.T) {
	b := newBench(t, func(r aitest.Request) aitest.Reply {
		switch {
		case r.Has("Be discreet"):
			return says(fmt.Sprintf(`{"passed": %t, "reason": "it has a number"}`, !r.Has("555")))
		case r.Has("has failed") && !r.Has("stubborn"):
			return says("I cannot say")
		}
		return says("Call 555")
	})
	const digits = `{"name": "digits", "guardrailType": "regex", "patterns": ["x{9}", "\\d+"], "message": "No ${digits}.", "maxRetries": 1, "onFail": %q}`
	start := func(turns int, guardrail, prompt string) string {
		return b.start(fmt.Sprintf(guarded, turns, guardrail), prompt)
	}

	id := start(9, fmt.Sprintf(digits, "retry"), "Number?")
	b.ends(id, "COMPLETED", "I cannot say")
	b.has(b.asked(-1), "No ${digits}.")
	b.wantEvents(id, "thinking guardrail_fail:digits thinking guardrail_pass:digits done")
	b.ends(start(9, fmt.Sprintf(digits, "retry"), "stubborn"), "FAILED", "digits has failed", "!Call 555")
	b.ends(start(1, fmt.Sprintf(digits, "retry"), "Number?"), "FAILED", "no turn left", "!Call 555")
	id = start(9, fmt.Sprintf(digits, "raise"), "Number?")
	b.ends(id, "FAILED", "!Call 555")
	b.wantEvents(id, "thinking guardrail_fail:digits error")

	id = start(9, fmt.Sprintf(digits, "human"), "Number?")
	b.has(b.awaitQuestion(id), `"content":"Call 555"`)
	b.approve(id)
	b.ends(id, "COMPLETED", "Call 555")
	id = start(9, fmt.Sprintf(digits, "human"), "Number?")
	b.awaitQuestion(id)
	b.post("/agent/"+id+"/respond", `{"approved": false}`)
	b.ends(id, "FAILED", "upheld", "!Call 555")

	b.ends(start(9, `{"name": "policy", "guardrailType": "llm", "policy": "Be discreet"}`, "Number?"), "COMPLETED", "I cannot say")
	b.has(b.asked(-1), "I cannot say", "!it has a number")

	id = start(9, `{"name": "redact", "guardrailType": "custom", "taskName": "redact", "onFail": "fix"},`+fmt.Sprintf(digits, "raise"), "Number?")
	b.has(b.work("redact", `{"passed": false, "on_fail": "fix", "fixed_output": "Call us"}`).InputData, `{"content":"Call 555","iteration":1}`)
	b.ends(id, "COMPLETED", `"result":"Call us"`)

	id = start(9, `{"name": "mute", "guardrailType": "external", "onFail": "raise"}`, "Number?")
	b.work("mute", `{}`)
	b.ends(id, "FAILED", "no verdict")
}

func TestGuardrailsOnAToolsResult(t *testing.T) {
	b := newBench(t, byResults(calls("a", "read", `{"file": "notes"}`), says("Read.")))
	const config = `{"name": "reader", MODEL, "tools": [{"name": "read", "guardrails": [{"name": "no_key", "position": "output", "guardrailType": "regex", "patterns": ["key"]}]}]}`
	id := b.start(config, "Go")
	b.work("read", `{"text": "the key is 7"}`)
	b.ends(id, "FAILED", "no_key has failed")
	b.has(b.asked(-1), "!the key is")
	for _, output := range []string{`{"result": "nothing", "_state_updates": {"key": 1}}`, `{"error": "Output blocked by guardrail 'no_key'", "blocked": true}`} {
		id = b.start(config, "Go")
		b.work("read", output)
		b.ends(id, "COMPLETED", "Read.")
	}
}

func TestGuardrailsOnAPromptAndOnCalls(t *testing.T) {
	b := newBench(t, byResults(calls("a", "sql", `{"query": "DROP\nTABLE t"}`), calls("b", "sql", `{"query": "SELECT 1"}`), says("One.")))
	const config = `{"name": "analyst", MODEL,
		"guardrails": [{"name": "polite", "position": "input", "guardrailType": "regex", "mode": "allow", "patterns": ["(?i)please"]}],
		"tools": [{"name": "sql", "guardrails": [{"name": "no_drop", "position": "input", "guardrailType": "regex", "patterns": ["DROP\\s+TABLE"]}]}]}`
	b.ends(b.start(config, "Now"), "FAILED", "polite has failed")
	if len(b.provider.Requests()) > 0 {
		t.Error("the model saw a prompt that was turned down")
	}
	id := b.start(config, "Please")
	b.has(b.work("sql", `{}`).InputData, "SELECT 1")
	b.ends(id, "COMPLETED", "One.")
	b.has(b.asked(1), "no_drop has failed")
}
