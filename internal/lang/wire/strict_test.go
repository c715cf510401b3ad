package wire

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestOwnFormatsRefuseUnknownFields(t *testing.T) {
	for _, c := range []struct {
		text string
		into any
		want string
	}{
		{`{"id": "s", "afetr": "pay"}`, new(model.Skill), `afetr: "afetr" is not a known field; the nearest is "after"`},
		{`{"skill" : {"Optional": true}}`, new(model.RolloutRequest), `skill.Optional: "Optional" is not a known field; the nearest is "optional"`},
		{`{"dry_run": true}`, new(model.RolloutRequest), `dry_run: "dry_run" is not a known field; the nearest is "dryRun"`},
		{`[{}, {"correlationID": "c"}]`, new([]model.Signal), `[1].correlationID: "correlationID" is not a known field; the nearest is "correlationId"`},
		{`{"label": {}}`, new(model.AlertRule), `label: "label" is not a known field; the nearest is "labels"`},
		{`{"x": 1, "callbacks": [{"url": "u"}, {"onn": []}]}`, new(model.WorkflowDef), `callbacks[1].onn: "onn" is not a known field; the nearest is "on"`},
		{`{"id": "s", "tasks": [{"name": "t", "workflowTaskType": "SIMPLE"}]}`, new(model.Skill), "<nil>"},
		{`{"name": "n", "payload": {"anything": 1}, "start": {"extra": 1}}`, new(model.Signal), "<nil>"},
	} {
		if got := fmt.Sprint(Decode([]byte(c.text), c.into)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.text, got, c.want)
		}
		if err := DecodeStored([]byte(c.text), c.into); err != nil {
			t.Errorf("%s does not open once it is stored: %v", c.text, err)
		}
	}
}
