package definition

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Kind is one sort of thing that a file can define. Adding one to Kinds is all that a new sort needs.
type Kind struct {
	Noun string
	// folder is where an export puts the kind.
	folder string
	// path lists every stored definition of the kind. It is nil if they are stored as another kind.
	path []string
	// optional is true if a server may lack that route.
	optional bool
	// matches tells the kind from a document's keys.
	matches func(*jsonv.Object) bool
	// marks are keys that no other kind has. One is written even at its default, if matches needs it.
	marks []string
	// empty returns a pointer to decode into.
	empty func() any
	// identify returns the name and, for a kind that has them, the version.
	identify func(value any) (name string, version *int)
	// unstamped returns a copy without what the server sets on saving.
	unstamped func(value any) any
	// inherit, if not nil, gives a file's definition what it leaves to the stored one, which may be nil.
	inherit func(d, stored *Definition) error
	// mask, if not nil, returns a copy that hides the credentials which package conceal does not know.
	mask func(value any) any
	// check finds what can be found without a server; written is the definition's own JSON.
	check func(value any, written []byte, options validate.Options) (fault.Violations, []validate.Warning)
	// dryRun, if not nil, asks a server whether it would accept the value once the given task definitions are saved.
	// It may change the value.
	dryRun func(value any, tasks map[string]*model.TaskDef) connect.Request
	// adapt, if not nil, changes the request that saves a value, which is otherwise a POST of it to path.
	adapt func(save *connect.Request, change Change)
	// saveMany, unless empty, is the method by which path takes a list.
	saveMany string
	// id, if not nil, returns what a stored value is addressed by in place of its name.
	id func(value any) string
}

// Type returns the model's type of the kind's values.
func (k *Kind) Type() reflect.Type { return reflect.TypeOf(k.empty()).Elem() }

// Marks returns keys that no other kind has.
func (k *Kind) Marks() []string { return k.marks }

func (k *Kind) address(d *Definition) string {
	if k.id != nil {
		return k.id(d.Value)
	}
	return d.Name
}

// Kinds is in the order of saving: what is referred to comes first.
var Kinds = []*Kind{Task, Agent, Workflow, Webhook, Handler, Schedule, AlertRule}

// Task is the kind whose values are *model.TaskDef.
var Task = &Kind{
	Noun:     "task",
	folder:   "tasks",
	marks:    []string{"retryCount"},
	saveMany: http.MethodPost,
	path:     []string{"metadata", "taskdefs"},
	matches:  looksLikeTask,
	empty:    func() any { return new(model.TaskDef) },
	identify: func(value any) (string, *int) { return value.(*model.TaskDef).Name, nil },
	unstamped: func(value any) any {
		task := *value.(*model.TaskDef)
		task.CreateTime, task.UpdateTime = 0, 0
		return &task
	},
	check: func(value any, written []byte, options validate.Options) (fault.Violations, []validate.Warning) {
		task := value.(*model.TaskDef)
		return validate.TaskDef(task, options), append(validate.IgnoredFields[model.TaskDef](written), validate.TaskDefWarnings(task, options)...)
	},
	adapt: func(save *connect.Request, _ Change) { save.Body = []any{save.Body} },
}

// Workflow is the kind whose values are *model.WorkflowDef.
var Workflow = &Kind{
	Noun:     "workflow",
	folder:   "workflows",
	marks:    []string{"tasks"},
	saveMany: http.MethodPut,
	path:     []string{"metadata", "workflow"},
	matches:  looksLikeWorkflow,
	empty:    func() any { return new(model.WorkflowDef) },
	identify: func(value any) (string, *int) {
		workflow := value.(*model.WorkflowDef)
		return workflow.Name, &workflow.Version
	},
	unstamped: func(value any) any {
		workflow := *value.(*model.WorkflowDef)
		workflow.CreateTime, workflow.UpdateTime = 0, 0
		return &workflow
	},
	check: func(value any, written []byte, options validate.Options) (fault.Violations, []validate.Warning) {
		workflow := value.(*model.WorkflowDef)
		return validate.Workflow(workflow, options), append(validate.IgnoredFields[model.WorkflowDef](written), validate.Warnings(workflow, options)...)
	},
	dryRun: func(value any, tasks map[string]*model.TaskDef) connect.Request {
		workflow := value.(*model.WorkflowDef)
		// A task may take its input from a task definition that the server does not have yet.
		for task := range workflow.AllTasks() {
			if pending := tasks[task.Name]; task.TaskDefinition == nil && task.Type != model.TypeSimple && pending != nil {
				task.TaskDefinition = pending
			}
		}
		return connect.Request{Method: http.MethodPost, Path: []string{"metadata", "workflow", "validate"}, Body: workflow}
	},
	adapt: func(save *connect.Request, _ Change) { save.Query.Set("overwrite", "true") },
}

// Fetch returns every definition of the kind that a server holds, undecoded.
func (k *Kind) Fetch(ctx context.Context, server *connect.Server) ([]model.Raw, error) {
	if k.path == nil {
		return nil, nil
	}
	var stored []model.Raw
	err := server.Ask(ctx, &stored, connect.Request{Method: http.MethodGet, Path: k.path})
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == http.StatusNotFound && k.optional {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("list %s definitions: %w", k.Noun, err)
	}
	return stored, nil
}
