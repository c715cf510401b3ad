package model

// MaxSignals is the length of the longest list of signals.
const MaxSignals = 1000

// SignalAddSkill names the signal whose payload is a [Skill]. It is never queued, and it reaches failed runs too.
const SignalAddSkill = "AddSkill"

// Signal is a named message for running workflows.
type Signal struct {
	RunTarget
	Name string `json:"name"`
	// ID, if set, makes a repeat harmless: a run accepts each id once.
	ID      string `json:"id,omitzero"`
	Payload Object `json:"payload"`
	// Start starts a run, with the signal and its CorrelationID, if none is open.
	Start *StartWorkflowRequest `json:"start,omitzero"`
}

// SignalVerdict is what became of a signal.
type SignalVerdict string

// The verdicts on a signal.
const (
	SignalAccepted SignalVerdict = "ACCEPTED"
	// SignalDuplicate means that the run has accepted the same id before.
	SignalDuplicate SignalVerdict = "DUPLICATE"
	SignalNotFound  SignalVerdict = "NOT_FOUND"
	SignalEnded     SignalVerdict = "ENDED"
	// SignalFull means that there is no room now. The same signal may be accepted later.
	SignalFull    SignalVerdict = "FULL"
	SignalInvalid SignalVerdict = "INVALID"
)

// Values lists every verdict on a signal.
func (SignalVerdict) Values() []SignalVerdict {
	return []SignalVerdict{SignalAccepted, SignalDuplicate, SignalNotFound, SignalEnded, SignalFull, SignalInvalid}
}

// SignalAnswer is the verdict on one signal.
type SignalAnswer struct {
	Verdict    SignalVerdict `json:"verdict"`
	WorkflowID string        `json:"workflowId,omitzero"`
	Reason     string        `json:"reason,omitzero"`
	// Skill is the run's answer to the skill of an accepted AddSkill.
	Skill *SkillAnswer `json:"skill,omitzero"`
}

// WorkflowMessage is a signal as a PULL_WORKFLOW_MESSAGES task outputs it.
type WorkflowMessage struct {
	ID         string `json:"id"`
	WorkflowID string `json:"workflowId"`
	Name       string `json:"name,omitzero"`
	Payload    Object `json:"payload"`
	// ReceivedAt is in RFC 3339, and UTC.
	ReceivedAt string `json:"receivedAt"`
}

// PulledMessages is the output of a PULL_WORKFLOW_MESSAGES task.
type PulledMessages struct {
	Messages []WorkflowMessage `json:"messages"`
	Count    int               `json:"count"`
}
