package decider

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// forks makes the children of dynamic forks.
type forks struct {
	d *Decision
	// shapes are the plans of one task that this decision has made, by their fields.
	shapes map[string]*plan.Plan
}

// forkChildren reads the tasks that a dynamic fork's input asks for, one at a time.
type forkChildren struct {
	count int
	at    func(i int) forkChild
	// check aborts if any child is malformed, so that none of them starts.
	check func()
}

type forkChild struct {
	ref    string
	node   *plan.Node
	params *jsonv.Object
}

// itemIndexKey is in the parameters of each child that a forkTaskInputs item makes.
const itemIndexKey = "__index"

// forkInputFields are the keys of a forkTaskInputs item that also configure its task.
var forkInputFields = []string{"optional", "permissive", "startDelay", "retryCount", "asyncComplete", "taskDefinition", "subWorkflowParam"}

func (f *forks) childrenOf(fork *state.Task, node *plan.Node) *forkChildren {
	input := f.d.Open(fork.Input)
	if items, ok := jsonv.AsList(jsonv.Get(input, "forkTaskInputs")); ok {
		return f.childPerItem(fork, node, items)
	}
	if param := model.Value(node.Task.DynamicForkTasksParam); param != "" {
		inputsParam := model.Value(node.Task.DynamicForkTasksInputParamName)
		inputs, ok := jsonv.AsObject(jsonv.Get(input, inputsParam))
		if !ok {
			invalidInput(inputsParam)("it must map reference names to inputs")
		}
		return f.listedChildren(fork, param, jsonv.Get(input, param), func(entry *jsonv.Object) (string, *jsonv.Object) {
			ref := text(entry, "taskReferenceName")
			params := asObject(jsonv.Get(entry, "inputParameters")).SetAll(jsonv.Get(inputs, ref))
			entry.Delete("taskReferenceName")
			entry.Delete("inputParameters")
			return ref, params
		})
	}
	param := cmp.Or(model.Value(node.Task.DynamicForkJoinTasksParam), "forkTaskInputs")
	return f.listedChildren(fork, param, jsonv.Get(jsonv.Get(input, param), "dynamicTasks"), func(entry *jsonv.Object) (string, *jsonv.Object) {
		ref, params := text(entry, "referenceName"), asObject(jsonv.Get(entry, "input"))
		*entry = *jsonv.NewObject("name", text(entry, "taskName"), "type", cmp.Or(text(entry, "type"), model.TypeSimple))
		return ref, params
	})
}

func invalidInput(param string) func(cause any) {
	return func(cause any) { abort("Input '%s' is invalid: %v", param, cause) }
}

func (f *forks) childPerItem(fork *state.Task, node *plan.Node, items []any) *forkChildren {
	input := f.d.Open(fork.Input)
	workflow, taskType := text(input, "forkTaskWorkflow"), cmp.Or(text(input, "forkTaskType"), model.TypeSimple)
	name := text(input, "forkTaskName")
	if name == "" && f.d.kinds().Of(taskType).Class != kind.Worker {
		name = taskType
	}
	name = cmp.Or(name, fork.LocalRef())
	at := func(i int) forkChild {
		item, isObject := jsonv.AsObject(items[i])
		params := item.Clone()
		if !isObject {
			params.Set("input", items[i])
		}
		params.Set(itemIndexKey, number(i))
		fields := jsonv.NewObject("name", name, "type", taskType)
		for _, key := range forkInputFields {
			if value, given := item.Get(key); given {
				fields.Set(key, value)
			}
		}
		if node.Task.Optional {
			fields.Set("optional", true)
		}
		if workflow != "" {
			fields.Set("type", model.TypeSubWorkflow)
			fields.Set("subWorkflowParam", jsonv.NewObject("name", workflow,
				"version", jsonv.OrNull(text(input, "forkTaskWorkflowVersion")), "taskToDomain", jsonv.Get(item, "taskToDomain")))
		}
		return forkChild{ref: fork.Fan.Prefix + name + "_" + strconv.Itoa(i), node: f.childShape(fork, fields, invalidInput("forkTaskInputs")), params: params}
	}
	return &forkChildren{count: len(items), at: at, check: func() {}}
}

// listedChildren reads a list of tasks. split takes an entry's ref and parameters, and leaves the fields of its shape.
func (f *forks) listedChildren(fork *state.Task, param string, list any, split func(entry *jsonv.Object) (string, *jsonv.Object)) *forkChildren {
	invalid := invalidInput(param)
	entries, ok := jsonv.AsList(list)
	if !ok {
		invalid("it must hold a list of tasks")
	}
	at := func(i int) forkChild {
		fields := asObject(entries[i])
		ref, params := split(fields)
		return forkChild{ref: ref, node: f.childShape(fork, fields, invalid), params: params}
	}
	check := func() {
		seen := make(map[string]bool, len(entries))
		for i, entry := range entries {
			ref, _ := split(asObject(entry))
			if ref == "" {
				invalid(fmt.Sprintf("task %d has no reference name", i))
			}
			if seen[ref] {
				invalid(fmt.Sprintf("the reference name %.100q is used twice", ref))
			}
			seen[ref] = true
		}
	}
	return &forkChildren{count: len(entries), at: at, check: check}
}

// childTask decodes a child's fields. A child has no successors, so it keeps only the first task of each inner list.
func childTask(fields []byte) (*model.WorkflowTask, error) {
	task := model.NewWorkflowTask()
	if err := wire.Decode(fields, task); err != nil {
		return nil, err
	}
	if task.Name == "" && task.Type == model.TypeSubWorkflow && task.SubWorkflowParam != nil {
		task.Name = model.Value(task.SubWorkflowParam.Name)
	}
	if task.Name == "" && task.Type == model.TypeSimple {
		return nil, errors.New("a task has no name")
	}
	if task.Type == "" {
		return nil, errors.New("a task's type is empty")
	}
	if task.Type == model.TypeDynamic {
		return nil, errors.New("a forked task cannot be DYNAMIC: give it the name of the task to run")
	}
	return task, keepFirstTasks(task)
}

func keepFirstTasks(task *model.WorkflowTask) error {
	if kind.Of(task.Type).Is(kind.Boundary) {
		return errors.New("a forked task cannot be a FOR_EACH or a DAG: put it in a sub-workflow")
	}
	if len(task.JoinOn) > 0 && kind.Of(task.Type).Is(kind.Join) {
		return errors.New("a forked task cannot join others")
	}
	lists := []*[]*model.WorkflowTask{&task.DefaultCase, &task.LoopOver}
	for i := range task.DecisionCases {
		lists = append(lists, &task.DecisionCases[i].Tasks)
	}
	for i := range task.ForkTasks {
		lists = append(lists, &task.ForkTasks[i])
	}
	for _, list := range lists {
		if len(*list) > 0 {
			*list = (*list)[:1]
			if err := keepFirstTasks((*list)[0]); err != nil {
				return err
			}
		}
	}
	return nil
}
