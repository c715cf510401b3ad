package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestWhatASavedScheduleKeeps(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	admin, operator := harness.MakeKey(t, "ada", "--role", "admin", "--data", data), harness.MakeKey(t, "otto", "--role", "operator", "--data", data)
	node := harness.Start(t, harness.Options{Data: data})
	const start = `"startWorkflowRequest": {"name": "w"}`
	for _, step := range []struct{ key, query, fields, want string }{
		{admin, "", `"cronSchedules": [{"cronExpression": "0 2 29 2 *"}], "paused": true, "pausedReason": "incident", "overlapPolicy": "SKIP",
			"startWorkflowRequest": {"name": "w", "callbacks": [{"sink": "conductor:ops"}]}`, `0 2 29 2 * "incident" SKIP 1`},
		{admin, "", `"paused": true, ` + start, `0 2 29 2 * "incident" SKIP 1`},
		{admin, "", `"cronExpression": "0 3 29 2 *", ` + start, `0 3 29 2 * "" SKIP 1`},
		{operator, "", `"cronExpression": "0 4 29 2 *", ` + start, "403"},
		{operator, "", `"cronExpression": "0 4 29 2 *", "startWorkflowRequest": {"name": "w", "callbacks": []}`, `0 4 29 2 * "" SKIP 0`},
		{operator, "?whole=true", `"cronExpression": "0 4 29 2 *", ` + start, `0 4 29 2 * ""  0`},
		{operator, "", start, "400"},
	} {
		var saved model.Schedule
		node.Key = step.key
		err := node.Call(http.MethodPost, "/scheduler/schedules"+step.query, `{"name": "s", `+step.fields+`}`, &saved)
		got := fmt.Sprintf("%s %q %s %d", saved.Crons()[0].CronExpression, saved.PausedReason, saved.OverlapPolicy, len(model.Value(saved.StartWorkflowRequest).Callbacks))
		if refusal, ok := errors.AsType[*harness.StatusError](err); ok {
			got = fmt.Sprint(refusal.Status)
		}
		if got != step.want {
			t.Fatalf("after a save with %s: got %s and %v, want %s", step.fields, got, err, step.want)
		}
	}
}
