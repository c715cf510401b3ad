package decider

import (
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// TransitionKind is something that listeners are told of.
type TransitionKind string

// The transitions of a run, and of its tasks.
const (
	Started   TransitionKind = "started"
	Paused    TransitionKind = "paused"
	Resumed   TransitionKind = "resumed"
	Restarted TransitionKind = "restarted"
	Retried   TransitionKind = "retried"
	Reran     TransitionKind = "reran"
	Ended     TransitionKind = "ended"
	// Compensated is the end of the compensation of a run that had ended before. Task is the one that caused that ending.
	Compensated TransitionKind = "compensated"
	// Answered is the end of a HUMAN task by a result from outside.
	Answered TransitionKind = "answered"
	// SkillFailed is the failure of a skill that a rollout sent. Task is its SKILL attempt, whose Skill.Rollout names that.
	SkillFailed TransitionKind = "skillFailed"
	// TaskChanged is a task's queueing, its update by a client or its cancellation, if Conditions.WatchTasks is set.
	TaskChanged TransitionKind = "task"
)

// Transition is a change of state, with the run as it was then. Task is the one that changed, or that caused an ending.
type Transition struct {
	// Index and the Run's Revision tell it from every other of the run.
	Index int
	Kind  TransitionKind
	Run   *state.Run
	Task  *state.Task
	// By is who has Answered.
	By *state.Actor
}

func (d *Decision) emit(what TransitionKind, t *state.Task) {
	if what == TaskChanged && !d.WatchTasks {
		return
	}
	transition := Transition{Index: len(d.transitions), Kind: what, Run: new(d.run)}
	if t != nil {
		transition.Task = new(*t)
		transition.Task.Masked = d.run.Masked
	}
	d.transitions = append(d.transitions, transition)
}

// Observe shows what has happened in the decision, in order, with a source that is valid only during the call.
func (d *Decision) Observe(observe func(source graph.Source, transition Transition)) error {
	return guard(func() {
		for _, transition := range d.transitions {
			observe(d, transition)
		}
	})
}
