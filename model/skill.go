package model

// TypeSkill is the type of the record that stands for a skill. Definitions cannot use it.
const TypeSkill = "SKILL"

// Skill is a list of tasks that is added to a run, or with Remove the order to drop one.
type Skill struct {
	ID string `json:"id"`
	// Version counts from 1. The highest that a run has accepted wins.
	Version int `json:"version"`
	// Before or After names a task of the run's definition. With neither, the skill runs beside the flow.
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
	// Order ranks the skills of one place, lowest first.
	Order int `json:"order,omitzero"`
	// Optional lets the run go on if the skill fails.
	Optional bool            `json:"optional,omitzero"`
	Tasks    []*WorkflowTask `json:"tasks,omitempty"`
	Remove   bool            `json:"remove,omitzero"`
}

// SkillVerdict is what a run made of a skill.
type SkillVerdict string

// The verdicts. Only the first three change the run.
const (
	SkillAdded          SkillVerdict = "ADDED"
	SkillReplaced       SkillVerdict = "REPLACED"
	SkillRemoved        SkillVerdict = "REMOVED"
	SkillDuplicate      SkillVerdict = "DUPLICATE"
	SkillConflict       SkillVerdict = "CONFLICT"
	SkillStale          SkillVerdict = "STALE"
	SkillAlreadyStarted SkillVerdict = "ALREADY_STARTED"
	SkillTooLate        SkillVerdict = "TOO_LATE"
	SkillInvalid        SkillVerdict = "INVALID"
)

// Accepted reports whether the verdict changed the run's set of skills.
func (v SkillVerdict) Accepted() bool {
	return v == SkillAdded || v == SkillReplaced || v == SkillRemoved
}

// SkillAnswer is a run's answer to one skill.
type SkillAnswer struct {
	ID      string       `json:"id"`
	Version int          `json:"version"`
	Verdict SkillVerdict `json:"verdict"`
	Reason  string       `json:"reason,omitzero"`
}

// SkillStatus says how far a skill has come. In a loop it is that of the latest pass.
type SkillStatus string

// The states of a skill. One that is pending when its run completes or is terminated becomes NOT_RUN.
const (
	SkillStatePending   SkillStatus = "PENDING"
	SkillStateRunning   SkillStatus = "RUNNING"
	SkillStateCompleted SkillStatus = "COMPLETED"
	SkillStateFailed    SkillStatus = "FAILED"
	SkillStateRemoved   SkillStatus = "REMOVED"
	SkillStateNotRun    SkillStatus = "NOT_RUN"
)

// SkillState is the highest version of a skill that a run has accepted, and how it stands.
type SkillState struct {
	ID      string      `json:"id"`
	Version int         `json:"version"`
	State   SkillStatus `json:"state"`
	// Sender is the key, handler or rollout that sent this version, and Time is when, in epoch milliseconds.
	Sender string `json:"sender"`
	Time   int64  `json:"time"`

	Before   string `json:"before,omitzero"`
	After    string `json:"after,omitzero"`
	Order    int    `json:"order"`
	Optional bool   `json:"optional"`
	// Tasks have their references as they were sent; their records are named <id>.<reference>.
	Tasks []*WorkflowTask `json:"tasks,omitempty"`
}
