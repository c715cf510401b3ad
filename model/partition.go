package model

// PartitionRun is the current run of a workflow and partition: the last top run that was created with both.
type PartitionRun struct {
	WorkflowName string         `json:"workflowName"`
	Partition    string         `json:"partition"`
	WorkflowID   string         `json:"workflowId"`
	Status       WorkflowStatus `json:"status"`
	// Stale is true if a run that it has consumed has since been replaced or reopened, or is itself stale.
	Stale     bool  `json:"stale"`
	StartTime int64 `json:"startTime"`
	EndTime   int64 `json:"endTime,omitzero"`
}

// PartitionQuery picks a page of current runs. All that is set must match, and the bounds are inclusive and compared as text.
type PartitionQuery struct {
	WorkflowName, From, To string
	Start, Size            int
}

// MaxPartitionPage is the largest Size of a PartitionQuery.
const MaxPartitionPage = 50_000

// WorkflowNeeds lists the workflows that a workflow's latest definition awaits. One of another namespace is written namespace/name.
type WorkflowNeeds struct {
	WorkflowName string   `json:"workflowName"`
	Needs        []string `json:"needs"`
}

// RedoRequest asks for a new run in place of a partition's current one.
type RedoRequest struct {
	WorkflowName string `json:"workflowName"`
	Partition    string `json:"partition"`
	// Downstream also redoes each current run that has consumed one that is redone, through any depth.
	Downstream bool `json:"downstream,omitzero"`
	// Input, unless nil, replaces that of the named run.
	Input  Object `json:"input,omitzero"`
	DryRun bool   `json:"dryRun,omitzero"`
}

// RedoneRun is one run of a redo. It has no WorkflowID in a dry run, or while its start waits for room.
type RedoneRun struct {
	WorkflowName string `json:"workflowName"`
	Partition    string `json:"partition"`
	Replaces     string `json:"replaces"`
	WorkflowID   string `json:"workflowId,omitzero"`
}

// Upstream is a partition that is waited for, with its current run if it has one.
type Upstream struct {
	// Namespace is empty for the waiting run's own.
	Namespace    string         `json:"namespace,omitzero"`
	WorkflowName string         `json:"workflowName"`
	Partition    string         `json:"partition"`
	WorkflowID   string         `json:"workflowId,omitzero"`
	Status       WorkflowStatus `json:"status,omitzero"`
}
