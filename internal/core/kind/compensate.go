package kind

import (
	"fmt"

	"github.com/attacca-engine/attacca/model"
)

// ActsOutside reports whether the type has effects outside its run. Only such a task can have a compensate, or be one.
func (k *Kind) ActsOutside() bool {
	return k.Class == Worker || k.Class == Outgoing || k.Is(StartsRun|Publishes) || k.Type == model.TypeDynamic
}

// CheckCompensate applies the rules that a task's compensate must keep by itself. The path starts at the task.
func (v Version) CheckCompensate(task *model.WorkflowTask, refuse func(message string, path ...string)) {
	const kinds = "a worker's task, a call, an event or a workflow"
	undoing := task.Compensate
	if own := v.RunsAs(task); !own.ActsOutside() {
		refuse(fmt.Sprintf("%s task %.80q has no effect outside its run to undo: only %s can have a compensate", own.Type, task.TaskReferenceName, kinds), "compensate")
	}
	if its := v.RunsAs(undoing); !its.ActsOutside() {
		refuse(fmt.Sprintf("a %s task undoes nothing: a compensate must be %s", its.Type, kinds), "compensate", "type")
	}
	if undoing.TaskReferenceName == "" {
		refuse("a compensate needs a reference name of its own", "compensate", "taskReferenceName")
	}
	if undoing.Compensate != nil {
		refuse("a compensate cannot have one itself", "compensate", "compensate")
	}
	if undoing.Optional {
		refuse("a compensate cannot be optional: one that fails does not stop the others anyway", "compensate", "optional")
	}
}

// DropsPasses reports whether a task is a loop with keepLastN, whose early passes cannot be undone.
func DropsPasses(task *model.WorkflowTask) bool {
	if task.Type != model.TypeDoWhile {
		return false
	}
	keep := Task{WorkflowTask: task}.text("keepLastN")
	return keep != "" && keep != "0"
}
