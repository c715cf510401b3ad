package decider

import (
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// TransitionKind is something that listeners are told of.
type TransitionKind string

// The moments of a run, and of its tasks.
const (
	Started   TransitionKind = "started"
	Paused    TransitionKind = "paused"
	Resumed   TransitionKind = "resumed"
	Restarted TransitionKind = "restarted"
	Retried   TransitionKind = "retried"
	Reran     TransitionKind = "reran"
	Ended     TransitionKind = "ended"
	// SkillFailed is the failure of a skill that a rollout sent. Task is its SKILL record, whose Skill.Rollout names that.
	SkillFailed TransitionKind = "skillFailed"
	// TaskChanged is a task's queueing, its update by a client or its cancellation, if Conditions.WatchTasks is set.
	TaskChanged TransitionKind = "task"
)

// Transition is a moment with the run as it stood then. Task is the one that changed, or that caused an ending.
type Transition struct {
	// Index and the Run's Revision tell it from every other of the run.
	Index int
	Kind  TransitionKind
	Run   *state.Run
	Task  *state.Task
}

func (d *Decision) happen(moment TransitionKind, t *state.Task) {
	if moment == TaskChanged && !d.WatchTasks {
		return
	}
	happening := Transition{Index: len(d.happenings), Kind: moment, Run: new(d.run)}
	if t != nil {
		happening.Task = new(*t)
		happening.Task.Masked = d.run.Masked
	}
	d.happenings = append(d.happenings, happening)
}

// Observe shows what has happened in the decision, in order, with a source that is valid only during the call.
func (d *Decision) Observe(observe func(source graph.Source, happening Transition)) error {
	return guard(func() {
		for _, happening := range d.happenings {
			observe(d, happening)
		}
	})
}
