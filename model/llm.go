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

// Conversation is what a chat or text task sends its model, and the reply.
type Conversation struct {
	TaskID   string                `json:"taskId"`
	Provider string                `json:"llmProvider"`
	Model    string                `json:"model"`
	Messages []ConversationMessage `json:"messages"`
	// Condensed counts the turns that a summary among the Messages stands for.
	Condensed int `json:"condensed,omitzero"`
	// Reply is nil until there is one.
	Reply *ConversationMessage `json:"reply,omitzero"`
}

// ConversationMessage is one message of a Conversation.
type ConversationMessage struct {
	// Role is system, user, assistant or tool.
	Role      string             `json:"role"`
	Text      string             `json:"text"`
	Media     []string           `json:"media,omitempty"`
	ToolCalls []ConversationCall `json:"toolCalls,omitempty"`
	// CallID and Name say which call a tool's message answers.
	CallID string `json:"callId,omitzero"`
	Name   string `json:"name,omitzero"`
	Failed bool   `json:"failed,omitzero"`
	// TaskID is the task that it comes from, unless that is the chat's input.
	TaskID string `json:"taskId,omitzero"`
}

// ConversationCall is a model's call of a tool.
type ConversationCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments Object `json:"arguments"`
}

// TokenStats sums up the tokens of the runs that started in a span of time, and have not been removed.
type TokenStats struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	TokenUsage
	// Workflows count only their own tasks' tokens, so that they add up to the whole. The largest comes first.
	Workflows []WorkflowTokens `json:"workflows"`
}

// WorkflowTokens is one workflow's part of TokenStats.
type WorkflowTokens struct {
	Name string `json:"name"`
	// Runs counts those that have used any.
	Runs int64 `json:"runs"`
	TokenUsage
}
