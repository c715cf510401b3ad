package plan

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Registry is the metadata that is frozen into a plan.
type Registry interface {
	// TaskDef returns nil if none is registered.
	TaskDef(name string) (*model.TaskDef, error)
	// LatestVersion returns nil if there is no such workflow.
	LatestVersion(workflow string) (*int, error)
	// Kinds returns the version of the table of kinds that a new run sees.
	Kinds() kind.Version
}

// maxEmbeddedBytes bounds the copies of task definitions in one plan: every task holds its own.
const maxEmbeddedBytes = 64 << 20

// Freeze returns the source of a definition's plan.
func Freeze(def *model.WorkflowDef, registry Registry) ([]byte, error) {
	kinds := registry.Kinds()
	frozen, err := freeze(def, registry, kinds, defaultTaskDef)
	return stamp(kinds, frozen), err
}

// FreezeShape returns the source of a plan of one task that was made up while a run was under way.
// Such a task gets no default task definition but its type's own, and sees the kinds of its run.
func FreezeShape(task *model.WorkflowTask, kinds kind.Version, registry Registry) ([]byte, error) {
	def := model.NewWorkflowDef()
	def.Tasks = []*model.WorkflowTask{task}
	frozen, err := freeze(def, registry, kinds, func(*model.WorkflowTask) *model.TaskDef { return nil })
	return stamp(kinds, frozen), err
}

func freeze(original *model.WorkflowDef, registry Registry, kinds kind.Version, fallback func(*model.WorkflowTask) *model.TaskDef) ([]byte, error) {
	encoded, err := wire.Encode(original)
	if err != nil {
		return nil, err
	}
	def := model.NewWorkflowDef()
	if err := wire.DecodeStored(encoded, def); err != nil {
		return nil, err
	}
	embedded := 0
	for task := range def.AllTasks() {
		if task.TaskDefinition == nil && task.Name != "" {
			if task.TaskDefinition, err = registry.TaskDef(task.Name); err != nil {
				return nil, err
			}
			if task.TaskDefinition != nil {
				embedded += len(encodeOnce(task.TaskDefinition)())
				if embedded > maxEmbeddedBytes {
					return nil, fault.Invalid("the tasks of workflow %.100q, each with a copy of its task definition, hold more than %d MB", def.Name, maxEmbeddedBytes>>20)
				}
			}
		}
		if task.TaskDefinition == nil && kinds.RunsAs(task).Is(kind.Retried) {
			task.TaskDefinition = retriedTaskDef(task)
		}
		if task.TaskDefinition == nil {
			task.TaskDefinition = fallback(task)
		}
		if param := task.SubWorkflowParam; task.Type == model.TypeSubWorkflow && namesLatest(param) {
			if param.Version, err = registry.LatestVersion(*param.Name); err != nil {
				return nil, err
			}
		}
	}
	return wire.Encode(def)
}

// namesLatest is false for version 0, which means the latest at launch. So does no version in another namespace.
func namesLatest(param *model.SubWorkflowParam) bool {
	return param != nil && param.Version == nil && param.WorkflowDefinition == nil && param.Namespace == "" &&
		param.Name != nil && !strings.Contains(*param.Name, "${")
}

func retriedTaskDef(task *model.WorkflowTask) *model.TaskDef {
	def := model.NewTaskDef()
	def.Name, def.RetryLogic, def.RetryDelaySeconds, def.ResponseTimeoutSeconds = task.Name, model.RetryLinearBackoff, 2, 0
	return def
}

func defaultTaskDef(task *model.WorkflowTask) *model.TaskDef {
	def := model.NewTaskDef()
	def.Name = task.Name
	if task.Type != model.TypeSimple {
		def.RetryCount, def.ResponseTimeoutSeconds = 0, 0
	}
	return def
}
