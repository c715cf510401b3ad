package model

import "slices"

// The task types that the server knows. Any other type is a worker task queued under that type.
const (
	TypeSimple          = "SIMPLE"
	TypeSwitch          = "SWITCH"
	TypeDecision        = "DECISION"
	TypeForkJoin        = "FORK_JOIN"
	TypeForkJoinDynamic = "FORK_JOIN_DYNAMIC"
	TypeFork            = "FORK" // the record that either fork leaves in a run
	TypeJoin            = "JOIN"
	TypeExclusiveJoin   = "EXCLUSIVE_JOIN"
	TypeDoWhile         = "DO_WHILE"
	TypeSubWorkflow     = "SUB_WORKFLOW"
	TypeStartWorkflow   = "START_WORKFLOW"
	TypeDynamic         = "DYNAMIC"
	TypeWait            = "WAIT"
	TypeHuman           = "HUMAN"
	TypeSetVariable     = "SET_VARIABLE"
	TypeTerminate       = "TERMINATE"
	TypeNoop            = "NOOP"
	TypeInline          = "INLINE"
	TypeLambda          = "LAMBDA"
	TypeJQ              = "JSON_JQ_TRANSFORM"
	TypeHTTP            = "HTTP"
	TypeEvent           = "EVENT"
	TypeKafkaPublish    = "KAFKA_PUBLISH"
	TypePull            = "PULL_WORKFLOW_MESSAGES"
	TypeAwaitWorkflow   = "AWAIT_WORKFLOW"
	TypeWaitForWebhook  = "WAIT_FOR_WEBHOOK"
)

// WorkflowTask is one step of a workflow definition.
type WorkflowTask struct {
	Name                           string                        `json:"name"`
	TaskReferenceName              string                        `json:"taskReferenceName"`
	Description                    *string                       `json:"description,omitzero"`
	Type                           string                        `json:"type"`
	InputParameters                Object                        `json:"inputParameters"`
	Optional                       bool                          `json:"optional"`
	Permissive                     bool                          `json:"permissive"`
	AsyncComplete                  bool                          `json:"asyncComplete"`
	StartDelay                     int64                         `json:"startDelay"` // seconds
	RetryCount                     *int                          `json:"retryCount,omitzero"`
	RateLimited                    *bool                         `json:"rateLimited,omitzero"`
	TaskDefinition                 *TaskDef                      `json:"taskDefinition,omitzero"`
	EvaluatorType                  *string                       `json:"evaluatorType,omitzero"`
	Expression                     *string                       `json:"expression,omitzero"`
	CaseValueParam                 *string                       `json:"caseValueParam,omitzero"`
	CaseExpression                 *string                       `json:"caseExpression,omitzero"`
	ScriptExpression               *string                       `json:"scriptExpression,omitzero"`
	DecisionCases                  DecisionCases                 `json:"decisionCases"`
	DefaultCase                    []*WorkflowTask               `json:"defaultCase"`
	ForkTasks                      [][]*WorkflowTask             `json:"forkTasks"`
	JoinOn                         []string                      `json:"joinOn"`
	JoinStatus                     *string                       `json:"joinStatus,omitzero"`
	JoinMode                       JoinMode                      `json:"joinMode,omitzero"`
	DefaultExclusiveJoinTask       []string                      `json:"defaultExclusiveJoinTask"`
	DynamicTaskNameParam           *string                       `json:"dynamicTaskNameParam,omitzero"`
	DynamicForkTasksParam          *string                       `json:"dynamicForkTasksParam,omitzero"`
	DynamicForkTasksInputParamName *string                       `json:"dynamicForkTasksInputParamName,omitzero"`
	DynamicForkJoinTasksParam      *string                       `json:"dynamicForkJoinTasksParam,omitzero"`
	LoopCondition                  *string                       `json:"loopCondition,omitzero"`
	LoopOver                       []*WorkflowTask               `json:"loopOver"`
	Items                          *string                       `json:"items,omitzero"`
	Sink                           *string                       `json:"sink,omitzero"`
	OnStateChange                  map[string][]StateChangeEvent `json:"onStateChange"`
	CacheConfig                    *CacheConfig                  `json:"cacheConfig,omitzero"`
	Metadata                       Object                        `json:"metadata"`
	SubWorkflowParam               *SubWorkflowParam             `json:"subWorkflowParam,omitzero"`
	// Tasks are the members of a DAG, and DependsOn names those that a member needs.
	Tasks     []*WorkflowTask `json:"tasks,omitempty"`
	DependsOn []string        `json:"dependsOn,omitempty"`
	// Compensate undoes the task's effect, if its run fails or is cancelled.
	Compensate *WorkflowTask `json:"compensate,omitzero"`
}

// NewWorkflowTask returns a task in which every field has its default.
func NewWorkflowTask() *WorkflowTask { return &WorkflowTask{Type: TypeSimple} }

// Children returns the task lists that t's type gives a meaning to: a switch's
// cases and then its default case, a fork's branches, or a loop's body.
func (t *WorkflowTask) Children() [][]*WorkflowTask {
	switch t.Type {
	case TypeSwitch, TypeDecision:
		lists := make([][]*WorkflowTask, 0, len(t.DecisionCases)+1)
		for _, c := range t.DecisionCases {
			lists = append(lists, c.Tasks)
		}
		return append(lists, t.DefaultCase)
	case TypeForkJoin:
		return t.ForkTasks
	case TypeDoWhile, TypeForEach:
		return [][]*WorkflowTask{t.LoopOver}
	case TypeDAG:
		return slices.Collect(slices.Chunk(t.Tasks, 1))
	}
	return nil
}

// StateChangeEvent is stored with a task and has no effect.
type StateChangeEvent struct {
	Type    *string `json:"type,omitzero"`
	Payload Object  `json:"payload,omitzero"`
}

// SubWorkflowParam says which workflow a SUB_WORKFLOW task starts.
type SubWorkflowParam struct {
	Name                *string             `json:"name,omitzero"`
	Version             *int                `json:"version,omitzero"` // nil or 0 is the latest
	TaskToDomain        map[string]string   `json:"taskToDomain,omitzero"`
	IdempotencyKey      *string             `json:"idempotencyKey,omitzero"`
	IdempotencyStrategy IdempotencyStrategy `json:"idempotencyStrategy,omitzero"`
	Priority            Raw                 `json:"priority,omitzero"` // a number or an expression
	WorkflowDefinition  *InlineDefinition   `json:"workflowDefinition,omitzero"`
	Labels              map[string]string   `json:"labels,omitempty"` // values may be expressions
	// Namespace is that of a workflow which is shared with the caller's. It may be an expression.
	Namespace string `json:"namespace,omitzero"`
}
