package state

import "github.com/attacca-engine/attacca/model"

// Partition names one slice of one workflow's data. Namespace is empty for a workflow of the store's own.
type Partition struct {
	Namespace string `json:"namespace,omitzero"`
	Workflow  string `json:"workflow,omitzero"`
	Name      string `json:"partition,omitzero"`
}

// Stale is the Status of a stale run's entry among the CurrentRuns.
const Stale = "stale"

const (
	// CurrentRuns is the kind of the entries whose body is a Current.
	CurrentRuns EntryKind = "partition"
	// PartitionWaits has an entry for each attempt that Awaits.
	PartitionWaits EntryKind = "await"
)

// Ref names the entry of the partition's current run.
func (p Partition) Ref() EntryRef {
	ref := EntryRef{Kind: CurrentRuns, ID: EntryID(p.Workflow, p.Name)}
	if p.Namespace != "" {
		return MirrorOf(p.Namespace, ref)
	}
	return ref
}

// MirrorOf names the entry that copies one of another namespace.
func MirrorOf(namespace string, ref EntryRef) EntryRef {
	return EntryRef{Kind: ref.Kind, ID: EntryID(namespace, ref.ID)}
}

// SeenFrom returns the partition as the store of a namespace names it.
func (p Partition) SeenFrom(namespace string) Partition {
	if p.Namespace == namespace {
		p.Namespace = ""
	}
	return p
}

// OwnPartition returns the partition of which the run is or was the current run, if it is a top run that has one.
func (r *Run) OwnPartition() (p Partition, has bool) {
	return Partition{Workflow: r.Name, Name: r.Partition}, r.Partition != "" && r.ParentID == ""
}

// Current describes the current run of a partition. It commits with each step that changes what it says of that run.
type Current struct {
	Partition
	Key        Key                  `json:"key,omitzero"`
	ID         string               `json:"id,omitzero"`
	Generation int                  `json:"generation,omitzero"`
	Status     model.WorkflowStatus `json:"status,omitzero"`
	StartTime  int64                `json:"start,omitzero"`
	EndTime    int64                `json:"end,omitzero"`
	Stale      bool                 `json:"stale,omitzero"`
	// Removed is when the run was removed, which leaves the partition without a current run.
	Removed int64 `json:"removed,omitzero"`
	// Redo is the id of the redo that is about to replace the run, and Refusal says why it cannot just now.
	Redo    string `json:"redo,omitzero"`
	Refusal string `json:"refusal,omitzero"`
}

// HasRun reports whether the partition has a current run.
func (c *Current) HasRun() bool { return c.ID != "" && c.Removed == 0 }

// Consumable reports whether a task that awaits the partition may complete.
func (c *Current) Consumable() bool {
	return c.HasRun() && c.Status == model.WorkflowCompleted && c.Redo == "" && c.Refusal == ""
}

// Await is what an AWAIT_WORKFLOW attempt waits for.
type Await struct {
	Partition
	StartIfMissing bool `json:"startIfMissing,omitzero"`
	// Deadline, unless 0, is when the attempt fails.
	Deadline int64 `json:"deadline,omitzero"`
}

// Awaits reports whether an attempt, which may be nil, waits for a partition.
func (t *Task) Awaits() bool { return t != nil && t.Await != nil && t.Open() }
