package auth

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// The functions here name what only an admin may send, such as "an inline definition", or return "".

const secretInCallback = "a callback that reads a secret"

const unknownType = "unknown until it runs"

// InStart inspects a start request, but for its input. listed reports whether a URL is on the allow list.
func InStart(request *model.StartWorkflowRequest, listed func(url string) bool) string {
	if request == nil {
		return ""
	}
	if request.WorkflowDef != nil {
		return "an inline definition"
	}
	for _, callback := range request.Callbacks {
		if callback.Sink != "" {
			return "a callback to a sink"
		}
		if len(expr.DestinationSecrets(callback.URL, callback.Headers)) > 0 {
			return secretInCallback
		}
		if callback.URL != "" && !listed(callback.URL) {
			return "a callback URL that --outbound-allow does not name"
		}
	}
	return ""
}

// InSkill inspects a skill's JSON. Tasks that cannot be read bring nothing, since no run would accept them.
func InSkill(source []byte) string {
	var skill struct {
		Tasks []*model.WorkflowTask `json:"tasks"`
	}
	if wire.Decode(source, &skill) != nil {
		return ""
	}
	for task := range (&model.WorkflowDef{Tasks: skill.Tasks}).AllTasks() {
		encoded, err := wire.Encode(task)
		if err != nil {
			return "a skill that cannot be judged"
		}
		taskType := kind.Latest().RunsAs(task).Type
		if found := inTask(jsonv.NewDoc(encoded), taskType, taskType == model.TypeSimple || taskType == model.TypeSetVariable); found != "" {
			return "a skill with " + found
		}
	}
	return ""
}

// InAction inspects a handler's action: the skill that it may send, and the payloads that a message has filled in.
// No message supplies a skill's tasks, so what passes unexpanded sends no other skill once expanded.
func InAction(action model.EventAction) string {
	var skill model.Object
	switch {
	case action.AddSkill != nil:
		skill = action.AddSkill.Skill
	case action.Signal != nil && (action.Signal.Name == model.SignalAddSkill || strings.Contains(action.Signal.Name, "${")):
		skill = action.Signal.Payload
	}
	found := InSkill(skill)
	if !action.ExpandInlineJSON {
		return found // the payloads hold only what the message showed, or what an admin wrote
	}
	signal := model.Value(action.Signal)
	for _, payload := range []model.Object{
		signal.Payload, model.Value(signal.Start).Input, model.Value(action.StartWorkflow).Input,
		model.Value(action.Task()).Output, model.Value(action.UpdateVariables).Variables,
	} {
		found = cmp.Or(found, InData(payload))
	}
	return found
}

// InData searches any JSON for the tasks and definitions that a dynamic fork or a sub-workflow could take from it.
// It goes by their shape, since the definition that will read them is not known yet.
func InData(body []byte) string {
	if !mayDescribeTasks(body) {
		return ""
	}
	value, err := jsonv.Decode(body)
	if err != nil {
		return "JSON that cannot be judged"
	}
	return inValue(value)
}

// mayDescribeTasks spares nearly every body a second parse. A letter can be written as \u0041 to \u007a.
func mayDescribeTasks(body []byte) bool {
	marks := []string{"eferenceName", "forkTask", "workflowDef", "callbacks", `\u004`, `\u005`, `\u006`, `\u007`}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(body, []byte(mark)) })
}

func inValue(value any) (found string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if found = inValue(item); found != "" {
				break
			}
		}
	case *jsonv.Object:
		found = inObject(value)
		for key, member := range value.All() {
			// A failure workflow's workers pass on the failed run, whose definition nothing runs again.
			if found == "" && key != "failedWorkflow" {
				found = inValue(member)
			}
		}
	}
	return found
}

func inObject(object *jsonv.Object) string {
	if describesDefinition(object) {
		return "an inline definition"
	}
	if callbacks, _ := object.Get("callbacks"); len(expr.SecretNames(callbacks)) > 0 {
		return secretInCallback
	}
	var taskType string
	switch {
	case has(object, "taskReferenceName"):
		taskType = kindOf(jsonv.Text(object, "type"), jsonv.Text(object, "name"))
	case has(object, "referenceName"):
		taskType = kindOf(jsonv.Text(object, "type"), jsonv.Text(object, "taskName"))
	case has(object, "forkTaskType") || has(object, "forkTaskName"):
		taskType = kindOf(jsonv.Text(object, "forkTaskType"), jsonv.Text(object, "forkTaskName"))
	default:
		return ""
	}
	return inTask(object, taskType, taskType != unknownType && kind.Of(taskType).Is(kind.Inert))
}

func describesDefinition(object *jsonv.Object) bool {
	for _, key := range []string{"workflowDef", "workflowDefinition"} {
		if definition, _ := object.Get(key); has(definition, "tasks") {
			return true
		}
	}
	// Under any other key, a definition of harmless tasks can still bring a destination.
	tasks, _ := object.Get("tasks")
	list, _ := jsonv.AsList(tasks)
	callbacks, _ := object.Get("callbacks")
	destinations, _ := jsonv.AsList(callbacks)
	return len(destinations) > 0 && len(list) > 0 && has(list[0], "taskReferenceName")
}

func inTask(task any, taskType string, inert bool) string {
	if !inert {
		return fmt.Sprintf("a task of type %s", taskType)
	}
	definition, _ := jsonv.Member(task, "taskDefinition")
	wanted, _ := jsonv.Member(definition, "runtimeMetadata")
	if names, _ := jsonv.AsList(wanted); len(names) > 0 || len(expr.SecretNames(task)) > 0 {
		return "a task that reads a secret"
	}
	return ""
}

// kindOf follows the engine in running a SIMPLE task that is named HTTP as one.
func kindOf(taskType, name string) string {
	if strings.Contains(taskType, "${") || strings.Contains(name, "${") {
		return unknownType
	}
	return kind.Latest().RunsAs(&model.WorkflowTask{Type: cmp.Or(strings.TrimSpace(taskType), model.TypeSimple), Name: name}).Type
}

func has(object any, key string) bool {
	value, found := jsonv.Member(object, key)
	return found && !jsonv.IsNull(value)
}
