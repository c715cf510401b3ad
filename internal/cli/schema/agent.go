package schema

import "github.com/attacca-engine/attacca/model"

// Package agent reads a config key by key, so these types only describe one.

type agentConfig struct {
	Name            string           `json:"name" help:"Letters, digits, _ and -. It is the workflow's name." required:""`
	Description     string           `json:"description" help:"What a router is told of the agent."`
	Model           string           `json:"model" help:"provider/model. By default the enclosing agent's."`
	BaseURL         string           `json:"baseUrl" help:"An address in place of the provider's."`
	Instructions    string           `json:"instructions" help:"The system message."`
	Tools           []agentTool      `json:"tools"`
	Guardrails      []agentGuardrail `json:"guardrails"`
	Agents          []agentConfig    `json:"agents"`
	External        bool             `json:"external" help:"This sub-agent is deployed by itself."`
	Strategy        strategy         `json:"strategy" help:"How the sub-agents work together. By default handoff."`
	Router          model.Object     `json:"router" help:"A config, or the taskName of a worker, that chooses the next sub-agent."`
	Synthesize      bool             `json:"synthesize" help:"False keeps the model from writing the result of its sub-agents."`
	MaxTurns        int              `json:"maxTurns" help:"By default 100."`
	TimeoutSeconds  int              `json:"timeoutSeconds"`
	TokenBudget     int              `json:"tokenBudget" help:"The most tokens that it and its sub-agents may use."`
	MaxTokens       int              `json:"maxTokens" help:"For each call of the model."`
	Temperature     float64          `json:"temperature"`
	ReasoningEffort string           `json:"reasoningEffort"`
	ThinkingConfig  model.Object     `json:"thinkingConfig" help:"enabled and budgetTokens."`
	OutputType      model.Object     `json:"outputType" help:"The schema that the reply must fit."`
	Memory          model.Object     `json:"memory" help:"The messages that are put before the prompt."`
	StopWhen        model.Object     `json:"stopWhen" help:"The taskName of a worker that may end the loop."`
	Termination     model.Object     `json:"termination"`
	Callbacks       []model.Object   `json:"callbacks" help:"Each has a position and a taskName."`
	Credentials     []string         `json:"credentials" help:"The secrets that the workers of its tools get."`
	Assignees       []string         `json:"assignees" help:"Who may answer its approvals and questions."`
	MaskedFields    []string         `json:"maskedFields"`
	Metadata        model.Object     `json:"metadata"`
}

type agentTool struct {
	Name              string           `json:"name" required:""`
	Description       string           `json:"description"`
	InputSchema       model.Object     `json:"inputSchema"`
	ToolType          toolType         `json:"toolType" help:"By default worker."`
	Config            model.Object     `json:"config" help:"Such as an HTTP tool's url, or an MCP tool's server_url."`
	ApprovalRequired  bool             `json:"approvalRequired"`
	Guardrails        []agentGuardrail `json:"guardrails"`
	TimeoutSeconds    int              `json:"timeoutSeconds"`
	RetryCount        int              `json:"retryCount"`
	RetryDelaySeconds int              `json:"retryDelaySeconds"`
	RetryPolicy       retryPolicy      `json:"retryPolicy"`
}

type agentGuardrail struct {
	Name          string        `json:"name" required:""`
	GuardrailType guardrailType `json:"guardrailType" help:"By default custom."`
	Position      string        `json:"position" help:"output or input. By default an agent's reply is checked, and a tool's arguments."`
	OnFail        onFail        `json:"onFail" help:"By default retry."`
	MaxRetries    int           `json:"maxRetries" help:"By default 3."`
	Patterns      []string      `json:"patterns" help:"For regex, in RE2's syntax."`
	Mode          string        `json:"mode" help:"For regex: block, which is the default, or allow."`
	Message       string        `json:"message" help:"For regex: what the model is told."`
	Policy        string        `json:"policy" help:"For llm."`
	Model         string        `json:"model" help:"For llm."`
	MaxTokens     int           `json:"maxTokens" help:"For llm."`
	TaskName      string        `json:"taskName" help:"For custom and external: the worker that judges."`
}

type (
	strategy      string
	toolType      string
	retryPolicy   string
	guardrailType string
	onFail        string
)

func (strategy) Values() []strategy { return []strategy{"handoff", "router", "sequential", "parallel"} }
func (toolType) Values() []toolType {
	return []toolType{"worker", "http", "mcp", "agent_tool", "human"}
}
func (onFail) Values() []onFail { return []onFail{"retry", "raise", "fix", "human"} }

func (retryPolicy) Values() []retryPolicy {
	return []retryPolicy{"linear_backoff", "fixed", "exponential_backoff"}
}

func (guardrailType) Values() []guardrailType {
	return []guardrailType{"custom", "external", "regex", "llm"}
}
