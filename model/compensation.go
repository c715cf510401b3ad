package model

// Compensation says how far the undoing of a run's tasks has come. It is empty if there was nothing to undo.
type Compensation string

// The states of a Compensation.
const (
	CompensationRunning   Compensation = "RUNNING"
	CompensationCompleted Compensation = "COMPLETED"
	CompensationFailed    Compensation = "FAILED"
)

// Values lists every state.
func (Compensation) Values() []Compensation {
	return []Compensation{CompensationRunning, CompensationCompleted, CompensationFailed}
}

// DefaultGraceSeconds is how long a run that winds down waits for the tasks that workers hold.
const DefaultGraceSeconds = 300

// CancelAction cancels runs. GraceSeconds is DefaultGraceSeconds if it is nil.
type CancelAction struct {
	RunTarget
	Reason       string `json:"reason,omitzero"`
	GraceSeconds *int64 `json:"graceSeconds,omitzero"`
}

// CompensatesOnFailure is true unless the definition says otherwise.
func (d *WorkflowDef) CompensatesOnFailure() bool {
	return d.CompensateOnFailure == nil || *d.CompensateOnFailure
}
