package validate

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// RunImport refuses a family whose ids, names or times cannot be stored. Whether its records fit together is for the decider.
func RunImport(request *model.RunImport) error {
	if len(request.Runs) == 0 || slices.Contains(request.Runs, nil) {
		return fault.Invalid("runs: give a top run, and then its sub-workflows")
	}
	if top := request.Runs[0]; top.ParentWorkflowID != "" {
		return fault.Invalid("workflow %.100s: it is a sub-workflow of %.100s, and a family moves whole", top.WorkflowID, top.ParentWorkflowID)
	}
	ids := map[string]bool{}
	for _, run := range request.Runs {
		if err := importedRun(run, ids); err != nil {
			return fault.Invalid("workflow %.100s: %v", run.WorkflowID, err)
		}
	}
	return nil
}

func importedRun(run *model.Workflow, ids map[string]bool) error {
	if run.WorkflowDefinition == nil || slices.Contains(run.Tasks, nil) {
		return fault.Invalid("it lacks its workflowDefinition, or has a task that is null")
	}
	err := cmp.Or(importedID("its id", run.WorkflowID, ids), importedTimes("it", run.CreateTime, run.StartTime, run.EndTime, run.LastRetriedTime))
	for i := 0; i < len(run.Tasks) && err == nil; i++ {
		t := run.Tasks[i]
		if _, spelled := state.AddressIn(t.TaskID); spelled {
			return fault.Invalid("it is from an Attacca server, whose runs move by backup and restore, or by migrate-store")
		}
		err = cmp.Or(
			Storable("a task's name", t.ReferenceTaskName, "a task's type and domain", t.TaskType+":"+t.Domain, "a task's taskDefName", t.TaskDefName),
			importedID("the id of task "+t.ReferenceTaskName, t.TaskID, ids),
			importedTimes("task "+t.ReferenceTaskName, t.ScheduledTime, t.StartTime, t.UpdateTime, t.EndTime))
		if err == nil && t.WorkflowTask != nil {
			err = Storable("a task's name", t.WorkflowTask.TaskReferenceName)
		}
	}
	return err
}

func importedID(what, id string, seen map[string]bool) error {
	if id == "" || seen[id] {
		return fault.Invalid("%s is empty, or is used twice", what)
	}
	seen[id] = true
	return Storable(what, id)
}

func importedTimes(whose string, times ...int64) error {
	const year2100 = 4_102_444_800_000
	if slices.Min(times) < 0 || slices.Max(times) > year2100 {
		return fault.Invalid("%s has a time that is not in epoch milliseconds", whose)
	}
	return nil
}
