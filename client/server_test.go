package client_test

import (
	"errors"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// serving has a workflow "flow" of the given steps.
func serving(t *testing.T, steps ...client.Step) *client.Client {
	t.Parallel()
	c := attaccatest.New(t).Client
	check(c.SaveWorkflowDefs(t.Context(), must(client.Workflow{Name: "flow", Steps: steps}.Build())))
	return c
}

func TestControllingARun(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.ForEach("each", []int{1, 2, 3}, client.Task("a")).With("maxConcurrency", 1), client.Task("b"))
	id := must(c.Start(ctx, "flow", nil))
	stop := func() error { return c.Terminate(ctx, id, "a & b") }
	for i, step := range []struct {
		do   func() error
		want model.WorkflowStatus
	}{
		{func() error { return c.Pause(ctx, id) }, model.WorkflowPaused}, {func() error { return c.Resume(ctx, id) }, model.WorkflowRunning},
		{stop, model.WorkflowTerminated}, {func() error { return c.Retry(ctx, id) }, model.WorkflowRunning},
		{stop, model.WorkflowTerminated}, {func() error { return c.Restart(ctx, id) }, model.WorkflowRunning},
		{stop, model.WorkflowTerminated}, {func() error { return c.Rerun(ctx, id, model.RerunRequest{}) }, model.WorkflowRunning},
	} {
		if err := step.do(); err != nil || must(c.Status(ctx, id)) != step.want {
			t.Fatalf("step %d gave %v and the status %s, want %s", i, err, must(c.Status(ctx, id)), step.want)
		}
	}
	check(c.SetConcurrency(ctx, id, "each", 3))
	equal(t, "running batches", must(c.ForEach(ctx, id, "each", client.Page{})).Running, 3)
	check(c.SkipTask(ctx, id, "b", model.SkipTaskRequest{}))
	equal(t, "skipped tasks", must(c.SearchTasks(ctx, client.Search{Query: "status = SKIPPED"})).TotalHits, 1)
	check(c.PauseQueue(ctx, "a"))
	equal(t, "paused queues", len(must(c.PausedQueues(ctx))), 1)
	equal(t, "tasks of a paused queue", len(must(c.Poll(ctx, client.Poll{TaskType: "a"}))), 0)
	check(c.ResumeQueue(ctx, "a"))
	equal(t, "the queue's size", must(c.QueueSize(ctx, "a", "")), 3)
	check(stop())
	equal(t, "the reason", must(c.Workflow(ctx, id)).ReasonForIncompletion, "a & b")
	check(c.Remove(ctx, id))
	_, err := c.Workflow(ctx, id)
	equal(t, "a removed run is not found", errors.Is(err, client.ErrNotFound), true)
}

func TestNamesStayNamesInAPath(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.Task("a"))
	for _, name := range []string{"a b", "a+b", "a/b", "a/../b", "50%", "a?b#c", "站点"} {
		def := model.NewTaskDef()
		def.Name = name
		check(c.SaveTaskDefs(ctx, def))
		equal(t, "the name", must(c.TaskDef(ctx, name)).Name, name)
		check(c.DeleteTaskDef(ctx, name))
	}
	equal(t, "task definitions left", len(must(c.TaskDefs(ctx))), 0)
	equal(t, "workflows", len(must(c.WorkflowDefs(ctx))), 1)
	check(c.DeleteWorkflowDef(ctx, "flow", 1))
	equal(t, "workflows left", len(must(c.WorkflowDefs(ctx))), 0)
}

func TestEventsAndSchedulesStartRuns(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.System(model.TypeNoop, "nothing"))
	start := &model.StartWorkflowRequest{Name: "flow"}
	check(c.SaveEventHandler(ctx, &model.EventHandler{
		Name: "h", Event: "conductor:e", Active: true, Actions: []model.EventAction{{Action: model.ActionStartWorkflow, StartWorkflow: start}},
	}))
	for _, want := range []bool{false, true} {
		equal(t, "duplicate", must(c.Publish(ctx, "conductor:e", "1", map[string]any{})).Duplicate, want)
	}
	for must(c.EventLog(ctx, "conductor:e", client.Page{})).TotalHits == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	check(c.DeleteEventHandler(ctx, "h"))
	equal(t, "handlers left", len(must(c.EventHandlers(ctx))), 0)

	must(c.SaveSchedule(ctx, &model.Schedule{Name: "s", CronExpression: "0 0 * * *", StartWorkflowRequest: start, Paused: true}))
	check(c.Await(ctx, must(c.TriggerSchedule(ctx, "s")).WorkflowID, nil))
	midnight := time.Now().Truncate(24 * time.Hour)
	equal(t, "slots", len(must(c.BackfillSchedule(ctx, "s", midnight.Add(-48*time.Hour), midnight.Add(-time.Hour)))), 2)
	equal(t, "executions", must(c.SearchExecutions(ctx, client.Search{})).TotalHits, 3)
	check(c.ResumeSchedule(ctx, "s"))
	equal(t, "paused", must(c.Schedule(ctx, "s")).Paused, false)
	check(c.PauseSchedule(ctx, "s", "holiday"))
	equal(t, "paused", must(c.Schedule(ctx, "s")).Paused, true)
	check(c.DeleteSchedule(ctx, "s"))
	equal(t, "schedules left", len(must(c.Schedules(ctx))), 0)
}

func TestNamesThatAreAlsoRoutesAreRegistered(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.Task("a"))
	wanted := client.Definitions{Schedules: []*model.Schedule{
		{Name: "search", CronExpression: "0 0 * * *", StartWorkflowRequest: &model.StartWorkflowRequest{Name: "flow"}, Paused: true},
	}}
	for _, name := range []string{"names", "names-and-versions", "latest-versions"} {
		wanted.Workflows = append(wanted.Workflows, must(client.Workflow{Name: name, Steps: []client.Step{client.Task("a")}}.Build()))
	}
	check(c.Ensure(ctx, wanted))
	equal(t, "the schedule", must(c.Schedule(ctx, "search")).Name, "search")
	for _, def := range wanted.Workflows {
		equal(t, "the workflow", must(c.WorkflowDef(ctx, def.Name, 1)).Name, def.Name)
	}
	_, err := c.Task(ctx, "search")
	equal(t, "the task is not found", errors.Is(err, client.ErrNotFound), true)
}
