package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// Batch is all that waits to be written. It takes effect in the order of its fields,
// so a claim can take work that a Change in the same batch made ready.
type Batch struct {
	Now int64
	// Node is the writer, for LeaseRun. It is never 0.
	Node int64
	// Changes are of distinct runs. Each is checked as if the earlier ones had been committed.
	Changes []*state.Change
	// Heartbeats set the UpdateTime of open attempts to Now, and nothing else. Others are passed over.
	Heartbeats []state.TaskAddress
	Logs       []state.Log
	// Polls replace older ones of the same type and domain.
	Polls  []Poll
	Claims []Claim
	// Known, unless nil, returns an attempt as it was once committed, or nil. If it still is so, a claim need not read it.
	Known func(state.TaskAddress) *state.Task
}

// Claim takes up to Count ready tasks from a queue, passing over those that their Limit holds back. It takes a turn for each.
// Each attempt becomes IN_PROGRESS with the WorkerID, a PollCount and Version one higher, CallbackAfter 0,
// UpdateTime now, and StartTime now if it had none. Its Work becomes Claimed. The run's row is not touched.
type Claim struct {
	Queue string
	// TaskType, if its state.PauseOf entry is labelled Paused, makes the claim take nothing and report Limited.
	TaskType string
	WorkerID string
	Count    int
	// Drainable makes the claim take nothing, and report Drained, if its worker has a state.DrainOf entry.
	Drainable bool
	// Except lists keys whose work is passed over, unless it is alone under its key. They keep their places in the round.
	// The batch's other claims on the queue pass over it too.
	Except []state.FairKey
}

// Outcome answers a Batch, with one entry for each of its Changes and Claims.
type Outcome struct {
	// Refusals holds nil for a Change that was stored. A refused Change wrote nothing.
	Refusals []error
	Claims   []Claimed
	// Admissions are the messages that the store itself sent, to runs that got a Slot.
	Admissions []state.Envelope
}

// Claimed answers a Claim.
type Claimed struct {
	// Tasks are the attempts as the claim left them, in the order of hand-out.
	Tasks []*state.Task
	// Limited is true if ready work was held back; RetryAt is when a rate limit next lets some through, if known.
	Limited bool
	RetryAt int64
	Drained bool
}

// Why a Change is refused. When several apply, ErrStale and ErrGone come first, then TakenError.
var (
	// ErrStale means that the run or an attempt is not as the Change read it, or that a new run's key or id exists.
	ErrStale = errors.New("the run has changed")
	// ErrStaleMetadata means that the metadata revision has moved on.
	ErrStaleMetadata = errors.New("the metadata has changed")
	// ErrGone means that a message that would create a run was already consumed.
	ErrGone = errors.New("the message was already consumed")
	// ErrFull means that SlotOrRefuse found no slot.
	ErrFull = errors.New("no place is free under the rate limit")
)

// UncertainError is the cause when it stayed unknown whether a write was stored. If a batch was, it has made the Claims.
type UncertainError struct {
	Cause  error
	Claims []Claimed
}

func (e *UncertainError) Error() string {
	return "it is not known whether the last write was stored: " + e.Cause.Error()
}

func (e *UncertainError) Unwrap() error { return e.Cause }

// TakenError refuses a new run whose idempotency key belongs to another: the newest such, by Key.
type TakenError struct{ Holder state.Key }

func (e *TakenError) Error() string {
	return fmt.Sprintf("the idempotency key belongs to run %d", e.Holder)
}

// Deadline is Work that has fallen due at a Time, under its run's fairness key.
type Deadline struct {
	state.TaskAddress
	Time int64
	Key  state.FairKey
}

// Due is what TakeDue leased.
type Due struct {
	Deadlines []Deadline
	Messages  []state.Envelope
	Entries   []state.EntryRef
	// Next is when the earliest of any of them falls due after this call, or 0 if there is none.
	Next int64
}

const (
	// LeaseMillis is how long a node has to act on a deadline that it took, or on a message that it wrote or took.
	// A new message therefore falls due this long after its Batch's Now.
	LeaseMillis = 8000
	// ParkedAfter is how many leases make a row worth an operator's attention. It is still tried, rarely.
	ParkedAfter = 8
)

// Backoff returns the milliseconds until a row that was taken for the given time, from 1, falls due again.
// The first few leases are short, so that a node's death delays a run only briefly.
func Backoff(leases int) int64 {
	const lease = LeaseMillis * time.Millisecond
	return backoff.Policy{First: lease, Longest: 64 * lease}.Delay(leases - 4).Milliseconds()
}
