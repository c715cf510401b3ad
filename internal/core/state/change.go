package state

import "bytes"

// Change is one step of one run. It is stored whole or not at all.
type Change struct {
	Key Key
	// Before is the header that the decision read; its Revision guards the Change. It is nil for a new run.
	// After is the header to store. Without it the Change only checks the guard and consumes messages.
	Before, After *Run
	// Erase deletes every row of the run, except the messages that it sent. After is nil then.
	Erase bool
	// Joined is true for one that is stored or refused together with the Change before it in its batch.
	// It creates a run that waits for no slot and guards no idempotency key, and writes no entry that those before it write.
	Joined bool

	// Purge deletes the run's items and own plans, and its data from the entries that it owns. Erase does that too.
	Purge bool
	// DropWork deletes all the run's Work rows, its own deadline too, before anything else is written.
	DropWork bool
	// Rearm sets the run's own deadline to After.Due, or deletes it if that is 0.
	Rearm bool
	Tasks []TaskWrite

	Blobs        []Blob
	DroppedBlobs []int64
	// Plans are stored unless they are there already.
	Plans []PlanSource
	Logs  []Log
	// DropLogs deletes the run's logs.
	DropLogs bool

	// Items and Tags are distinct. They are written only with After.
	Items []RunItemWrite
	Tags  []TagWrite

	// Entries are distinct. They are written even without After.
	Entries []EntryWrite

	Sent []Envelope
	// Consumed messages are deleted. A Change that creates a run is refused if one is already gone.
	Consumed []MessageID

	// MetaRevision, unless 0, is the metadata revision that the decision read, and guards it.
	MetaRevision int64
	// Unique guards a new run's IdempotencyKey among the present runs of its Name.
	Unique Uniqueness
	// Slot takes a slot for the run under a rate limit; FreeSlot gives up the one that it holds or waits for.
	// With both, the old one is freed first.
	Slot     *Slot
	FreeSlot bool
	// Quota is set on each Change that it Counts. It refuses only a new run, with a *QuotaError.
	Quota Quota
}

// TaskWrite inserts (Before is nil), replaces or deletes (After is nil) an attempt. Before.Version guards it.
type TaskWrite struct {
	Before, After *Task
	// Work replaces the attempt's Work row. If it is nil and Before.Working is set, the row is deleted.
	Work *Work
	// GuardHeartbeat also guards Before.UpdateTime, so that a heartbeat defeats a timeout.
	GuardHeartbeat bool
}

// Work is what the queues and the timer know about an open attempt.
type Work struct {
	// Queue is empty for an attempt that only has a deadline.
	Queue string
	// Ready work can be claimed, highest Priority first. Within that, keys take turns, and within a key the lowest Since goes first.
	// Claimed work has been claimed. Work that is neither is delayed, and waits for its deadline.
	Ready, Claimed bool
	Priority       int
	Since          int64
	// Fair is 0 for work that is alone under its key. Its turn is then simply its Since, which costs the store less.
	Fair FairKey
	// Due is when the decider must look at the attempt again, or 0 for never. An early look is harmless.
	Due int64
	// ClaimMillis, unless 0, brings Due forward to that long after a claim.
	ClaimMillis int64
	Limit       Limit
}

// Limit restricts the hand-outs of all work with the same Name, across queues. Each row goes by its own numbers.
type Limit struct {
	Name string
	// Concurrent caps Claimed work; PerWindow caps claims in any WindowMillis. 0 is no cap.
	Concurrent   int
	PerWindow    int
	WindowMillis int64
}

// Blob is a large payload.
type Blob struct {
	ID   int64
	Data []byte
	// Pieces, which other blobs may share, stand in for Data. No piece ends inside a JSON string.
	Pieces [][]byte
}

// Size returns the blob's length.
func (b Blob) Size() int {
	size := len(b.Data)
	for _, piece := range b.Pieces {
		size += len(piece)
	}
	return size
}

// Bytes returns Data, or the Pieces joined.
func (b Blob) Bytes() []byte {
	if b.Pieces == nil {
		return b.Data
	}
	return bytes.Join(b.Pieces, nil)
}

// PlanSource is a frozen definition under the hash of its content.
type PlanSource struct {
	Hash   string
	Source []byte
	// Own is true for one that is no registered definition's. Each run that uses it stores a copy, which goes with the run.
	Own bool
}

// Log is one line of a task's log. Run is 0 if the task id names no run.
type Log struct {
	Run    Key
	TaskID string
	Text   string
	Time   int64
}

// Uniqueness says which runs with the same idempotency key forbid a new one.
type Uniqueness int

// The kinds of Uniqueness.
const (
	NotUnique Uniqueness = iota
	UniqueAmongAll
	UniqueAmongOpen
)

// Slot is a run's claim to one of the Capacity slots that the runs with the same Group share.
// Whenever a slot is free, the store gives it to the oldest waiting run and sends that run AdmitMessage.
type Slot struct {
	Group    string
	Capacity int
	Mode     SlotMode
}

// SlotMode says what happens when no slot is free.
type SlotMode int

// SlotOrRefuse also refuses while others wait. SlotQueue always joins the queue, which may admit it at once.
const (
	SlotOrRefuse SlotMode = iota
	SlotQueue
	SlotRegardless
)

// MessageID names an outbox row: the run that sent it, and a number within that run.
type MessageID struct {
	From Key
	Seq  int64
}

// Envelope is an outbox row. Its Body is an encoded Message.
type Envelope struct {
	ID   MessageID
	Body []byte
	// Message is what Body says, in a Change that the decider has just made. It is not stored.
	Message *Message
}

// AdmitMessage tells a waiting run that it has a slot. A run waits at most once, so one id is enough.
func AdmitMessage(run Key) Envelope {
	return Envelope{ID: MessageID{From: run, Seq: -1}, Body: []byte(`{"admit":true}`)}
}
