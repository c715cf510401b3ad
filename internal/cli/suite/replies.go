package suite

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/model"
)

// reply is what a provider would have made of the mock. The calls' ids become reference names, so they are the same each time.
func (u *turn) reply() llm.Reply {
	tokens := model.Value(u.Tokens)
	reply := llm.Reply{
		Text:   model.Value(u.Text),
		Tokens: model.TokenUsage{PromptTokens: tokens.Prompt, CompletionTokens: tokens.Completion, TotalTokens: tokens.Prompt + tokens.Completion},
	}
	for i, call := range u.ToolCalls {
		arguments, _ := call.Arguments.MarshalJSON()
		reply.Calls = append(reply.Calls, llm.ToolCall{ID: fmt.Sprintf("call_%d_%d", u.number, i+1), Name: call.Name, Arguments: string(arguments)})
	}
	return reply
}
