package definition

import (
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// reference is how one definition names another. Version 0 is the latest. The name may have expressions.
type reference struct {
	kind    *Kind
	name    string
	version int
}

// mayYield reports whether r's name has expressions, and the text around them fits d's.
func (r reference) mayYield(d *Definition) bool {
	prefix, _, isComputed := strings.Cut(r.name, "${")
	rest, starts := strings.CutPrefix(d.Name, prefix)
	return isComputed && r.kind == d.Kind && starts && strings.HasSuffix(rest, r.name[strings.LastIndex(r.name, "}")+1:])
}

// names lists the references that d can answer.
func (d *Definition) names() []reference {
	return []reference{{d.Kind, d.Name, 0}, {d.Kind, d.Name, model.Value(d.Version)}}
}

// uses lists the task definitions and workflows that d names.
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
			u.startsBy(jsonv.NewDoc(action.StartAgent), "name", "version")
			u.tasksIn(jsonv.NewDoc(model.Value(action.AddSkill).Skill))
		}
	}
	return u
}

type usage []reference

func (u *usage) needs(task string) { *u = append(*u, reference{kind: Task, name: task}) }

func (u *usage) starts(name string, version *int) {
	*u = append(*u, reference{Workflow, name, model.Value(version)})
}

// startsBy reads the name and the version from two members of a payload.
func (u *usage) startsBy(payload any, nameKey, versionKey string) {
	given, _ := jsonv.Member(payload, versionKey)
	version, _ := jsonv.AsInt(given)
	u.starts(jsonv.Text(payload, nameKey), new(int(version)))
}

func (u *usage) start(request *model.StartWorkflowRequest) {
	if request != nil {
		u.starts(request.Name, request.Version)
		u.workflow(request.WorkflowDef)
		u.tasksIn(jsonv.NewDoc(request.Input))
	}
}

func (u *usage) workflow(def *model.WorkflowDef) {
	if def == nil {
		return
	}
	u.starts(model.Value(def.FailureWorkflow), def.FailureWorkflowVersion)
	u.tasksIn(jsonv.NewDoc(def.InputTemplate))
	if config := agent.ConfigOf(def); config != nil {
		u.agent(config)
	}
	for task := range def.AllTasks() {
		u.task(task)
	}
}

// agent adds the tools, which are no tasks until the model calls them, and returns the agent's workflow.
func (u *usage) agent(config model.Object) *model.WorkflowDef {
	compiled, _ := agent.Compile(config)
	for _, worker := range model.Value(compiled).Workers {
		u.needs(worker.Name)
	}
	return model.Value(compiled).Def
}

func (u *usage) task(task *model.WorkflowTask) {
	input := jsonv.NewDoc(task.InputParameters)
	if task.TaskDefinition == nil {
		u.needs(task.Name)
	}
	if child := task.SubWorkflowParam; child != nil && child.Namespace == "" {
		u.starts(model.Value(child.Name), child.Version)
		u.workflow(model.Value(child.WorkflowDefinition).Definition)
	}
	switch task.Type {
	case model.TypeStartWorkflow:
		request, _ := jsonv.Member(input, "startWorkflow")
		u.startsBy(request, "name", "version")
	case model.TypeDynamic:
		u.needs(jsonv.Text(input, model.Value(task.DynamicTaskNameParam)))
	case model.TypeForkJoinDynamic:
		u.needs(jsonv.Text(input, "forkTaskName"))
		u.startsBy(input, "forkTaskWorkflow", "forkTaskWorkflowVersion")
	case model.TypeAgent:
		u.startsBy(input, "name", "version")
		u.startsBy(input, "agentName", "version")
		if config, has := jsonv.Member(input, "agentConfig"); has {
			u.workflow(u.agent(jsonv.Encode(config)))
		}
	}
	u.tasksIn(input)
}

// tasksIn finds the tasks that a payload spells out, as for a dynamic fork, a skill or an agent's tool.
func (u *usage) tasksIn(payload any) {
	switch value := jsonv.Open(payload).(type) {
	case []any:
		for _, item := range value {
			u.tasksIn(item)
		}
	case *jsonv.Object:
		task := model.NewWorkflowTask()
		if hasAny(value, "taskReferenceName", "subWorkflowParam") && wire.DecodeStored(jsonv.Encode(value), task) == nil {
			u.workflow(&model.WorkflowDef{Tasks: []*model.WorkflowTask{task}})
			return
		}
		if hasAny(value, "referenceName") {
			u.needs(jsonv.Text(value, "taskName"))
		}
		for _, member := range value.All() {
			u.tasksIn(member)
		}
	}
}
