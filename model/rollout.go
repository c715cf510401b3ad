package model

// RolloutRequest asks to give a skill to the runs of a workflow, or to upgrade them to a version.
type RolloutRequest struct {
	Name         string `json:"name"`
	WorkflowName string `json:"workflowName"`
	// Exactly one of Skill and Version is set.
	Skill   *Skill `json:"skill,omitzero"`
	Version *int   `json:"version,omitzero"`
	// Query narrows the runs, in the language of workflow search.
	Query string `json:"query,omitzero"`
	// Percent, from 0 to 100, picks a stable subset of them. Nil is 100.
	Percent *int `json:"percent,omitzero"`
	// IncludeFuture also gives the skill to each new run, before its first task.
	IncludeFuture bool `json:"includeFuture"`
	// HaltAfterFailures, unless 0, is how many failures of the skill halt the rollout.
	HaltAfterFailures int `json:"haltAfterFailures,omitzero"`
	// DryRun only counts what the present runs would answer.
	DryRun bool `json:"dryRun"`
}

// RolloutState says whether a rollout gives its skill.
type RolloutState string

// The states of a rollout. One that includes future runs is never DONE.
const (
	RolloutRunning RolloutState = "RUNNING"
	RolloutDone    RolloutState = "DONE"
	RolloutPaused  RolloutState = "PAUSED"
	RolloutHalted  RolloutState = "HALTED"
)

// Values lists every state of a rollout.
func (RolloutState) Values() []RolloutState {
	return []RolloutState{RolloutRunning, RolloutDone, RolloutPaused, RolloutHalted}
}

// Rollout is a request and how far it has come.
type Rollout struct {
	RolloutRequest
	State RolloutState `json:"state"`
	// Counts holds each run once, under its verdict.
	Counts map[SkillVerdict]int `json:"counts"`
	// Reasons says why runs did not take the skill or the version, commonest first. It keeps the first ten of each verdict.
	Reasons []RolloutReason `json:"reasons"`
	// Failures counts the skill's failures since the rollout was created or resumed.
	Failures   int   `json:"failures"`
	CreateTime int64 `json:"createTime"`
}

// RolloutReason counts the runs that gave one verdict for one reason.
type RolloutReason struct {
	Verdict SkillVerdict `json:"verdict"`
	Reason  string       `json:"reason"`
	Count   int          `json:"count"`
}

// RolloutPercent raises a rollout's percent.
type RolloutPercent struct {
	Percent *int `json:"percent"`
}
