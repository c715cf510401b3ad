package decider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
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

	// Ended, Type and Domain describe the record afterwards.
	Ended        bool
	Type, Domain string
}

func (u *Update) apply(d *Decision) error {
	if u.RunID != "" && u.RunID != d.run.ID {
		return ErrOtherRun
	}
	t := d.find(u.N)
	if t == nil {
		return fault.NotFound("no such task: %s", u.Result.TaskID)
	}
	if t.Open() && !d.ended() {
		t = d.update(t, u.Result, u.Result.OutputData)
	} else if u.Result.IfOpen && !d.endedBy(t, u.Result) {
		return d.tooLate(t)
	}
	u.Ended, u.Type, u.Domain = !t.Open() || d.ended(), t.Type, t.Domain
	return nil
}

func (d *Decision) update(t *state.Task, result *model.TaskResult, output []byte) *state.Task {
	t = d.edit(t)
	t.Output, t.WorkerID, t.UpdateTime = state.Payload{Data: output}, result.WorkerID, d.Now
	t.CallbackAfter, t.Reason = max(result.CallbackAfterSeconds, 0), clipReason(result.ReasonForIncompletion)
	d.bytes += len(output)
	d.log(t, result.Logs)
	switch {
	case result.Status != model.TaskInProgress:
		d.stopChild(t, "Parent task was set to "+string(result.Status))
		d.finish(t, result.Status)
	case d.node(t).Kind == model.TypeSimple:
		t.Status = model.TaskScheduled
		d.delay(t, millis(t.CallbackAfter))
	}
	d.happen(TaskChanged, t)
	return t
}

func (d *Decision) log(t *state.Task, lines []model.TaskExecLog) {
	var latest int64
	add := func(text string, at int64) {
		d.change.Logs = append(d.change.Logs, state.Log{Run: t.Run, TaskID: t.ID(), Text: text, Time: at})
		d.bytes, latest = d.bytes+len(text), max(latest, at)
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

// UpdateByRef merges a result into the first open record with a reference name.
type UpdateByRef struct {
	Ref    string
	Result *model.TaskResult

	// TaskID is empty if there was no such record.
	TaskID string
}

func (u *UpdateByRef) apply(d *Decision) error {
	u.TaskID = ""
	if t := d.openByName(u.Ref); t != nil {
		output, err := jsonv.EncodeLimit(overlay(d.object(t.Output), jsonv.Raw(u.Result.OutputData)), MaxPayloadBytes)
		if err != nil {
			return fault.New(fault.ErrTooLarge, "the output of task %s would pass %d MB", t.Name(), MaxPayloadBytes>>20)
		}
		u.TaskID = d.update(t, u.Result, output).ID()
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
	if d.ended() {
		return nil
	}
	for t := range d.paged(state.Select{Open: true}) {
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

// Release returns a claimed record to its queue. The World must read that record afresh.
type Release struct {
	// Claim is the record as it was claimed. A later claim of it stays.
	Claim *state.Task
	// Abandoned is true if the claim did reach a worker.
	Abandoned bool
	// Uncertain is true if the claim may never have been stored. Another claim then has its PollCount, but not its time.
	Uncertain bool

	Released bool
}

func (r *Release) apply(d *Decision) error {
	t := d.find(r.Claim.N)
	r.Released = t != nil && !d.ended() && t.Status == model.TaskInProgress && !t.Called && queueOf(t, d.node(t)) != "" &&
		t.PollCount == r.Claim.PollCount && t.Resets == r.Claim.Resets
	if r.Uncertain {
		r.Released = r.Released && t.UpdateTime == r.Claim.UpdateTime && t.WorkerID == r.Claim.WorkerID
	}
	if r.Released {
		d.takeBack(d.edit(t), r.Abandoned)
	}
	return nil
}

// takeBack requeues a claimed record, which starts afresh with its next claim. A claim that was never sent leaves an earlier start as it is.
func (d *Decision) takeBack(t *state.Task, abandoned bool) {
	switch {
	case abandoned:
		t.FirstStart, t.StartTime = graph.FirstStart(t), 0
	case t.StartTime == t.UpdateTime:
		t.StartTime = 0
	}
	d.requeue(t)
}

func (d *Decision) requeue(t *state.Task) {
	t.Status, t.UpdateTime = model.TaskScheduled, d.Now
	d.delay(t, 0)
}
