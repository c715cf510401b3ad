package sim

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	importedOnce     = "a run is imported once, and goes on from where it was"
	importedWorkflow = "imported"
)

// importRun brings a sequence that Conductor has got some way into, often through two nodes at once. Then the other actors have it.
func (w *world) importRun() {
	w.sleep(w.between(300, 4000))
	id := fmt.Sprintf("%08x-0000-4000-8000-000000000000", w.Uint32())
	record := object{"runs": []object{w.conductorRun(id)}}
	send := func() {
		err := w.insist("import "+id, func(ctx context.Context, n *node) error {
			_, err := n.engine.Import(ctx, decode(record, new(model.RunImport)))
			return err
		})
		if !errors.Is(err, fault.ErrTooMany) && w.oracle.byID[id] == nil {
			w.fail(importedOnce, "%s was never stored: %v", id, err)
		}
	}
	if w.chance(0.5) {
		w.meanwhile(send)
	}
	send()
}

// conductorRun has completed some of its tasks. The next is scheduled, or not yet decided on.
func (w *world) conductorRun(id string) object {
	var steps, tasks []object
	done, began := w.between(0, len(taskTypes)-1), w.now-500
	for i, name := range taskTypes {
		step := object{"name": name, "taskReferenceName": name, "type": model.TypeSimple}
		steps = append(steps, step)
		task := object{
			"taskId": fmt.Sprintf("%s%d", id[:len(id)-1], i+1), "workflowInstanceId": id, "taskType": name, "taskDefName": name, "referenceTaskName": name,
			"workflowTask": step, "seq": i + 1, "scheduledTime": began, "updateTime": began, "status": model.TaskScheduled,
		}
		if i < done {
			task["status"], task["startTime"], task["endTime"], task["pollCount"] = model.TaskCompleted, began, began, 1
		} else if i > done || i > 0 && w.chance(0.3) {
			continue
		}
		tasks = append(tasks, task)
	}
	return object{
		"workflowId": id, "status": model.WorkflowRunning, "createTime": began, "startTime": began, "tasks": tasks,
		"input":              object{"pick": "a", "task": taskTypes[0], "pad": ""},
		"workflowDefinition": object{"name": importedWorkflow, "version": 1, "tasks": steps},
	}
}

func importsOnce(w *world, r *run, change *state.Change) error {
	if r != nil || change.After.Name != importedWorkflow {
		return nil
	}
	w.tally["imported run"]++
	if first := w.oracle.byID[change.After.ID]; first != nil {
		return fmt.Errorf("%s was imported again", first.label)
	}
	return nil
}
