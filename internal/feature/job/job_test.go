package job_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

type rig struct {
	Client  *client.Client
	Advance func(time.Duration)
	t       *testing.T
}

func newRig(t *testing.T) rig {
	t.Parallel()
	server := attaccatest.New(t)
	return rig{server.Client, server.Advance, t}
}

func (r rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) equal(what string, got any, want string) {
	r.t.Helper()
	if fmt.Sprint(got) != want {
		r.t.Fatalf("%s: got %v, want %s", what, got, want)
	}
}

// try sends the job "j" with some more fields.
func (r rig) try(intent model.JobIntent, fields string) (version model.JobVersion, err error) {
	reply, err := r.Client.Do(r.t.Context(), http.MethodPost, []string{"jobs"}, url.Values{"intent": {string(intent)}}, []byte(`{"name": "j", `+fields+`}`))
	if err == nil {
		err = json.Unmarshal(reply, &version)
	}
	return version, err
}

func (r rig) send(intent model.JobIntent, fields, want string) {
	r.t.Helper()
	version, err := r.try(intent, fields)
	r.ok(err)
	r.equal(fields, fmt.Sprintf("{%d %t}", version.Version, version.Current), want)
}

func (r rig) workflow() *model.WorkflowDef {
	r.t.Helper()
	def, err := r.Client.WorkflowDef(r.t.Context(), "j", 0)
	r.ok(err)
	return def
}

func (r rig) schedule() *model.Schedule {
	r.t.Helper()
	schedule, err := r.Client.Schedule(r.t.Context(), "j")
	r.ok(err)
	return schedule
}

func (r rig) taskDef() *model.TaskDef {
	r.t.Helper()
	def, err := r.Client.TaskDef(r.t.Context(), "j_process")
	r.ok(err)
	return def
}

const (
	older = `"size": 2, "attempts": 2, "schedule": {"cronExpression": "0 2 1 1 *"}`
	newer = `"size": 3, "attempts": 3, "schedule": {"cronExpression": "0 3 1 1 *"}`
)

func TestAnEarlierDescriptionReturnsOnlyOnceTheLaterHasNoWorker(t *testing.T) {
	r := newRig(t)
	r.send(model.JobWork, older, "{1 true}")
	for range 5 {
		r.send(model.JobWork, newer, "{2 true}")
		r.send(model.JobWork, older, "{1 false}")
		r.Advance(time.Minute)
		r.send(model.JobWork, older, "{1 false}")
	}
	r.send(model.JobStart, newer, "{2 true}") // which is no worker
	r.Advance(time.Minute)
	r.send(model.JobStart, older, "{1 false}")
	r.send(model.JobWork, older, "{3 true}")
	r.equal("the definitions", []any{r.taskDef().RetryCount, r.schedule().CronExpression}, "[1 0 2 1 1 *]")
	r.send(model.JobDeploy, newer, "{4 true}")
}

func TestDescriptionsThatMeanTheSameAreOneVersion(t *testing.T) {
	r := newRig(t)
	r.send(model.JobWork, `"schedule": {"cronExpression": "@yearly", "param": {"a": 1, "b": 2}}`, "{1 true}")
	saved := r.schedule().UpdatedTime
	r.send(model.JobWork, `"size": 1, "attempts": 4, "upstream": [], "schedule": {"cronExpression": "@yearly", "zoneId": "UTC", "param": {"b": 2, "a": 1}}`, "{1 true}")
	r.equal("the schedule's time", r.schedule().UpdatedTime, fmt.Sprint(saved))
}

func TestEditsStandUntilTheJobChangesThatField(t *testing.T) {
	r := newRig(t)
	r.send(model.JobWork, older, "{1 true}")
	schedule, task, workflow := r.schedule(), r.taskDef(), r.workflow()
	schedule.Paused, schedule.CronExpression, task.ResponseTimeoutSeconds, task.RetryCount = true, "@yearly", 77, 9
	workflow.Version, workflow.MaskedFields = 5, []string{"card"}
	_, err := r.Client.SaveSchedule(t.Context(), schedule)
	r.ok(errors.Join(err, r.Client.SaveTaskDefs(t.Context(), task), r.Client.SaveWorkflowDefs(t.Context(), workflow)))
	state := func() []any {
		return []any{r.schedule().Paused, r.schedule().CronExpression, r.taskDef().ResponseTimeoutSeconds, r.taskDef().RetryCount, r.workflow().MaskedFields}
	}
	r.send(model.JobWork, older, "{5 true}")
	r.equal("unchanged", state(), "[true @yearly 77 9 [card]]")
	r.send(model.JobWork, newer, "{6 true}")
	r.equal("changed", state(), "[true 0 3 1 1 * 77 2 [card]]")
}

func TestOnlyAWorkerOrADeployChangesTheSchedule(t *testing.T) {
	r := newRig(t)
	absent := func() {
		t.Helper()
		if _, err := r.Client.Schedule(t.Context(), "j"); !errors.Is(err, client.ErrNotFound) {
			t.Fatalf("reading the schedule gave %v", err)
		}
	}
	r.send(model.JobStart, older, "{1 true}")
	absent()
	r.send(model.JobWork, older, "{1 true}")
	r.send(model.JobStart, `"size": 9`, "{2 true}")
	r.equal("the cron", r.schedule().CronExpression, "0 2 1 1 *")
	r.send(model.JobWork, `"size": 9`, "{2 true}")
	absent()
}

func TestLostDefinitionsAreMadeAgain(t *testing.T) {
	r := newRig(t)
	r.send(model.JobWork, older, "{1 true}")
	r.ok(errors.Join(r.Client.DeleteWorkflowDef(t.Context(), "j", 1), r.Client.DeleteTaskDef(t.Context(), "j_process"), r.Client.DeleteSchedule(t.Context(), "j")))
	r.send(model.JobWork, older, "{1 true}")
	r.equal("the definitions", []any{r.workflow().Version, r.taskDef().RetryCount, r.schedule().OverlapPolicy}, "[1 1 QUEUE]")
}

func TestABadDescriptionChangesNothing(t *testing.T) {
	r := newRig(t)
	r.send(model.JobWork, older, "{1 true}")
	for fields, want := range map[string]string{
		`"sise": 3`:  `"size"`,
		`"size": -1`: "size",
		`"size": 5, "schedule": {"cronExpression": "61 * * * *"}`:                                                           "schedule.cronExpression",
		`"schedule": {"cronExpression": "@daily", "zoneId": "Paris"}`:                                                       "schedule.zoneId",
		`"upstream": [{"name": "a"}], "schedule": {"cronExpression": "@daily"}`:                                             "schedule.partition",
		`"upstream": [{"name": "j"}]`:                                                                                       "upstream[0]",
		`"upstream": [{"name": "a"}, {"name": "a"}]`:                                                                        "upstream[1]",
		`"upstream": [{"name": "${workflow.secrets.key}"}]`:                                                                 "expression",
		`"upstream": [{"name": "a", "offset": 1}]`:                                                                          "offset",
		`"upstream": [{"name": "a", "offsetDays": 999999}]`:                                                                 "upstream[0].offsetDays",
		`"upstream": [{"name": "a", "offsetDays": -1}], "schedule": {"cronExpression": "@daily", "partition": "yesterday"}`: "is a date",
		`"needs": ["a"]`: "needs",
		`"needs": ["a"], "includes": [{"name": "a", "needs": ["a"]}], "size": 100`: "a_",
	} {
		if _, err := r.try(model.JobDeploy, fields); !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want a 400 that names %s", fields, err, want)
		}
	}
	r.send(model.JobWork, older, "{1 true}")
}

func TestLikelyMistakesAreWarnedOf(t *testing.T) {
	r := newRig(t)
	_, err := r.Client.RegisterJob(t.Context(), &model.Job{Name: "orders", Upstream: []model.JobUpstream{{Name: "j"}}}, model.JobWork)
	r.ok(err)
	for fields, want := range map[string]string{
		`"upstream": [{"name": "ordrs"}, {"name": "orders", "offsetDays": -1}]`:                                                     `upstream: no known workflow is named "ordrs"`,
		`"upstream": [{"name": "orders"}]`:                                                                                          "j needs orders needs j",
		`"schedule": {"cronExpression": "@yearly", "partition": "${yesterday}"}`:                                                    "the same for every slot",
		`"upstream": [{"name": "j", "offsetDays": -1}], "schedule": {"cronExpression": "@yearly", "partition": "${scheduledDate}"}`: "",
	} {
		version, err := r.try(model.JobDeploy, fields)
		r.ok(err)
		if len(version.Warnings) != min(len(want), 1) || !strings.Contains(fmt.Sprint(version.Warnings), want) {
			t.Errorf("%s gave %q, want %q", fields, version.Warnings, want)
		}
	}
}

func TestAPlainTaskWritesOnlyTheSettingsThatItChanges(t *testing.T) {
	r := newRig(t)
	try := func(fields string) error {
		_, err := r.Client.Do(t.Context(), http.MethodPost, []string{"jobs", "tasks"}, nil, []byte(`[{"name": "j_process"`+fields+`}]`))
		return err
	}
	send := func(fields, want string) {
		t.Helper()
		r.ok(try(fields))
		r.equal(fields, []any{r.taskDef().RetryCount, r.taskDef().ResponseTimeoutSeconds}, want)
	}
	send(``, "[3 30]")
	send(`, "attempts": 1`, "[0 30]")
	edited := r.taskDef()
	edited.RetryCount, edited.ResponseTimeoutSeconds = 9, 77
	r.ok(r.Client.SaveTaskDefs(t.Context(), edited))
	send(`, "attempts": 1`, "[9 77]")
	send(``, "[9 77]")
	send(`, "attempts": 1, "leaseSeconds": 5`, "[9 5]")
	send(`, "attempts": 2, "leaseSeconds": 5`, "[1 5]")
	r.ok(r.Client.DeleteTaskDef(t.Context(), "j_process"))
	send(`, "attempts": 2, "leaseSeconds": 5`, "[1 5]")
	for fields, want := range map[string]string{`, "attempts": -1`: "j_process.attempts", `, "attempt": 1`: `"attempts"`} {
		if err := try(fields); !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want a 400 that names %s", fields, err, want)
		}
	}
}

func TestAJobTakesOverNothingThatIsNotAJobs(t *testing.T) {
	r := newRig(t)
	_, err := r.Client.SaveSchedule(t.Context(), &model.Schedule{Name: "j", CronExpression: "@yearly", StartWorkflowRequest: &model.StartWorkflowRequest{Name: "other"}})
	r.ok(err)
	if _, err := r.try(model.JobWork, older); !errors.Is(err, client.ErrConflict) {
		t.Errorf("another's schedule gave %v", err)
	}
	def, err := client.Workflow{Name: "j", Steps: []client.Step{client.Task("charge")}}.Build()
	r.ok(errors.Join(err, r.Client.SaveWorkflowDefs(t.Context(), def)))
	if _, err := r.try(model.JobDeploy, `"size": 1`); !errors.Is(err, client.ErrConflict) {
		t.Errorf("another's workflow gave %v", err)
	}
}
