package extension

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func TestTheDefinitionInAScheduleKeepsWhatItsTasksHad(t *testing.T) {
	scheduleWith := func(fields string) (*model.Schedule, any) {
		written := []byte(`{"name":"s","startWorkflowRequest":{"workflowDef":{"tasks":[{"name":"a","taskReferenceName":"a"` + fields + `}]}}}`)
		schedule := new(model.Schedule)
		if err := wire.Decode(written, schedule); err != nil {
			t.Fatal(err)
		}
		return schedule, jsonv.Raw(written)
	}
	undoingIn := func(s *model.Schedule) string {
		return model.Value(s.StartWorkflowRequest.WorkflowDef.Tasks[0].Compensate).Name
	}
	stored, _ := scheduleWith(`,"compensate":{"name":"old"}`)
	for fields, want := range map[string]string{``: "old", `,"compensate":null`: "", `,"compensate":{"name":"new"}`: "new"} {
		given, written := scheduleWith(fields)
		sent := undoingIn(given)
		if got := undoingIn(Keep(given, stored, written)); got != want || undoingIn(given) != sent {
			t.Errorf("with %q: got %q, want %q, and the request has %q", fields, got, want, undoingIn(given))
		}
	}
}
