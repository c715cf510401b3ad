package model

// The task types that ask a language model.
const (
	TypeLLMChatComplete = "LLM_CHAT_COMPLETE"
	TypeLLMTextComplete = "LLM_TEXT_COMPLETE"
)

// TokenUsage counts the tokens that providers have reported.
type TokenUsage struct {
	PromptTokens     int64 `json:"promptTokens"`
	CompletionTokens int64 `json:"completionTokens"`
	TotalTokens      int64 `json:"totalTokens"`
}

// Plus returns the sum of two counts.
func (u TokenUsage) Plus(other TokenUsage) TokenUsage {
	return TokenUsage{u.PromptTokens + other.PromptTokens, u.CompletionTokens + other.CompletionTokens, u.TotalTokens + other.TotalTokens}
}

// ProviderStatuses lists the model providers that a namespace can name.
type ProviderStatuses struct {
	// ManagedByHost is always false.
	ManagedByHost bool             `json:"managedByHost"`
	Providers     []ProviderStatus `json:"providers"`
}

// ProviderStatus says whether a task could use a provider.
type ProviderStatus struct {
	Name       string `json:"name"`
	Protocol   string `json:"protocol"`
	Configured bool   `json:"configured"`
	BaseURL    string `json:"baseUrl,omitzero"`
	// Reachable is set only for an Ollama whose address is configured.
	Reachable *bool `json:"reachable,omitzero"`
}
