package model

// UpgradeRequest asks to move a run to another version of its own workflow, in place.
type UpgradeRequest struct {
	Version *int `json:"version"`
	// DryRun gives the same answer or refusal, and changes nothing.
	DryRun bool `json:"dryRun"`
	// Name, if given, must be that of the run's workflow.
	Name string `json:"name,omitzero"`
	// TaskOutput and WorkflowInput are sent by Conductor's SDKs, and must be empty.
	TaskOutput    Object `json:"taskOutput,omitzero"`
	WorkflowInput Object `json:"workflowInput,omitzero"`
}

// Upgrade says what an upgrade did, or would do.
type Upgrade struct {
	From int `json:"from"`
	To   int `json:"to"`
	// Passed lists the new tasks that do not run, because the run is past their place.
	Passed []string `json:"passed"`
}

// The verdicts that a rollout of a version counts.
const (
	RolloutUpgraded     SkillVerdict = "UPGRADED"
	RolloutSame         SkillVerdict = "SAME"
	RolloutIncompatible SkillVerdict = "INCOMPATIBLE"
)
