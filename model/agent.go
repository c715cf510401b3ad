package model

// The task types of agents.
const (
	TypeAgent       = "AGENT"
	TypeCancelAgent = "CANCEL_AGENT"
	TypeAgentStep   = "AGENT_STEP" // the bookkeeping between the tasks of a compiled agent
)

// AgentRequest names a deployed agent, or brings a config. To start a run it needs a Prompt, Media or a Context.
type AgentRequest struct {
	Name        string `json:"name,omitzero"`
	AgentName   string `json:"agentName,omitzero"` // another spelling of Name
	Version     *int   `json:"version,omitzero"`   // nil is the latest
	AgentConfig Object `json:"agentConfig,omitzero"`

	Prompt    string   `json:"prompt,omitzero"`
	Media     []string `json:"media,omitempty"`
	Context   Object   `json:"context,omitzero"`
	SessionID string   `json:"sessionId,omitzero"`
	// Model and TimeoutSeconds replace the config's, for this run.
	Model          string `json:"model,omitzero"`
	TimeoutSeconds int64  `json:"timeoutSeconds,omitzero"`
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// RunID becomes the domain of the run's worker tasks.
	RunID string `json:"runId,omitzero"`

	// Framework and StaticPlan are read only to be refused.
	Framework  string `json:"framework,omitzero"`
	StaticPlan Raw    `json:"static_plan,omitzero"`
}

// CompiledAgent is the definition that a config stands for.
type CompiledAgent struct {
	WorkflowDef     *WorkflowDef `json:"workflowDef"`
	RequiredWorkers []string     `json:"requiredWorkers"`
}

// AgentReceipt answers a deploy or, with an ExecutionID, a start.
type AgentReceipt struct {
	ExecutionID     string   `json:"executionId,omitzero"`
	AgentName       string   `json:"agentName"`
	RequiredWorkers []string `json:"requiredWorkers"`
}

// AgentSummary is the latest version of a deployed agent.
type AgentSummary struct {
	Name        string   `json:"name"`
	Version     int      `json:"version"`
	Type        string   `json:"type"`
	Tags        []string `json:"tags"`
	Description string   `json:"description"`
	Checksum    string   `json:"checksum"`
	CreateTime  int64    `json:"createTime"`
	UpdateTime  int64    `json:"updateTime"`
}

// AgentStatus says how an agent's run stands. It waits if it, or one of its sub-agents, has an open HUMAN task or message pull.
type AgentStatus struct {
	ExecutionID           string         `json:"executionId"`
	AgentName             string         `json:"agentName"`
	Status                WorkflowStatus `json:"status"`
	IsComplete            bool           `json:"isComplete"`
	IsRunning             bool           `json:"isRunning"`
	IsWaiting             bool           `json:"isWaiting"`
	Output                Object         `json:"output,omitzero"`
	ReasonForIncompletion string         `json:"reasonForIncompletion,omitzero"`
	PendingTool           *PendingTool   `json:"pendingTool,omitzero"`
	StartTime             int64          `json:"startTime"`
	EndTime               int64          `json:"endTime,omitzero"`
}

// PendingTool is the task that an agent waits at.
type PendingTool struct {
	TaskRefName string `json:"taskRefName"`
	TaskID      string `json:"taskId"`
	Title       string `json:"title,omitzero"`
	// ResponseSchema is set for an approval.
	ResponseSchema Object          `json:"response_schema,omitzero"`
	ToolCalls      []AgentToolCall `json:"toolCalls,omitempty"`
	// Content is the text that a guardrail has held back.
	Content Raw `json:"content,omitzero"`
}

// AgentToolCall is a call that a model has asked for.
type AgentToolCall struct {
	Name string `json:"name"`
	Args Object `json:"args"`
}

// AgentSignal is a message for the model's next turn.
type AgentSignal struct {
	Message string `json:"message"`
}

// AgentExecution is an agent's run.
type AgentExecution struct {
	ExecutionID string         `json:"executionId"`
	AgentName   string         `json:"agentName"`
	Version     int            `json:"version"`
	Status      WorkflowStatus `json:"status"`
	StartTime   int64          `json:"startTime"`
	EndTime     int64          `json:"endTime"`
	Input       Object         `json:"input"`
	Output      Object         `json:"output"`
	// TokenUsage leaves out the sub-agents, whose runs the Tasks name.
	TokenUsage  TokenUsage  `json:"tokenUsage,omitzero"`
	Tasks       []AgentTask `json:"tasks,omitempty"`
	CurrentTask *AgentTask  `json:"currentTask,omitzero"`
}

// AgentTask is one attempt of an agent's run.
type AgentTask struct {
	TaskType          string     `json:"taskType"`
	ReferenceTaskName string     `json:"referenceTaskName"`
	Status            TaskStatus `json:"status"`
	SubWorkflowID     string     `json:"subWorkflowId,omitzero"`
	OutputData        Object     `json:"outputData"`
}

// AgentRunSummary is an agent's run as search lists it.
type AgentRunSummary struct {
	WorkflowSummary
	ExecutionID string `json:"executionId"`
	AgentName   string `json:"agentName"`
}

// AgentsPruned counts the runs that were removed.
type AgentsPruned struct {
	Deleted int `json:"deleted"`
}

// The types of an AgentEvent. The last two end a stream.
const (
	AgentThinking      = "thinking"
	AgentToolCalled    = "tool_call"
	AgentToolResult    = "tool_result"
	AgentHandoff       = "handoff"
	AgentWaiting       = "waiting"
	AgentGuardrailPass = "guardrail_pass"
	AgentGuardrailFail = "guardrail_fail"
	AgentCondensed     = "context_condensed"
	AgentError         = "error"
	AgentDone          = "done"
)

// AgentEvent is one event of a run's stream. ExecutionID is that of the sub-agent, if it happened in one.
// ID is 0 for a question from a parallel branch that is sent ahead of its place.
type AgentEvent struct {
	ID            int64        `json:"id"`
	Type          string       `json:"type"`
	ExecutionID   string       `json:"executionId"`
	Timestamp     int64        `json:"timestamp"`
	Content       string       `json:"content,omitzero"`
	ToolName      string       `json:"toolName,omitzero"`
	Args          Object       `json:"args,omitzero"`
	Result        Raw          `json:"result,omitzero"`
	Target        string       `json:"target,omitzero"`
	GuardrailName string       `json:"guardrailName,omitzero"`
	PendingTool   *PendingTool `json:"pendingTool,omitzero"`
	Output        Object       `json:"output,omitzero"`
}
