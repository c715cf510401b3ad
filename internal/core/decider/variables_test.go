package decider

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func TestARefusedResultLeavesTheVariablesAlone(t *testing.T) {
	p := started(t, `{ref: a}`)
	tooDeep := model.Object(strings.Repeat(`{"a":`, jsonv.MaxDepth+1) + "1" + strings.Repeat("}", jsonv.MaxDepth+1))
	for ref, output := range map[string]model.Object{"a": tooDeep, "unknown": nil} {
		decision := New(p.run, p, Conditions{Now: p.now})
		err := decision.Apply(&SetVariables{
			Variables: model.Object(`{"n":1}`), Update: &UpdateByRef{Ref: ref, Result: &model.TaskResult{Status: model.TaskCompleted, OutputData: output}},
		})
		if change := must(decision.Finish()); err == nil || change.After != nil {
			t.Errorf("%s: got the error %v and the header %+v", ref, err, change.After)
		}
	}
}
