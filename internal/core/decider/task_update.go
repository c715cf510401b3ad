package decider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const maxLogsPerUpdate = 1000

// ErrOtherRun refuses an Update whose RunID is not that of the task's run.
var ErrOtherRun = errors.New("the task belongs to another workflow")

// Update applies a worker's result. One that comes late, or twice, changes nothing.
type Update struct {
	N      int
	Result *model.TaskResult
	// RunID is checked if it is set.
	RunID string

	// Ended, Type and Domain describe the attempt afterwards.
	Ended        bool
	Type, Domain string
	Receipt
}

func (u *Update) apply(d *Decision) error {
	u.Receipt = Receipt{}
	if u.RunID != "" && u.RunID != d.run.ID {
		return ErrOtherRun
	}
	t := d.attempts.find(u.N)
	if t == nil {
		return fault.NotFound("no such task: %s", u.Result.TaskID)
	}
	switch {
	case t.Open() && !d.run.Over():
		if err := d.checkResult(t, u.Result.Status, u.Result.OutputData); err != nil {
			return err
		}
		t, u.Receipt = d.takeResult(t, u.Result, u.Result.OutputData)
	case u.Result.IfOpen && !d.endedBy(t, u.Result):
		return d.tooLate(t)
	case u.Result.Status != model.TaskInProgress && !WasTakenFrom(t, u.Result.WorkerID):
		d.undoing.answeredLate(t, u.Result.Status == model.TaskCompleted, u.Result.OutputData)
	}
	u.Ended, u.Type, u.Domain = !t.Open() || d.run.Over(), t.Type, t.Domain
	return nil
}

// takeResult is update for a result that may be a worker's.
func (d *Decision) takeResult(t *state.Task, result *model.TaskResult, output []byte) (*state.Task, Receipt) {
	if WasTakenFrom(t, result.WorkerID) {
		// The worker may have claimed it again through another node. Writing it as it is puts its version under guard.
		return d.attempts.edit(t), Receipt{ShutOut: true}
	}
	receipt := Receipt{Worker: cmp.Or(result.WorkerID, t.WorkerID)}
	t = d.update(t, result, output)
	if t.ReleasedFrom != nil {
		t.ReleasedFrom = without(t.ReleasedFrom, result.WorkerID)
	}
	if t.PollCount > 0 && d.node(t).Kind == model.TypeSimple {
		receipt.Claimed = t
	}
	return t, receipt
}

func (d *Decision) update(t *state.Task, result *model.TaskResult, output []byte) *state.Task {
	t = d.attempts.edit(t)
	if t.Provider != "" && result.Status == model.TaskInProgress { // an EVENT may yet publish this, with its secrets filled in
		output = expr.Disarm(output, expr.AnySecret)
	}
	t.Output, t.WorkerID, t.UpdateTime = state.Payload{Data: output}, result.WorkerID, d.Now
	t.CallbackAfter, t.Reason = max(result.CallbackAfterSeconds, 0), clipReason(result.ReasonForIncompletion)
	d.budget.bytes += len(output)
	d.log(t, result.Logs)
	switch {
	case result.Status != model.TaskInProgress:
		if node := d.node(t); result.Status != model.TaskCompleted && isCalled(t, node) && isHeld(t, node) {
			t.InDoubt = true // its server has not answered
		}
		t.Status = result.Status
		d.children.stop(t, "Parent task was set to "+string(result.Status))
		d.finish(t, result.Status)
		d.noteAnswer(t)
	case d.node(t).Kind == model.TypeSimple:
		t.Status = model.TaskScheduled
		d.delay(t, millis(t.CallbackAfter))
		d.undoing.letGo(t)
	}
	d.emit(TaskChanged, t)
	return t
}

func (d *Decision) log(t *state.Task, lines []model.TaskExecLog) {
	var latest int64
	add := func(text string, at int64) {
		d.change.Logs = append(d.change.Logs, state.Log{Run: t.Run, TaskID: t.ID(), Text: text, Time: at})
		d.budget.bytes, latest = d.budget.bytes+len(text), max(latest, at)
	}
	for _, line := range lines[:min(len(lines), maxLogsPerUpdate)] {
		add(d.logLine(line.Log), cmp.Or(line.CreatedTime, d.Now))
	}
	if cut := len(lines) - maxLogsPerUpdate; cut > 0 {
		add(fmt.Sprintf("… (cut at 1,000 lines: the result had %d more lines)", cut), latest)
	}
}

// logLine cuts a line that is too long, since the result that brings it must not be refused.
func (d *Decision) logLine(line string) string {
	if int64(len(line)) <= d.Limits.LogLine {
		return line
	}
	return strings.ToValidUTF8(line[:d.Limits.LogLine], "") + "… (cut at --max-log-line)"
}

// UpdateByRef merges a result into the first open attempt with a reference name.
type UpdateByRef struct {
	Ref    string
	Result *model.TaskResult

	// TaskID is empty if there was no such attempt.
	TaskID string
	Receipt
}

func (u *UpdateByRef) apply(d *Decision) error {
	u.TaskID, u.Receipt = "", Receipt{}
	if t := d.attempts.openByName(u.Ref); t != nil {
		output, err := jsonv.EncodeLimit(d.payloads.object(t.Output).SetAll(jsonv.Raw(u.Result.OutputData)), MaxPayloadBytes)
		if err != nil {
			return fault.New(fault.ErrTooLarge, "the output of task %s would pass %d MB", t.Name(), MaxPayloadBytes>>20)
		}
		if err := d.checkResult(t, u.Result.Status, output); err != nil {
			return err
		}
		u.TaskID = t.ID()
		_, u.Receipt = d.takeResult(t, u.Result, output)
	}
	return nil
}

// Signal updates the run's first open WAIT.
type Signal struct {
	Result *model.TaskResult

	// Found is false if there is none. Children are then the running sub-workflows, where there may be one.
	Found    bool
	Children []state.Key
}

func (s *Signal) apply(d *Decision) error {
	s.Found, s.Children = false, nil
	if d.run.Over() {
		return nil
	}
	for t := range d.attempts.paged(state.Select{Open: true}) {
		if t.Type == model.TypeWait {
			s.Found = true
			d.update(t, s.Result, s.Result.OutputData)
			return nil
		}
		if t.Child.Key != 0 {
			s.Children = append(s.Children, t.Child.Key)
		}
	}
	return nil
}

// Release returns a claimed attempt to its queue. The World must read that attempt afresh.
type Release struct {
	// Claim is the attempt as it was claimed. A later claim of it stays.
	Claim *state.Task
	// Abandoned is true if the claim did reach a worker.
	Abandoned bool
	// Uncertain is true if the claim may never have been stored. Another claim then has its PollCount, but not its time.
	Uncertain bool

	Released bool
}

func (r *Release) apply(d *Decision) error {
	t := d.attempts.find(r.Claim.N)
	claimed := t != nil && !d.run.Over() && t.Status == model.TaskInProgress && !t.Called && queueOf(t, d.node(t)) != ""
	if claimed && r.Abandoned && isCalled(t, d.node(t)) { // no worker has it, and its call is under way
		return nil
	}
	r.Released = claimed && t.PollCount == r.Claim.PollCount && t.Resets == r.Claim.Resets
	if r.Uncertain && r.Released {
		r.Released = t.UpdateTime == r.Claim.UpdateTime && t.WorkerID == r.Claim.WorkerID
	}
	if r.Released {
		d.unclaim(d.attempts.edit(t), r.Abandoned)
	}
	return nil
}

// unclaim requeues a claimed attempt, which starts afresh with its next claim. A claim that was never sent leaves an earlier start as it is.
func (d *Decision) unclaim(t *state.Task, abandoned bool) {
	switch {
	case t.Rounds > 0: // its timeout goes on counting from its first call
		t.InDoubt = t.InDoubt || abandoned
	case abandoned:
		t.FirstStart, t.StartTime, t.InDoubt = graph.FirstStart(t), 0, true
	case t.StartTime == t.UpdateTime:
		t.StartTime = 0
	}
	d.requeue(t)
}

func (d *Decision) requeue(t *state.Task) {
	t.Status, t.UpdateTime = model.TaskScheduled, d.Now
	d.delay(t, 0)
	d.undoing.letGo(t)
}

// endedBy reports whether a result repeats the one that ended an attempt. Without a worker id it may be anyone's.
func (d *Decision) endedBy(t *state.Task, result *model.TaskResult) bool {
	if t.Open() || result.WorkerID == "" || t.WorkerID != result.WorkerID || t.Status != result.Status {
		return false
	}
	return bytes.Equal(d.Open(t.Output).Bytes(), d.Open(state.Payload{Data: result.OutputData}).Bytes())
}

// tooLate says why a result was not applied to an attempt.
func (d *Decision) tooLate(t *state.Task) error {
	switch {
	case d.run.Over() && (t.Open() || t.Status == model.TaskCanceled):
		return fault.Conflict("the result was not applied: the run is %s", d.run.Status)
	case t.CompletedBy != "", t.WorkerID != "" && t.Status.Reportable():
		return fault.Conflict("the result was not applied: task %s was already %s by %s", t.Name(), t.Status, cmp.Or(t.CompletedBy, t.WorkerID))
	}
	return fault.Conflict("the result was not applied: task %s was already %s", t.Name(), t.Status)
}

// RefuseResult fails the attempt of a worker whose result is past a limit, since nothing else would end it before its timeout.
// The failure is terminal, because doing the work again would bring the same result.
// A task that no worker holds, such as a WAIT, stays open for a smaller answer.
type RefuseResult struct {
	// N names the attempt, or else Ref does.
	N      int
	Ref    string
	Reason string
	// WorkerID is the result's, if that is known.
	WorkerID string
}

func (r *RefuseResult) apply(d *Decision) error {
	var t *state.Task
	if r.N != 0 {
		t = d.attempts.find(r.N)
	} else {
		t = d.attempts.openByName(r.Ref)
	}
	if t == nil || d.run.Over() || t.Status != model.TaskInProgress || d.node(t).Kind != model.TypeSimple || WasTakenFrom(t, r.WorkerID) {
		return nil
	}
	d.update(t, &model.TaskResult{Status: model.TaskFailedWithTerminalError, WorkerID: t.WorkerID, ReasonForIncompletion: r.Reason}, nil).InDoubt = true
	return nil
}

// AttemptRange are those numbered after one and up to another, where 0 is the run's last.
type AttemptRange struct{ After, UpTo int }

// ResetCallbacks makes the delayed worker tasks and next calls among some attempts due now, as far as the budget goes.
type ResetCallbacks struct {
	Among AttemptRange

	// Rest is nil once all are done.
	Rest *AttemptRange
}

func (r *ResetCallbacks) apply(d *Decision) error {
	r.Rest = nil
	if r.Among.After > 0 && d.run.Over() {
		return nil
	}
	if err := d.requireOpen("reset the callbacks of"); err != nil && d.run.Over() {
		return err
	}
	upTo := cmp.Or(r.Among.UpTo, d.run.LastTask)
	open := d.Select(state.Select{Open: true, After: r.Among.After, Limit: d.Steps})
	for _, t := range open {
		switch {
		case t.N > upTo:
		case t.BetweenCalls():
			d.callAgain(d.attempts.edit(t))
		case t.Delayed && d.node(t).Kind == model.TypeSimple:
			t = d.attempts.edit(t)
			t.CallbackAfter = 0
			d.requeue(t)
		}
	}
	if len(open) == d.Steps && open[d.Steps-1].N < upTo {
		r.Rest = &AttemptRange{After: open[d.Steps-1].N, UpTo: upTo}
	}
	return nil
}
