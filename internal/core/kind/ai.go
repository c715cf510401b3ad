package kind

import (
	"slices"

	"github.com/attacca-engine/attacca/model"
)

// aiKinds are the rows with the trait AI.
var aiKinds = slices.Concat(
	chatKinds,
	mcpKinds,
	vectorKinds,
	mediaKinds,
	agentKinds,
)

// The inputs that name a model.
var (
	providerInput = Input{Key: "llmProvider", Label: "Provider", Control: "suggest", Required: true, Options: []string{"openai", "anthropic", "google_gemini", "mistral", "ollama"}}
	modelInput    = Input{Key: "model", Label: "Model", Required: true}
)

var chatKinds = []*Kind{
	{Type: model.TypeLLMChatComplete, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Chat with a model", Summary: "Asks a language model for its next message", Ref: "chat",
		Inputs: []Input{
			providerInput, modelInput,
			{Key: "instructions", Label: "Instructions"},
			{Key: "userInput", Label: "User's message"},
			{Key: "messages", Label: "Messages", Control: "value"},
			{Key: "tools", Label: "Tools", Control: "value"},
			{Key: "maxTokens", Label: "Longest reply (tokens)", Control: "amount", Example: "8192"},
			{Key: "jsonOutput", Label: "Reply in JSON", Control: "toggle"},
		},
		Outputs: []string{"result", "finishReason", "toolCalls", "tokenUsed"},
	}},
	{Type: model.TypeLLMTextComplete, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Prompt a model", Summary: "Has a language model follow one prompt", Ref: "text", Advanced: true,
		Inputs: []Input{
			providerInput, modelInput,
			{Key: "prompt", Label: "Prompt"},
			{Key: "promptVariables", Label: "Variables", Control: "members"},
			{Key: "maxTokens", Label: "Longest reply (tokens)", Control: "amount", Example: "8192"},
			{Key: "jsonOutput", Label: "Reply in JSON", Control: "toggle"},
		},
		Outputs: []string{"result", "finishReason", "tokenUsed"},
	}},
}

// withoutAI is a flag in a Version, and so in the stamp of a plan: its run leaves the types with the trait AI to workers.
const withoutAI Version = 1 << 16

// WithoutAI returns the version as a server sees it that leaves the AI types to workers.
func (v Version) WithoutAI() Version { return v | withoutAI }

// Number returns the version without its flag.
func (v Version) Number() Version { return v &^ withoutAI }

// has reports whether a row is in the table as of the version.
func (v Version) has(k *Kind) bool {
	return k.Since <= v.Number() && (v&withoutAI == 0 || !k.Is(AI))
}
