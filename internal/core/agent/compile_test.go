package agent

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

func configWith(members string) model.Object {
	return model.Object(`{"name":"a","model":"openai/m",` + members + `}`)
}

const members = `"agents":[{"name":"b"},{"name":"c-d"}]`

func TestWhatCannotBeCarriedOutIsRefusedByName(t *testing.T) {
	nested := `"maxTurns":1`
	for range maxNesting + 1 {
		nested = `"agents":[{"name":"n",` + nested + `}]`
	}
	for given, want := range map[string]string{
		`"strategy":"swarm",` + members: `agentConfig.strategy: "swarm" is not supported`,
		`"requiredTools":["t"]`:         "agentConfig.requiredTools: is not supported",
		`"assignees":[]`:                "assignees: must be a list of names",
		`"strategy":"parallel","callbacks":[{"position":"before_model","taskName":"w"}],` + members: "calls no model itself",
		`"agents":[{"name":"b","external":true,"tokenBudget":5}]`:                                   "tokenBudget: is not supported on an external agent",
		`"maxTurn":3`:  "agentConfig.maxTurn: is not supported",
		`"maxTurns":0`: "maxTurns: must be a whole number",
		`"instructions":{"type":"prompt_template"}`:                                 "prompt templates are not supported",
		`"metadata":{"_framework_passthrough":true}`:                                "framework",
		`"agents":[{"name":"b","_framework":"skill"}]`:                              `agents[0]._framework: the framework "skill"`,
		`"agents":[{"name":"b","model":"gpt"}]`:                                     "agents[0].model: must be provider/model",
		`"agents":[{"name":"b.c"}]`:                                                 "agents[0].name",
		`"agents":[{"name":"b"},{"name":"b"}]`:                                      `two are named "b"`,
		`"strategy":"router",` + members:                                            "router: is required",
		`"strategy":"parallel","outputType":{"className":"C"},` + members:           "outputType: is not supported",
		`"strategy":"sequential","tools":[{"name":"t"}],` + members:                 "tools: is not supported beside the strategy sequential",
		`"termination":{"type":"or","conditions":[{"type":"token_usage"}]}`:         "conditions[0].type: token_usage",
		`"tools":[{"name":"t","toolType":"generate_image"}]`:                        `tools[0].toolType: "generate_image" is not supported`,
		`"tools":[{"name":"t","maxCalls":1}]`:                                       "tools[0].maxCalls: is not supported",
		`"tools":[{"name":"t","approvalRequired":"yes"}]`:                           "approvalRequired: must be true or false",
		`"tools":[{"name":"HTTP"}]`:                                                 "HTTP is a built-in task type",
		`"tools":[{"name":"t"},{"name":"t"}]`:                                       `two are named "t"`,
		`"tools":[{"name":"t","toolType":"http","config":{"url":"http://h/{id}"}}]`: "config.url: placeholders",
		`"tools":[{"name":"t","toolType":"agent_tool"}]`:                            "config.agentConfig: is required",
		`"guardrails":[{"name":"g","guardrailType":"regex","patterns":["(?=x)"]}]`:  "patterns[0]: is no regular expression",
		`"tools":[` + strings.Repeat(`{"name":"t"},`, maxObjects) + `{}]`:           "more than 5000",
		nested: "nested more than 8 deep",
	} {
		if _, err := Compile(configWith(given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s: got %v, want %q", given, err, want)
		}
	}
}

const everything = `"description":"${x}","instructions":"${x","handoffs":[],"enablePlanning":false,
	"callbacks":[{"position":"before_agent","taskName":"w"},{"position":"after_tool","taskName":"w"}],
	"guardrails":[{"name":"${g}","guardrailType":"llm","policy":"${p}","onFail":"human"},{"name":"g","position":"input"}]`

var sound = []string{
	`"maxTurns":1`,
	everything + `,"stopWhen":{"taskName":"s"},"tools":[{"name":"t","approvalRequired":true,"guardrails":[{"name":"g","onFail":"human"}]},
		{"name":"m","toolType":"mcp","config":{"server_url":"http://h","headers":{"A":"${KEY}"}}}],` + members,
	`"assignees":["${a}"],"maskedFields":["m"],"callbacks":[{"position":"before_model","taskName":"w"}],"tools":[{"name":"h","toolType":"human"},
		{"name":"t","guardrails":[{"name":"g","position":"output","onFail":"human"}]}]`,
	`"callbacks":[{"position":"before_model","taskName":"w"}],` + members,
	everything + `,"strategy":"sequential",` + members,
	everything + `,"strategy":"parallel",` + members,
	everything + `,"strategy":"handoff","termination":{"type":"stop_message"},` + members,
	everything + `,"strategy":"router","router":{"taskName":"r"},` + members,
}

// Whatever compiles must be a definition that the server accepts.
func FuzzCompile(f *testing.F) {
	for _, given := range sound {
		if _, err := Compile(configWith(given)); err != nil {
			f.Errorf("%s: %v", given, err)
		}
		f.Add([]byte(configWith(given)))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		var config model.Object
		if config.UnmarshalJSON(source) != nil {
			return
		}
		if compiled, err := Compile(config); err == nil {
			if err := validate.Workflow(compiled.Def, validate.Options{}).Err(); err != nil {
				t.Error(err)
			}
		}
	})
}
