package sim

import (
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestAnOptionalChildThatWasUndoneAndRunAgainIsUndoneWithItsParent(t *testing.T) {
	post := func(ref string, input object, fields ...any) object {
		input["uri"], input["method"] = "http://remote.invalid/", "POST"
		return taskJSON(ref, model.TypeHTTP, append(fields, "inputParameters", input)...)
	}
	pay := post("pay", object{}, "compensate", post("refund", object{"undoes": "${pay.idempotencyKey}"}))
	paying := taskJSON("sub", model.TypeSubWorkflow, "optional", true, "subWorkflowParam",
		object{"name": "child", "workflowDefinition": object{"name": "child", "tasks": []object{pay}}})
	runScenario(t, 0, func(s scene) {
		parent := s.begin(paying, human("ship"))
		s.sleep(500)
		child := s.child(parent, "sub")
		s.control(child, compensate)
		s.sleep(500)
		s.expect(s.attempt(parent, "sub").Undone, "the parent to hear of the undoing")
		s.control(child, retry)
		s.sleep(500)
		s.end(parent, "ship", model.TaskFailedWithTerminalError)
		s.sleep(1000)
		s.expect(parent.Status == model.WorkflowFailed && s.attempt(child, "pay").Undone, "the second payment to be undone")
	})
}
