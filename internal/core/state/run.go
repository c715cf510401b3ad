// Package state holds what is stored about a run, and the Change that moves it one step on.
//
// Values read from a store or put in a Change are shared and never modified; copy one to change it.
// The JSON names of the Detail types are a storage format: add fields, never rename or reuse them.
// All times are epoch milliseconds, and 0 means unset.
package state

import "github.com/attacca-engine/attacca/model"

// Removal says how much is left of a removed run.
type Removal int

// An archived run shows only in workflow search. A deleted one shows nowhere while its rows drain.
const (
	Present Removal = iota
	Archived
	Deleted
)

// Run is the header of one workflow execution. Its size does not grow with the number of attempts.
type Run struct {
	Key Key
	ID  string
	// Revision rises by one with every Change, from 1, and never resets.
	Revision int64

	Name           string
	Version        int
	Status         model.WorkflowStatus
	CorrelationID  string
	ParentID       string
	IdempotencyKey string
	Classifier     string
	StartTime      int64
	UpdateTime     int64
	EndTime        int64
	Removal        Removal

	Input, Output, Variables Payload

	RunDetail
}

// RunDetail is the part of a Run that no query looks into.
type RunDetail struct {
	Plan         string            `json:"plan"`
	Priority     int               `json:"priority,omitzero"`
	Domains      map[string]string `json:"domains,omitempty"`
	CreatedBy    string            `json:"createdBy,omitzero"`
	Masked       []string          `json:"masked,omitempty"`
	Reason       string            `json:"reason,omitzero"`
	FailedRefs   []string          `json:"failedRefs,omitempty"`
	FailedNames  []string          `json:"failedNames,omitempty"`
	LastRetried  int64             `json:"lastRetried,omitzero"`
	RateLimitKey string            `json:"rateLimitKey,omitzero"`
	// Waiting is true while the run queues for a slot under its workflow's rate limit.
	Waiting bool `json:"waiting,omitzero"`
	// Overdue is true once the run has passed its timeout under ALERT_ONLY, until it is reopened.
	Overdue bool `json:"overdue,omitzero"`
	// HasSlot is true while the store has a Slot for the run.
	HasSlot bool `json:"placed,omitzero"`

	Origin Origin `json:"origin,omitzero"`
	// Trace is the span of whatever started the run.
	Trace *Trace `json:"trace,omitzero"`
	// Callbacks are those of the start request.
	Callbacks []model.Callback `json:"callbacks,omitempty"`
	// Vetted is false if the request that led to this run was stored before anyone but an admin was refused a callback
	// that names a secret. Such a run's Callbacks get none.
	Vetted bool `json:"vetted,omitzero"`
	// Labels are all that the run has, and DefinedLabels the keys of those that its definition supplies.
	Labels        map[string]string `json:"labels,omitempty"`
	DefinedLabels []string          `json:"definedLabels,omitempty"`
	// Partition names the slice of data that the run is about. A sub-workflow has its parent's.
	Partition string `json:"partition,omitzero"`
	// FairnessKey is the one that a start request named. Fair is 0 if the run takes turns under its own Key.
	FairnessKey string  `json:"fairnessKey,omitzero"`
	Fair        FairKey `json:"fair,omitzero"`
	// ParentTask is the SUB_WORKFLOW attempt that started this run. If that is in another namespace, Caller is set instead.
	ParentTask TaskAddress `json:"parentTask,omitzero"`
	Caller     Caller      `json:"caller,omitzero"`
	// ParentAlias is the id of ParentTask, if both runs were imported.
	ParentAlias string `json:"parentAlias,omitzero"`
	// Depth counts the runs that led to this one by SUB_WORKFLOW or failure workflow.
	Depth int `json:"depth,omitzero"`
	// Root is the run that a client or handler started and that led to this one, or 0 if that is this one.
	Root Key `json:"family,omitzero"`
	// Secrets are the names that the definitions of this run's ancestors grant it.
	Secrets []string `json:"secrets,omitempty"`
	// Mocked are the refs whose results a test supplies, so that the server does not carry them out.
	Mocked []string `json:"mocked,omitempty"`
	// Reservations counts the calls that are reopening one of its sub-workflows. They all lapse at ReservedUntil.
	Reservations  int   `json:"reservations,omitzero"`
	ReservedUntil int64 `json:"reservedUntil,omitzero"`
	// Stamp is that of the newest order from the parent that was obeyed, and StampGeneration the Generation that it left.
	Stamp           int64 `json:"stamp,omitzero"`
	StampGeneration int   `json:"stampGeneration,omitzero"`

	// Clock is the latest time of any Change, so that time never runs backwards within the run.
	Clock int64 `json:"clock"`
	// Generation counts reopenings.
	Generation int `json:"generation,omitzero"`
	// Begun is true once the first task has been scheduled.
	Begun bool `json:"begun,omitzero"`
	// The last numbers given out. Only LastSeq is ever lowered.
	LastTask    int   `json:"lastTask,omitzero"`
	LastSeq     int   `json:"lastSeq,omitzero"`
	LastBlob    int64 `json:"lastBlob,omitzero"`
	LastMessage int64 `json:"lastMessage,omitzero"`
	// Gapless is true while every number up to LastTask is known to have an attempt.
	Gapless bool `json:"gapless,omitzero"`
	// LastAssignment numbers the writes to the variables.
	LastAssignment int64 `json:"lastAssignment,omitzero"`
	// Unsettled counts the attempts that the flow has not moved past. The run completes at 0.
	Unsettled int `json:"unsettled,omitzero"`
	// HasFailures is true once any attempt has been unsuccessful.
	HasFailures    bool           `json:"troubled,omitzero"`
	PassedFailures PassedFailures `json:"standing,omitzero"`
	// Forked is true once the run holds a dynamic fork.
	Forked bool `json:"forked,omitzero"`
	// Terminator is the completed TERMINATE attempt.
	Terminator int      `json:"terminator,omitzero"`
	Skipped    []string `json:"skipped,omitempty"`
	// LastEvent is the message that carried the run's latest event.
	LastEvent int64 `json:"lastEvent,omitzero"`
	// EarlyResults lists early results, oldest first.
	EarlyResults []EarlyResult `json:"held,omitempty"`
	Inbox        Inbox         `json:"inbox,omitzero"`
	Skills       SkillCounts   `json:"skills,omitzero"`
	Rollouts     []RolloutMark `json:"rollouts,omitempty"`
	Upgrades     Upgrades      `json:"upgrades,omitzero"`
	Undo         RunUndo       `json:"undo,omitzero"`
	Tokens       Tokens        `json:"tokens,omitzero"`
	// HasPending is true while stored attempts may be Pending.
	HasPending bool `json:"owing,omitzero"`
	// Draining is true while an ended run has attempts to cancel, or a removed one attempts to delete.
	Draining bool `json:"draining,omitzero"`
	// RemaskFrom, unless 0, is the first attempt that may lack some of the Masked keys, since an upgrade has added them.
	RemaskFrom int `json:"remaskFrom,omitzero"`
	// Due is when the run's own deadline row falls due.
	Due int64 `json:"due,omitzero"`
}

// Caller is an attempt in another namespace.
type Caller struct {
	Namespace string      `json:"namespace"`
	Task      TaskAddress `json:"task"`
}

// ParentAttempt returns the attempt that started a sub-workflow, in whichever namespace.
func (r *Run) ParentAttempt() TaskAddress {
	if r.Caller.Namespace != "" {
		return r.Caller.Task
	}
	return r.ParentTask
}

// PassedFailures lists the failures that the flow has gone past, so that completing a run need not search for them.
type PassedFailures struct {
	// Listed is false if Attempts may lack some.
	Listed   bool  `json:"listed,omitzero"`
	Attempts []int `json:"records,omitempty"`
}

// Busy reports whether the decider has work left that needs no outside event.
func (r *Run) Busy() bool { return r.Draining || r.RemaskFrom != 0 || r.HasPending && r.Moves() }

// Moves reports whether the run acts on its pending attempts.
func (r *Run) Moves() bool { return r.Status == model.WorkflowRunning || r.Undo.Active() }

// Payloads lists the run's payload fields.
func (r *Run) Payloads() [3]*Payload { return [3]*Payload{&r.Input, &r.Output, &r.Variables} }

// HasBlobs reports whether any of its payloads is stored apart from its row.
func (r *Run) HasBlobs() bool {
	return r.Input.Blob != 0 || r.Output.Blob != 0 || r.Variables.Blob != 0
}

// Payload is a JSON object as compact bytes. The zero value is the empty object.
type Payload struct {
	// Data may be nil for a Blob that has not been loaded.
	Data []byte
	// Blob is 0 when Data is stored in its owner's row. Otherwise it names, within the run,
	// bytes that are written once, belong to this field alone and never change.
	Blob int64
}

// Loaded reports whether Data holds the value.
func (p Payload) Loaded() bool { return p.Blob == 0 || p.Data != nil }

// Unload drops the bytes of those payloads that are blobs.
func Unload(payloads [3]*Payload) {
	for _, payload := range payloads {
		if payload.Blob != 0 {
			payload.Data = nil
		}
	}
}

// Empty reports whether the object has no members.
func (p Payload) Empty() bool { return p.Blob == 0 && len(p.Data) <= len("{}") }
