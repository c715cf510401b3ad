package state

import "github.com/attacca-engine/attacca/model"

// UndoPhase is how far a round of undoing has come. A round is a wind-down, or the compensation of an ended run.
type UndoPhase string

// The phases, in order.
const (
	// Stopping cancels the open attempts, and waits for those that may still report.
	Stopping UndoPhase = "stopping"
	// Listing goes through the attempts, and lists those to undo as UndoItems.
	Listing UndoPhase = "listing"
	Undoing UndoPhase = "undoing"
)

// The kinds of RunItem that undoing keeps.
const (
	// UndoItems is an attempt to undo, whose number is the Body. Each round has a List for the run and one for each batch.
	UndoItems RunItemKind = "undo"
	// PassItems is the output that a loop over items had in one pass.
	PassItems RunItemKind = "pass"
	// HaltedItems is an attempt that a failure boundary or its run's end has cancelled while it was held.
	// Until its answer comes it is in a List, and Seq is its number. Then the Body is its output.
	HaltedItems RunItemKind = "halted"
	// AskItems is an attempt whose child in another namespace is being undone. Seq is its number, and Order when to ask after that.
	AskItems RunItemKind = "ask"
)

// RunUndo is what a run's header knows of undoing.
type RunUndo struct {
	// Possible is true once an attempt may need undoing. A run without it fails at once.
	Possible bool               `json:"possible,omitzero"`
	Status   model.Compensation `json:"status,omitzero"`
	// Round counts the rounds, and never resets. Phase is empty between them.
	Round int       `json:"round,omitzero"`
	Phase UndoPhase `json:"phase,omitzero"`
	// Cursor is the last attempt that the phase has looked at. Swept is true once Stopping has seen all the open ones.
	Cursor int  `json:"cursor,omitzero"`
	Swept  bool `json:"swept,omitzero"`
	// Ending is how the run will end, while it winds down.
	Ending Ending `json:"ending,omitzero"`
	// GraceUntil is when the wait for held tasks ends, or 0 once it has. AllHeld takes in those that have no compensate.
	GraceUntil int64 `json:"graceUntil,omitzero"`
	AllHeld    bool  `json:"allHeld,omitzero"`
	// ByHand is true for a round that someone asked for, which also takes up what a child has failed to undo.
	ByHand bool `json:"byHand,omitzero"`
	// Skip names what this round only marks as undone.
	Skip []string `json:"skip,omitempty"`
	// Undid is true once any undoing has succeeded, until the run is reopened.
	Undid bool `json:"undid,omitzero"`
	// Flaw says what the round's first failure was, and FlawIn is its attempt: an undoing one, or one whose child failed to undo.
	Flaw   string `json:"flaw,omitzero"`
	FlawIn int    `json:"flawIn,omitzero"`
	// Clean is true if the last round has left nothing to undo.
	Clean bool `json:"clean,omitzero"`
	// Children is true if the run has ended in a way that has the children which it stops undo their own tasks.
	Children bool `json:"children,omitzero"`
	// Rewound is true once any attempt is.
	Rewound bool `json:"rewound,omitzero"`
	// Halted is true once the run has had HaltedItems.
	Halted bool `json:"halted,omitzero"`
	// AskAt is no later than the first of the round's AskItems, or 0 if it has none.
	AskAt int64 `json:"askAt,omitzero"`
}

// Ending is the outcome that a wind-down holds back.
type Ending struct {
	Status model.WorkflowStatus `json:"status,omitzero"`
	Reason string               `json:"reason,omitzero"`
	// Cause is the attempt that brought it about, or 0. Quiet keeps the failure workflow from starting.
	Cause int  `json:"cause,omitzero"`
	Quiet bool `json:"quiet,omitzero"`
}

// Active reports whether the run winds down, or has ended and is being compensated.
func (u *RunUndo) Active() bool { return u.Phase != "" }

// Over reports whether the run has ended and takes no results. Its open attempts then count as cancelled.
func (r *Run) Over() bool { return r.Status.Terminal() && r.Undo.Phase != Undoing }

// TaskUndo is what an attempt knows of undoing.
type TaskUndo struct {
	// Undoes is set on an undoing attempt: it is the attempt whose compensate this is.
	Undoes int `json:"undoes,omitzero"`
	// UndoneBy is the newest undoing attempt for this one, and Undone is true once its task's effect is gone.
	UndoneBy int  `json:"undoneBy,omitzero"`
	Undone   bool `json:"undone,omitzero"`
	// InDoubt is true for an attempt that may have had its effect, although its status may not say so.
	InDoubt bool `json:"inDoubt,omitzero"`
	// UndoRound is the round that waits for this attempt: an undoing one, a FOR_EACH, or one whose child is being undone.
	UndoRound int `json:"undoRound,omitzero"`
	// NoRetry is true for an undoing attempt whose timeout policy allows no other.
	NoRetry bool `json:"noRetry,omitzero"`
	// BatchesLeft and BatchesUndoing count a FOR_EACH's batches that wait to be undone, and those at it.
	BatchesLeft    int `json:"batchesLeft,omitzero"`
	BatchesUndoing int `json:"batchesUndoing,omitzero"`
	// Rewound is true for an attempt that was Retired because its run was reopened after an undoing.
	Rewound bool `json:"rewound,omitzero"`
	// KeySpent keeps later attempts of its name from inheriting a Retired attempt's idempotency key.
	KeySpent bool `json:"keySpent,omitzero"`
}

// ChildUndo is what an attempt has heard of its child's undoing.
type ChildUndo struct {
	// Undoable is true while the child may have something to undo.
	Undoable     bool               `json:"undoable,omitzero"`
	Compensation model.Compensation `json:"compensation,omitzero"`
	// Terminated is true if someone else has ended the child, and meant nothing to be undone.
	Terminated bool `json:"terminated,omitzero"`
	// Cancelled is true once a wind-down has told the child to stop.
	Cancelled bool `json:"cancelled,omitzero"`
}

// UndoOrder makes an order to stop one to wind down.
type UndoOrder struct {
	// Ended has a child that has already ended undo its tasks too. ByHand is as in RunUndo.
	Ended  bool `json:"ended,omitzero"`
	ByHand bool `json:"byHand,omitzero"`
	// Awaited asks for a report, even if there is nothing to do.
	Awaited bool `json:"awaited,omitzero"`
	// AllHeld and GraceMillis say which held tasks the child waits for, and how long.
	AllHeld     bool  `json:"allHeld,omitzero"`
	GraceMillis int64 `json:"graceMillis,omitzero"`
}

// MayHaveActed reports whether an attempt completed, or was handed out or sent and got no definite answer.
func (t *Task) MayHaveActed() bool {
	switch t.Status {
	case model.TaskCompleted:
		return true
	case model.TaskFailed, model.TaskFailedWithTerminalError, model.TaskCompletedWithErrors, model.TaskSkipped:
		return t.InDoubt
	}
	return t.InDoubt || t.StartTime != 0 || t.Child.ID != ""
}
