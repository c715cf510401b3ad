package llm

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

// Each body is read by each protocol.
func FuzzAModelsReplyIsSafeToActOn(f *testing.F) {
	deep := strings.Repeat(`{"a":`, jsonv.MaxDepth) + "1" + strings.Repeat("}", jsonv.MaxDepth)
	for _, body := range []string{
		`{"choices":[{"finish_reason":"tool_calls","message":{"content":"ok","reasoning_content":"hm","tool_calls":[` +
			`{"id":"c","function":{"name":"look","arguments":"{\"q\":\"${workflow.input} $${x}\",\"n\":\"[1]\"}"}},{"id":"c","function":{"name":"look"}}]}}]}`,
		`{"status":"completed","output":[{"type":"reasoning","summary":[{"text":"hm"}]},{"type":"function_call","call_id":"\u0000","name":"look","arguments":"{}"}]}`,
		`{"stop_reason":"max_tokens","content":[{"type":"text","text":"{}"},{"type":"tool_use","id":"c","name":"look","input":{"method":"x"}}]}`,
		`{"candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"functionCall":{"name":"other","args":{}},"thoughtSignature":"s"}]}}]}`,
		`{"content":[],"usage":{"input_tokens":9223372036854775807,"cache_read_input_tokens":1,"output_tokens":-1}}`,
		`{"choices":[{"message":{"content":` + strconv.Quote(deep) + `}}]}`,
		`{"choices":[{"message":{"tool_calls":[{"function":{"name":"look","arguments":` + strconv.Quote(deep) + `}}]}}]}`,
	} {
		f.Add(body)
	}
	in := &input{dialogue: dialogue{Tools: []tool{{Name: "look"}}}}
	request := task.Request{
		Task:   &state.Task{},
		Header: func() (*state.Run, error) { return nil, state.ErrDamaged },
		Read:   func(func(graph.Source)) error { return nil },
	}
	f.Fuzz(func(t *testing.T, text string) {
		body, err := jsonv.Decode([]byte(text))
		if err != nil {
			return
		}
		for name, spoken := range protocols {
			reply, err := spoken.reply(body)
			if used := reply.Tokens; used.PromptTokens < 0 || used.CompletionTokens < 0 || used.TotalTokens < used.PromptTokens {
				t.Errorf("%s counts %+v", name, used)
			}
			if err != nil {
				continue
			}
			result := answer{request: request, in: in, reply: reply}.result(t.Context())
			output, err := jsonv.Decode(result.Output)
			if err != nil {
				t.Fatalf("%s gives an output that cannot be read: %v", name, err)
			}
			if !result.Failed {
				checkCalls(t, listAt(output, "toolCalls"), reply)
			}
		}
	})
}

// checkCalls wants a fork to get only whole calls of the offered tool, each under a ref of its own, with nothing to evaluate.
func checkCalls(t *testing.T, calls []any, reply Reply) {
	if len(calls) > 0 && (len(calls) != len(reply.Calls) || reply.finishReason() == finishMaxTokens) {
		t.Errorf("%d of %d calls are to run, after %s", len(calls), len(reply.Calls), reply.finishReason())
	}
	var refs []string
	for _, call := range calls {
		ref := jsonv.Text(call, "taskReferenceName")
		if ref == "" || slices.Contains(refs, ref) || plan.CheckName("", ref) != nil {
			t.Errorf("the ref %q, after %q", ref, refs)
		}
		refs = append(refs, ref)
		if jsonv.Text(call, "name") != "look" || !expr.Compile(at(call, "inputParameters")).Constant() {
			t.Errorf("a fork would run %s", jsonv.Encode(call))
		}
	}
}
