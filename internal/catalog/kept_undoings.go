package catalog

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// withUndoings gives the tasks of a definition their compensates back, if it was read and saved again by an SDK that drops those.
// Such a request has the stored createTime, and no word of undoing. stored may be nil. The result is given itself if nothing is kept.
func withUndoings(given, stored *model.WorkflowDef, written any) (*model.WorkflowDef, error) {
	if stored == nil || createTimeIn(written) != stored.CreateTime || namesUndoing(written) {
		return given, nil
	}
	encoded, err := wire.Encode(given)
	if err != nil {
		return nil, err
	}
	kept := new(model.WorkflowDef)
	if err := wire.DecodeStored(encoded, kept); err != nil || !copyUndoings(kept, stored) {
		return given, err
	}
	return kept, nil
}

func namesUndoing(written any) bool {
	if object, isObject := jsonv.AsObject(written); isObject {
		for name, value := range object.All() {
			if name == "compensate" || name == "compensateOnFailure" || namesUndoing(value) {
				return true
			}
		}
	}
	list, _ := jsonv.AsList(written)
	return slices.ContainsFunc(list, namesUndoing)
}

// copyUndoings goes by each task's reference name, name and type, and reports whether it has copied any. Either definition may be nil.
func copyUndoings(to, from *model.WorkflowDef) (copied bool) {
	if to == nil || from == nil {
		return false
	}
	stored := map[string]*model.WorkflowTask{}
	for task := range from.AllTasks() {
		stored[task.TaskReferenceName] = task
	}
	for _, task := range slices.Collect(to.AllTasks()) {
		if old := stored[task.TaskReferenceName]; old != nil && old.Name == task.Name && old.Type == task.Type {
			task.Compensate = old.Compensate
			inChild := copyUndoings(inlineChildOf(task), inlineChildOf(old))
			copied = copied || inChild || old.Compensate != nil
		}
	}
	return copied
}

func inlineChildOf(task *model.WorkflowTask) *model.WorkflowDef {
	return model.Value(model.Value(task.SubWorkflowParam).WorkflowDefinition).Definition
}
