package model

// EventHandler says what to do with each message of one event.
type EventHandler struct {
	Name  string `json:"name"`
	Event string `json:"event"`
	// Condition is a script in which $ is the message. Without one, every message matches.
	Condition     string        `json:"condition,omitzero"`
	EvaluatorType string        `json:"evaluatorType,omitzero"`
	Active        bool          `json:"active"`
	Actions       []EventAction `json:"actions"`
}

// ActionType says what an action does, and which of its members holds the details.
type ActionType string

// The types of action. ActionStartAgent is stored, but always fails.
const (
	ActionStartWorkflow   ActionType = "start_workflow"
	ActionCompleteTask    ActionType = "complete_task"
	ActionFailTask        ActionType = "fail_task"
	ActionTerminate       ActionType = "terminate_workflow"
	ActionCancel          ActionType = "cancel_workflow"
	ActionUpdateVariables ActionType = "update_workflow_variables"
	ActionSignal          ActionType = "signal_workflow"
	ActionAddSkill        ActionType = "add_skill"
	ActionStartAgent      ActionType = "start_agent"
)

// Values lists every type of action.
func (ActionType) Values() []ActionType {
	return []ActionType{
		ActionStartWorkflow, ActionCompleteTask, ActionFailTask, ActionTerminate, ActionUpdateVariables, ActionSignal, ActionAddSkill,
		ActionCancel, ActionStartAgent,
	}
}

// EventAction is one effect of a message. Its ${} expressions read the message.
type EventAction struct {
	Action ActionType `json:"action,omitzero"`
	// ExpandInlineJSON lets expressions read into members of the message that hold JSON text.
	ExpandInlineJSON bool                  `json:"expandInlineJSON"`
	StartWorkflow    *StartWorkflowRequest `json:"start_workflow,omitzero"`
	CompleteTask     *TaskAction           `json:"complete_task,omitzero"`
	FailTask         *TaskAction           `json:"fail_task,omitzero"`
	Terminate        *TerminateAction      `json:"terminate_workflow,omitzero"`
	Cancel           *CancelAction         `json:"cancel_workflow,omitzero"`
	UpdateVariables  *VariablesAction      `json:"update_workflow_variables,omitzero"`
	Signal           *Signal               `json:"signal_workflow,omitzero"`
	AddSkill         *SkillAction          `json:"add_skill,omitzero"`
	StartAgent       Object                `json:"start_agent,omitzero"`
}

// Task returns the details of a complete_task or fail_task, and otherwise nil.
func (a *EventAction) Task() *TaskAction {
	switch a.Action {
	case ActionCompleteTask:
		return a.CompleteTask
	case ActionFailTask:
		return a.FailTask
	}
	return nil
}

// Target returns the runs that the action is for, or nil if it has no details or acts on no run.
func (a *EventAction) Target() *RunTarget {
	switch {
	case a.Task() != nil:
		return &a.Task().RunTarget
	case a.Action == ActionTerminate && a.Terminate != nil:
		return &a.Terminate.RunTarget
	case a.Action == ActionCancel && a.Cancel != nil:
		return &a.Cancel.RunTarget
	case a.Action == ActionUpdateVariables && a.UpdateVariables != nil:
		return &a.UpdateVariables.RunTarget
	case a.Action == ActionSignal && a.Signal != nil:
		return &a.Signal.RunTarget
	case a.Action == ActionAddSkill && a.AddSkill != nil:
		return &a.AddSkill.RunTarget
	}
	return nil
}

// RunTarget names one run by its id, or else every open run with a correlation id and, if given, a workflow name.
type RunTarget struct {
	WorkflowID    string `json:"workflowId,omitzero"`
	CorrelationID string `json:"correlationId,omitzero"`
	WorkflowName  string `json:"workflowName,omitzero"`
}

// TaskAction ends the task with TaskID, or else the one with TaskRefName in each targeted run.
type TaskAction struct {
	RunTarget
	TaskRefName           string `json:"taskRefName,omitzero"`
	TaskID                string `json:"taskId,omitzero"`
	Output                Object `json:"output"`
	ReasonForIncompletion string `json:"reasonForIncompletion,omitzero"`
}

// TerminateAction terminates runs.
type TerminateAction struct {
	RunTarget
	TerminationReason string `json:"terminationReason,omitzero"`
}

// VariablesAction overwrites variables by key. Under AppendArray a list gains the new items instead.
type VariablesAction struct {
	RunTarget
	Variables   Object `json:"variables"`
	AppendArray bool   `json:"appendArray"`
}

// SkillAction gives runs a skill, as the signal AddSkill does.
type SkillAction struct {
	RunTarget
	// Skill is a [Skill]. Its members may be expressions, but those in its tasks are left to the run.
	Skill Object `json:"skill"`
}

// EventStatus is what became of a message, or of one action for it.
type EventStatus string

// The statuses of the event log.
const (
	EventCompleted EventStatus = "COMPLETED"
	// EventSkipped is a message for which a handler's condition was false.
	EventSkipped EventStatus = "SKIPPED"
	EventFailed  EventStatus = "FAILED"
	// EventHeld is a task's result that waits for the run to reach the task.
	EventHeld EventStatus = "HELD"
	// EventUnmatched is a message of an event that had no active handler.
	EventUnmatched EventStatus = "UNMATCHED"
	// EventKept is a webhook's delivery for a workflow, which none of its tasks has taken yet.
	EventKept EventStatus = "KEPT"
)

// Values lists every status of the event log.
func (EventStatus) Values() []EventStatus {
	return []EventStatus{EventCompleted, EventSkipped, EventFailed, EventHeld, EventUnmatched, EventKept}
}

// EventLogEntry is one line of the event log.
type EventLogEntry struct {
	MessageID string      `json:"messageId"`
	Event     string      `json:"event"`
	Handler   string      `json:"handler,omitzero"`
	Action    ActionType  `json:"action,omitzero"`
	Status    EventStatus `json:"status"`
	Payload   Raw         `json:"payload"`
	Output    Object      `json:"output"`
	Reason    string      `json:"reason,omitzero"`
	Time      int64       `json:"time"`
}

// PublishRequest hands a message to an event's handlers. A repeated ID has no second effect.
type PublishRequest struct {
	Event   string `json:"event"`
	ID      string `json:"id,omitzero"`
	Payload Raw    `json:"payload,omitzero"`
}

// PublishReply says that a message is stored, or already was.
type PublishReply struct {
	MessageID string `json:"messageId"`
	Duplicate bool   `json:"duplicate"`
}

// ReplayReply counts the messages that were run again.
type ReplayReply struct {
	Replayed int `json:"replayed"`
	// Failed counts those of them that still have a FAILED entry, and Skipped the others that still have a SKIPPED one.
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Unhandled counts the selected messages that were not run, since no active handler is for them.
	Unhandled int `json:"unhandled"`
}

// HandlerTestRequest asks what a handler would do. Handler is a registered one's name, or an EventHandler.
type HandlerTestRequest struct {
	Handler Raw `json:"handler"`
	Payload Raw `json:"payload,omitzero"`
}

// HandlerTestReply holds the actions that a message would cause, with their expressions expanded.
type HandlerTestReply struct {
	Matched bool          `json:"matched"`
	Actions []EventAction `json:"actions"`
	// Reason is the error of a condition that failed.
	Reason string `json:"reason,omitzero"`
}

// EventQueue describes an event that has an active handler, as one node sees it.
type EventQueue struct {
	Provider    string `json:"provider"`
	Destination string `json:"destination"`
	Consuming   bool   `json:"consuming"`
	// Reason says why the node does not consume it.
	Reason string `json:"reason,omitzero"`
}
