package extension

import (
	"reflect"
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// KeepInTasks is Keep for the tasks of a definition. Each takes from the stored one with its reference name and type.
//
// An SDK drops a field from every task, so a request that names it on one knows it, and has left it out of the others on purpose.
// One that names compensateOnFailure, as the Go SDK always does, knows them all.
func KeepInTasks(given, stored *model.WorkflowDef, written any) *model.WorkflowDef {
	if _, knowsAll := jsonv.Member(written, "compensateOnFailure"); knowsAll || written == nil || given == nil || stored == nil {
		return given
	}
	kept := new(model.WorkflowDef)
	if encoded, err := wire.Encode(given); err != nil || wire.DecodeStored(encoded, kept) != nil {
		return given // which cannot be stored either
	}
	if !restoreTasks(kept, stored, written) {
		return given
	}
	return kept
}

// restoreTasks changes the tasks of a definition in place, and reports whether it did.
func restoreTasks(def, stored *model.WorkflowDef, written any) (changed bool) {
	sent := writtenTasks{byRef: map[string]any{}, fields: jsonv.NewObject(), paramFields: jsonv.NewObject()}
	sent.add(jsonv.Get(written, "tasks"))
	olds := map[string]*model.WorkflowTask{}
	for task := range stored.AllTasks() {
		olds[task.TaskReferenceName] = task
	}
	for _, task := range slices.Collect(def.AllTasks()) {
		old, own := olds[task.TaskReferenceName], sent.byRef[task.TaskReferenceName]
		if old == nil || old.Type != task.Type {
			continue
		}
		kept := *Keep(task, old, sent.fields)
		if old.Name == task.Name {
			kept.TaskDefinition = Keep(task.TaskDefinition, old.TaskDefinition, jsonv.Get(own, "taskDefinition"))
		} else {
			kept.Compensate = task.Compensate // it does other work now
		}
		kept.SubWorkflowParam = Keep(task.SubWorkflowParam, old.SubWorkflowParam, sent.paramFields)
		if child, oldChild := inlineChildOf(task), inlineChildOf(old); child != nil && oldChild != nil {
			whole := keepInner(child, oldChild, jsonv.Get(jsonv.Get(own, "subWorkflowParam"), "workflowDefinition")).(*model.WorkflowDef)
			changed, *child = changed || whole != child, *whole
		}
		changed, *task = changed || !reflect.DeepEqual(*task, kept), kept
	}
	return changed
}

func inlineChildOf(task *model.WorkflowTask) *model.WorkflowDef {
	return model.Value(model.Value(task.SubWorkflowParam).WorkflowDefinition).Definition
}

// writtenTasks is the JSON of one definition's tasks, at any depth.
type writtenTasks struct {
	byRef map[string]any
	// fields and paramFields have a null under each name that any task, or any subWorkflowParam, has.
	fields, paramFields *jsonv.Object
}

// add takes a task, or lists of them.
func (w writtenTasks) add(value any) {
	list, _ := jsonv.AsList(value)
	for _, item := range list {
		w.add(item)
	}
	task, isTask := jsonv.AsObject(value)
	if !isTask {
		return
	}
	w.byRef[jsonv.Text(task, "taskReferenceName")] = task
	for name, member := range task.All() {
		w.fields.Set(name, nil)
		switch name {
		case "tasks", "defaultCase", "forkTasks", "loopOver", "compensate":
			w.add(member)
		case "decisionCases":
			cases, _ := jsonv.AsObject(member)
			for _, tasks := range cases.All() {
				w.add(tasks)
			}
		case "subWorkflowParam":
			param, _ := jsonv.AsObject(member)
			for name := range param.All() {
				w.paramFields.Set(name, nil)
			}
		}
	}
}
