package state

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/attacca-engine/attacca/model"
)

// Task is one attempt of a run: one attempt of one task in one loop pass.
type Task struct {
	Run Key
	// N numbers the run's attempts from 1, and is never reused.
	N int
	// Version rises by one with every TaskWrite and every claim, from 1.
	Version int64

	// Ref is the reference name without pass suffixes, and Pass is Scope.Key().
	Ref, Pass string
	// Fork is the dynamic fork whose child this is or is inside of, or 0.
	Fork     int
	Type     string
	DefName  string
	Workflow string
	Status   model.TaskStatus
	// Pending marks an attempt that the decider has yet to act on: it is on the run's agenda.
	Pending bool

	WorkerID      string
	PollCount     int
	CallbackAfter int64 // seconds
	StartTime     int64
	UpdateTime    int64
	EndTime       int64

	Input, Output Payload
	// Params are a dynamic child's unexpanded input parameters, when they differ from Input.
	Params Payload

	TaskDetail
}

// TaskDetail is the part of a Task that no query looks into and no claim changes.
type TaskDetail struct {
	// These repeat the run's, so that a task is handed out without reading its run.
	RunID         string   `json:"runId"`
	CorrelationID string   `json:"correlationId,omitzero"`
	Partition     string   `json:"partition,omitzero"`
	Fair          FairKey  `json:"fair,omitzero"`
	Priority      int      `json:"priority,omitzero"`
	Masked        []string `json:"masked,omitempty"`
	// Trace is the run's span.
	Trace *Trace `json:"trace,omitzero"`

	// Aliases is nil unless the run was imported.
	Aliases *Aliases `json:"aliases,omitzero"`

	// Plan holds the task's node in the flow, under Ref. A dynamic child has none.
	Plan string `json:"plan,omitzero"`
	// Shape, if set, is a plan of one task that says how this one behaves.
	Shape string `json:"shape,omitzero"`
	// OwnParams is true when Params, even if empty, are not the same as Input.
	OwnParams bool  `json:"ownParams,omitzero"`
	Scope     Scope `json:"scope,omitempty"`
	Seq       int   `json:"seq,omitzero"`
	// Withheld, if set, says which variable the input lacks because the namespace was not granted it.
	Withheld string `json:"withheld,omitzero"`

	Domain        string `json:"domain,omitzero"`
	Reason        string `json:"reason,omitzero"`
	ScheduledTime int64  `json:"scheduled"`
	// ReadyAt is when a delayed task may be handed out or run, or a timed WAIT ends.
	ReadyAt    int64 `json:"readyAt,omitzero"`
	Delayed    bool  `json:"delayed,omitzero"`
	StartDelay int64 `json:"startDelay,omitzero"` // seconds
	// PausedUntil is the latest time at which the task's queue is known to have been paused. Its poll timeout counts from then.
	PausedUntil int64 `json:"pausedUntil,omitzero"`
	// Overdue names the first timeout that the attempt has passed under ALERT_ONLY.
	Overdue string `json:"overdue,omitzero"`

	RetryCount int `json:"retryCount,omitzero"`
	// Previous is the attempt that this one retries.
	Previous int `json:"previous,omitzero"`
	// FirstScheduled and FirstStart are the first attempt's, on later attempts.
	FirstScheduled int64 `json:"firstScheduled,omitzero"`
	FirstStart     int64 `json:"firstStart,omitzero"`
	Retried        bool  `json:"retried,omitzero"`
	// Settled is true once the flow has moved past the attempt or retried it.
	Settled bool `json:"settled,omitzero"`
	// Branched is true for an operator that starts its own successors.
	Branched bool `json:"branched,omitzero"`
	// Assignment is the number of a SET_VARIABLE among the writes to the variables.
	Assignment int64 `json:"assignment,omitzero"`
	// Provider is the broker that an EVENT task publishes to.
	Provider string `json:"provider,omitzero"`
	// Called is true for a task that has made its request, and waits for an update (asyncComplete) or, if Delayed, for its next call.
	Called bool `json:"called,omitzero"`
	// Rounds counts the attempt's calls that asked for another.
	Rounds int `json:"rounds,omitzero"`
	// Intent is set while a call's change may have been made and its outcome is not known. A retry inherits it.
	Intent *Intent `json:"intent,omitzero"`
	// ReleasedFrom lists the workers that the attempt was taken from. Their results count only if they claim it again.
	ReleasedFrom []string `json:"releasedFrom,omitempty"`
	// Assignees repeat those in a HUMAN task's input, so that the inbox is sorted without reading that.
	Assignees []string `json:"assignees,omitempty"`
	// CompletedBy is who answered a HUMAN task. Rejected is true if that was a FAILED which no automatic retry follows.
	CompletedBy string `json:"completedBy,omitzero"`
	Rejected    bool   `json:"rejected,omitzero"`
	// Counted are the Versions of the last few claims whose calls' tokens the run has counted.
	Counted []int64 `json:"counted,omitempty"`
	// OverBudget, on an attempt that failed for want of tokens, is the run whose budget is used up.
	OverBudget Key `json:"overBudget,omitzero"`
	// Resets counts the times that the attempt was reopened in place.
	Resets int `json:"resets,omitzero"`
	// CallsAgent is true for an AGENT or a CANCEL_AGENT that has begun, and AgentRun is the run that it waits for.
	CallsAgent bool   `json:"callsAgent,omitzero"`
	AgentRun   string `json:"agentRun,omitzero"`
	// HasWork is true while the attempt has a Work row.
	HasWork bool `json:"working,omitzero"`

	// Boundary is the nearest FOR_EACH, DAG or SKILL attempt around this one. Member is its unit, from 1, but for a FOR_EACH.
	Boundary int  `json:"keeper,omitzero"`
	Member   int  `json:"member,omitzero"`
	Halt     Halt `json:"halt,omitzero"`
	// Deferred is true for an attempt that waits for room in its FOR_EACH.
	Deferred bool `json:"deferred,omitzero"`
	// FirstAttempt, on later attempts, and Reruns make the idempotency key.
	FirstAttempt int    `json:"firstAttempt,omitzero"`
	Reruns       int    `json:"reruns,omitzero"`
	Checkpoint   []byte `json:"checkpoint,omitzero"`

	// InSkill is the SKILL attempt around this one.
	InSkill int `json:"inSkill,omitzero"`
	// Retired is true for an attempt of a skill's earlier version. It is history, and its Ref ends in RetiredMark.
	Retired bool     `json:"retired,omitzero"`
	Skill   SkillRun `json:"skill,omitzero"`

	// Members holds a letter for each member of a DAG, or one for the tasks of a skill.
	Members string       `json:"members,omitzero"`
	Each    EachState    `json:"each,omitzero"`
	Loop    LoopState    `json:"loop,omitzero"`
	Fan     FanState     `json:"fan,omitzero"`
	Join    JoinState    `json:"join,omitzero"`
	Child   ChildState   `json:"child,omitzero"`
	Await   *Await       `json:"await,omitzero"`
	Webhook *WebhookWait `json:"webhook,omitzero"`
	Carried *Carried     `json:"carried,omitzero"`

	TaskUndo
}

// LoopState belongs to a DO_WHILE attempt.
type LoopState struct {
	Pass int `json:"pass,omitzero"`
	// Unsettled counts the unsettled attempts in its body, at any depth.
	Unsettled int `json:"unsettled,omitzero"`
	// Failed is a permissive attempt of this pass that failed.
	Failed int `json:"failed,omitzero"`
	// Terminated is true in a reopened run if the body holds a completed TERMINATE.
	Terminated bool `json:"terminated,omitzero"`
	// Dropped is the last pass that keepLastN has given up. While Pruning, attempts of such passes may remain after Pruned.
	Dropped int  `json:"dropped,omitzero"`
	Pruned  int  `json:"pruned,omitzero"`
	Pruning bool `json:"pruning,omitzero"`
	// KeptFrom, unless 0, is the first pass with a child that may have something to undo. keepLastN stops before it.
	KeptFrom int `json:"keptFrom,omitzero"`
}

// FanState belongs to a dynamic fork's attempt.
type FanState struct {
	Width   int `json:"width,omitzero"`
	Spawned int `json:"spawned,omitzero"`
	// Ended counts the children whose last attempt has settled; NotCompleted those of them that did not plainly succeed.
	Ended        int `json:"ended,omitzero"`
	NotCompleted int `json:"troubled,omitzero"`
	// Prefix starts the generated refs of the children.
	Prefix string `json:"prefix,omitzero"`
	// Expanding is true until every child and the JOIN exist.
	Expanding bool `json:"expanding,omitzero"`
}

// JoinState belongs to a JOIN attempt.
type JoinState struct {
	// Fork is the dynamic fork whose children it waits for.
	Fork int `json:"fork,omitzero"`
	// Ended is how many of the leading joinOn refs are known to have ended.
	Ended int `json:"ended,omitzero"`
}

// ChildState belongs to an attempt that starts another run.
type ChildState struct {
	// ID is known from the launch on; Key only once the child has reported.
	ID  string `json:"id,omitzero"`
	Key Key    `json:"key,omitzero"`
	// Revision and Generation are the child's, as of the last report applied.
	Revision   int64 `json:"revision,omitzero"`
	Generation int   `json:"generation,omitzero"`
	// Stamp is that of the newest order sent to the child. Reports from before it are stale.
	Stamp int64 `json:"stamp,omitzero"`
	// Namespace is set for a child in another one. That has a ForeignKey and never a Key, so no reader follows it into the wrong store.
	Namespace  string `json:"namespace,omitzero"`
	ForeignKey Key    `json:"foreignKey,omitzero"`
	// AskAt is when to ask whether such a child still exists.
	AskAt int64     `json:"askAt,omitzero"`
	Undo  ChildUndo `json:"undo,omitzero"`
	// Tokens are the most that the child has reported.
	Tokens model.TokenUsage `json:"tokens,omitzero"`
}

// Started reports whether the child has been heard of, in whichever namespace.
func (c ChildState) Started() bool { return c.Key != 0 || c.ForeignKey != 0 }

// Payloads lists the attempt's payload fields.
func (t *Task) Payloads() [3]*Payload { return [3]*Payload{&t.Input, &t.Output, &t.Params} }

// Open reports whether the attempt has not ended.
func (t *Task) Open() bool { return !t.Status.Terminal() }

// StillClaimed reports whether an attempt, which may be nil, is as a claim left it: no outcome is stored, and it has not gone back to its queue.
func (t *Task) StillClaimed(claim *Task) bool {
	return t != nil && t.Status == model.TaskInProgress && !t.Called && t.PollCount == claim.PollCount && t.Resets == claim.Resets
}

// Intent is stored just before a call makes a change that must not be made twice.
type Intent struct {
	// Claim is the attempt's PollCount at the time, or 0 if the intent is inherited.
	Claim int `json:"claim"`
	// Transaction, unless empty, lets a later claim ask whether the change was made.
	Transaction string `json:"transaction,omitzero"`
	// Made is true if the call went on to succeed after its attempt had ended.
	Made bool `json:"made,omitzero"`
}

// BetweenCalls reports whether the attempt is IN_PROGRESS, and in no queue until ReadyAt, when it is called again.
func (t *Task) BetweenCalls() bool { return t.Called && t.Delayed }

// Forked reports whether the attempt is a dynamic fork's own child.
func (t *Task) Forked() bool { return t.Plan == "" }

// Final reports whether the flow has moved past the attempt as its task's last attempt.
func (t *Task) Final() bool { return t.Settled && !t.Retried }

// Address returns what identifies the attempt.
func (t *Task) Address() TaskAddress { return TaskAddress{Run: t.Run, N: t.N} }

// EventID returns the id of what an EVENT attempt publishes. A rerun publishes a new event, not the old one again.
func (t *Task) EventID() string {
	if t.Resets == 0 {
		return t.ID()
	}
	return t.Address().ID() + ":" + strconv.Itoa(t.Resets)
}

// Name returns the reference name as the API shows it, with a suffix for each enclosing pass.
func (t *Task) Name() string { return t.PlanRef() + t.Scope.Suffix() }

// Scope lists the loop passes that enclose an attempt, outermost first.
type Scope []Pass

// Pass is one pass, from 1, of the loop with attempt number Loop.
type Pass struct {
	Loop   int `json:"loop"`
	Number int `json:"number"`
	// Batch is true if the loop is a FOR_EACH.
	Batch bool `json:"batch,omitzero"`
}

// Key encodes the pass numbers so that later passes sort later, byte by byte.
func (s Scope) Key() string {
	var key []byte
	for _, pass := range s {
		key = binary.BigEndian.AppendUint32(key, uint32(pass.Number))
	}
	return hex.EncodeToString(key)
}

// Suffix returns __2__3 for the third pass within the second.
func (s Scope) Suffix() string {
	suffix := ""
	for _, pass := range s {
		suffix += "__" + strconv.Itoa(pass.Number)
	}
	return suffix
}

// Innermost returns the nearest pass, or the zero Pass outside loops.
func (s Scope) Innermost() Pass {
	if len(s) == 0 {
		return Pass{}
	}
	return s[len(s)-1]
}

// Within returns the scope of a pass of a loop that stands in s.
func (s Scope) Within(loop, number int) Scope {
	return append(s[:len(s):len(s)], Pass{Loop: loop, Number: number})
}
