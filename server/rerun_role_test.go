package server

import (
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestOnlyAnAdminRerunsWithNewCodeOrADestination(t *testing.T) {
	o := newOffice(t)
	for taskType, want := range map[string]int{"CALL_MCP_TOOL": 403, "LLM_CHAT_COMPLETE": 403, "HTTP": 403, "INLINE": 403, "NOOP": 200} {
		input := `{"uri": "none", "evaluatorType": "javascript", "expression": "missing.field"}`
		id := o.begin(taskOf("step", taskType, `, "retryCount": 0, "inputParameters": `+input))
		ended := func() bool { return o.run(id).Status != model.WorkflowRunning }
		o.until("the run has ended", ended)
		rerun := "POST /workflow/" + id + `/rerun | {"reRunFromTaskId": "` + o.run(id).Tasks[0].TaskID + `"`
		o.gets("otto", rerun+`, "taskInput": {}}`, want)
		o.gets("otto", rerun+"}", 200)
		o.until("the run has ended again", ended)
		o.gets("root", rerun+`, "taskInput": {}}`, 200)
	}
}
