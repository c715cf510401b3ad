package definition

import (
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// reference is how one definition names another. Version 0 is the latest.
type reference struct {
	kind    *Kind
	name    string
	version int
}

// names lists the references that d can answer.
func (d *Definition) names() []reference {
	return []reference{{d.Kind, d.Name, 0}, {d.Kind, d.Name, model.Value(d.Version)}}
}

// uses lists the task definitions and workflows that d spells out.
func (d *Definition) uses() []reference {
	var u usage
	switch value := d.Value.(type) {
	case *model.WorkflowDef:
		u.workflow(value)
	case *model.Schedule:
		u.start(value.StartWorkflowRequest)
	case *model.Webhook:
		for _, name := range slices.Sorted(maps.Keys(value.WorkflowsToStart)) {
			u.starts(name, new(value.WorkflowsToStart[name]))
		}
	case *model.EventHandler:
		for _, action := range value.Actions {
			u.start(action.StartWorkflow)
			u.start(model.Value(action.Signal).Start)
		}
	}
	return u
}

type usage []reference

func (u *usage) starts(name string, version *int) {
	*u = append(*u, reference{Workflow, name, model.Value(version)})
}

func (u *usage) start(request *model.StartWorkflowRequest) {
	if request != nil {
		u.starts(request.Name, request.Version)
		u.workflow(request.WorkflowDef)
	}
}

func (u *usage) workflow(def *model.WorkflowDef) {
	if def == nil {
		return
	}
	u.starts(model.Value(def.FailureWorkflow), def.FailureWorkflowVersion)
	if config := agent.ConfigOf(def); config != nil { // its tools are no tasks until the model calls them
		compiled, _ := agent.Compile(config)
		for _, worker := range model.Value(compiled).Workers {
			*u = append(*u, reference{kind: Task, name: worker.Name})
		}
	}
	for task := range def.AllTasks() {
		if task.TaskDefinition == nil {
			*u = append(*u, reference{kind: Task, name: task.Name})
		}
		if child := task.SubWorkflowParam; child != nil && child.Namespace == "" {
			u.starts(model.Value(child.Name), child.Version)
			u.workflow(model.Value(child.WorkflowDefinition).Definition)
		}
		if task.Type == model.TypeStartWorkflow {
			request, _ := jsonv.Member(jsonv.Raw(task.InputParameters), "startWorkflow")
			given, _ := jsonv.Member(request, "version")
			version, _ := jsonv.AsInt(given)
			u.starts(jsonv.Text(request, "name"), new(int(version)))
		}
	}
}
