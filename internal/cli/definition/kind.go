package definition

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/attacca-engine/attacca/internal/cli/api"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Kind is one sort of thing that a file can define. Adding one to Kinds is all that a new sort needs.
type Kind struct {
	Noun string
	// path lists every stored definition of the kind.
	path []string
	// matches tells the kind from a document's keys.
	matches func(*jsonv.Object) bool
	// empty returns a pointer to decode into.
	empty func() any
	// identify returns the name and, for a kind that has them, the version.
	identify func(value any) (name string, version *int)
	// unstamped returns a copy without what the server sets on saving.
	unstamped func(value any) any
	// save creates or replaces.
	save func(value any) api.Request
}

// Kinds is in the order of saving: what is referred to comes first.
var Kinds = []*Kind{Task, Workflow}

// Task is the kind whose values are *model.TaskDef.
var Task = &Kind{
	Noun:     "task",
	path:     []string{"metadata", "taskdefs"},
	matches:  looksLikeTask,
	empty:    func() any { return new(model.TaskDef) },
	identify: func(value any) (string, *int) { return value.(*model.TaskDef).Name, nil },
	unstamped: func(value any) any {
		task := *value.(*model.TaskDef)
		task.CreateTime, task.UpdateTime = 0, 0
		return &task
	},
	save: func(value any) api.Request {
		return api.Request{Method: http.MethodPost, Path: []string{"metadata", "taskdefs"}, Body: []any{value}}
	},
}

// Workflow is the kind whose values are *model.WorkflowDef.
var Workflow = &Kind{
	Noun:    "workflow",
	path:    []string{"metadata", "workflow"},
	matches: looksLikeWorkflow,
	empty:   func() any { return new(model.WorkflowDef) },
	identify: func(value any) (string, *int) {
		workflow := value.(*model.WorkflowDef)
		return workflow.Name, &workflow.Version
	},
	unstamped: func(value any) any {
		workflow := *value.(*model.WorkflowDef)
		workflow.CreateTime, workflow.UpdateTime = 0, 0
		return &workflow
	},
	save: func(value any) api.Request {
		return api.Request{
			Method: http.MethodPost, Path: []string{"metadata", "workflow"},
			Query: map[string][]string{"overwrite": {"true"}}, Body: value,
		}
	},
}

func looksLikeWorkflow(object *jsonv.Object) bool {
	return hasAny(object, "tasks", "schemaVersion", "outputParameters") && !hasAny(object, "workflowId")
}

// looksLikeTask asks for more than a name, so that a stray file such as package.json is not registered.
func looksLikeTask(object *jsonv.Object) bool {
	if looksLikeWorkflow(object) || hasAny(object, "taskReferenceName", "workflowId", "taskId") {
		return false
	}
	shared := []string{
		"name", "description", "ownerEmail", "timeoutSeconds", "timeoutPolicy", "inputTemplate", "inputSchema", "outputSchema",
		"enforceSchema", "ownerApp", "createdBy", "updatedBy", "createTime", "updateTime",
	}
	hasForeignKey := slices.ContainsFunc(object.Keys(), func(key string) bool { return !slices.Contains(shared, key) })
	return hasAny(object, "name") && !hasForeignKey || hasAny(object,
		"retryCount", "retryLogic", "retryDelaySeconds", "backoffScaleFactor", "maxRetryDelaySeconds", "backoffJitterMs",
		"responseTimeoutSeconds", "totalTimeoutSeconds", "pollTimeoutSeconds", "concurrentExecLimit", "rateLimitPerFrequency",
		"rateLimitFrequencyInSeconds", "inputKeys", "outputKeys", "runtimeMetadata", "isolationGroupId", "executionNameSpace",
		"baseType", "taskStatusListenerEnabled")
}

func hasAny(object *jsonv.Object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		value, _ := object.Get(key)
		return value != nil
	})
}

// describeStranger says what an object of no known kind seems to be.
func describeStranger(object *jsonv.Object) string {
	switch {
	case hasAny(object, "event", "actions"):
		return "this is an event handler, which cannot be applied yet"
	case hasAny(object, "cronExpression", "cronSchedules", "startWorkflowRequest"):
		return "this is a schedule, which cannot be applied yet"
	case hasAny(object, "workflowId"):
		return `this is a run, not a definition; its definition is under "workflowDefinition"`
	case hasAny(object, "workflowDef"):
		return `this is a start request, not a definition; its definition is under "workflowDef"`
	case hasAny(object, "taskReferenceName"):
		return `this is one step of a workflow; it belongs in a workflow's "tasks"`
	default:
		return `this is neither a workflow (it has no "tasks") nor a task definition (it has no key such as "retryCount")`
	}
}

// Fetch returns every definition of the kind that a server holds, undecoded.
func (k *Kind) Fetch(ctx context.Context, client *api.Client) ([]model.Raw, error) {
	var stored []model.Raw
	if err := client.Get(ctx, &stored, nil, k.path...); err != nil {
		return nil, fmt.Errorf("list %s definitions: %w", k.Noun, err)
	}
	return stored, nil
}
