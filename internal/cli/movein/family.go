package movein

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/model"
)

// postponedSeconds is twenty years. It also marks a task as one that an import has postponed.
const postponedSeconds = 20 * 365 * 24 * 60 * 60

func isPostponed(t *model.Task) bool {
	return !t.Status.Terminal() && t.CallbackAfterSeconds == postponedSeconds
}

// family is a top run and then its sub-workflows, as Conductor shows them.
type family []*model.Workflow

func (f family) id() string { return f[0].WorkflowID }

func (f family) tasks() iter.Seq[*model.Task] {
	return func(yield func(*model.Task) bool) {
		for _, run := range f {
			for _, t := range run.Tasks {
				if !yield(t) {
					return
				}
			}
		}
	}
}

func (f family) running() (ids []string) {
	for _, run := range f {
		if run.Status == model.WorkflowRunning {
			ids = append(ids, run.WorkflowID)
		}
	}
	return ids
}

// asFound returns the family without what an import has done to it, and without the copies of its definitions that each task has.
func (f family) asFound(note *model.ImportNote) family {
	found := make(family, len(f))
	for i, original := range f {
		run := new(*original)
		if run.Status == model.WorkflowPaused && slices.Contains(note.Paused, run.WorkflowID) {
			run.Status = model.WorkflowRunning
		}
		forked := slices.ContainsFunc(run.Tasks, func(t *model.Task) bool {
			return t.WorkflowTask != nil && t.WorkflowTask.Type == model.TypeForkJoinDynamic
		})
		run.Tasks, run.History = make([]*model.Task, len(original.Tasks)), nil
		for j, record := range original.Tasks {
			t := new(*record)
			if before, noted := note.Postponed[t.TaskID]; noted && isPostponed(t) {
				t.UpdateTime, t.CallbackAfterSeconds = before.UpdateTime, before.CallbackAfterSeconds
			}
			if t.TaskDefinition = nil; t.WorkflowTask != nil && !forked { // only a dynamic fork's child is not in the run's definition
				t.WorkflowTask = &model.WorkflowTask{TaskReferenceName: t.WorkflowTask.TaskReferenceName}
			}
			run.Tasks[j] = t
		}
		found[i] = run
	}
	return found
}

// digest changes with any step. It leaves out what Conductor changes whenever it only looks at a task.
func (f family) digest() string {
	hash := sha256.New()
	for _, run := range f {
		fmt.Fprintf(hash, "%s %s %s\n", run.WorkflowID, run.Status, run.Variables)
		for _, t := range run.Tasks {
			fmt.Fprintf(hash, "%s %s %d %s\n", t.TaskID, t.Status, t.Iteration, t.SubWorkflowID)
			if t.Status == model.TaskScheduled && t.TaskType != model.TypeJoin {
				fmt.Fprintf(hash, "%d %d\n", t.PollCount, t.CallbackAfterSeconds)
			}
			if t.TaskType != model.TypeJoin && t.TaskType != model.TypeDoWhile {
				hash.Write(t.OutputData)
			}
		}
	}
	return string(hash.Sum(nil))
}

// wasMoving reports whether a task began or ended just before the family was paused, by Conductor's own clock.
// Conductor may then still be taking the step that follows, whatever the run's status.
func (f family) wasMoving() bool {
	const recentMillis = 2000
	var paused, changed int64
	for _, run := range f {
		paused = max(paused, run.UpdateTime)
	}
	for t := range f.tasks() {
		changed = max(changed, t.ScheduledTime, t.EndTime)
	}
	return changed > paused-recentMillis
}
