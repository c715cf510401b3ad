package shard_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/shard"
	"github.com/attacca-engine/attacca/worker"
)

func reading(c *client.Client, name string, upstream ...shard.Upstream) *shard.Job[string, string] {
	return shard.New(c, name, func(ctx context.Context, _ string) ([]string, error) {
		items := []string{shard.Partition(ctx)}
		for _, each := range upstream {
			result, err := shard.ResultOf[string](ctx, each)
			if items = append(items, result); err != nil {
				return nil, err
			}
		}
		return items, nil
	}, upper, join, shard.Options{})
}

func TestAJobWaitsForOthersNights(t *testing.T) {
	t.Parallel()
	c, ctx := attaccatest.New(t).Client, t.Context()
	today, dayBefore := shard.Upstream{Name: "base"}, shard.Upstream{Name: "base", OffsetDays: -1}
	base, top := shard.New(c, "base", letters, upper, join, shard.Options{Size: 9}), reading(c, "top", today, dayBefore).After(today, dayBefore)
	must(t, top.Deploy(ctx))
	def, err := c.WorkflowDef(ctx, "top", 0)
	must(t, err)
	def.MaskedFields = []string{"output"} // which hides nothing from the job itself
	must(t, c.SaveWorkflowDefs(ctx, def))
	work(t, c, base)
	work(t, c, top)
	id, err := top.StartPartition(ctx, "2027-03-01", "")
	must(t, err)
	for night, text := range map[string]string{"2027-02-27": "no", "2027-02-28": "before", "2027-03-01": "today"} {
		_, err := base.StartPartition(ctx, night, text)
		must(t, err)
	}
	if got, err := top.Await(ctx, id); err != nil || got != "2027-03-01 TODAY BEFORE" {
		t.Errorf("got %q and %v", got, err)
	}

	mistaken := reading(c, "mistaken", today)
	work(t, c, mistaken)
	if _, err := mistaken.Run(ctx, ""); err == nil || !strings.Contains(err.Error(), "has not waited for base") {
		t.Errorf("reading a job that is not upstream gave %v", err)
	}
}

func TestOneWaitThatTimesOutFailsTheRun(t *testing.T) {
	t.Parallel()
	c := attaccatest.New(t).Client
	job := reading(c, "top").After(shard.Upstream{Name: "late", TimeoutSeconds: 1}, shard.Upstream{Name: "later"})
	id, err := job.StartPartition(t.Context(), "2027-03-01", "")
	must(t, err)
	if _, err := job.Await(t.Context(), id); !errors.As(err, new(*client.RunError)) || !strings.Contains(err.Error(), "late") {
		t.Errorf("got %v", err)
	}
}

// The first release registered a job's definitions itself, and its workflow read the settings from split's output.
func TestAJobOfTheFirstReleaseCarriesOn(t *testing.T) {
	t.Parallel()
	c, ctx := attaccatest.New(t).Client, t.Context()
	task := func(name string) client.Step {
		return client.Task(name).With("param", client.Input("param")).With("needs", map[string]string{})
	}
	shards := client.ForEach("old_shards", client.Output("old_split", "items"), task("old_process").With("items", client.Output("old_shards", "loopItem")))
	for _, setting := range []string{"batchSize", "maxConcurrency", "toleratedFailures"} {
		shards = shards.With(setting, client.Output("old_split", setting))
	}
	def, err := client.Workflow{
		Name: "old", Steps: []client.Step{task("old_split"), shards, task("old_reduce")}, Output: map[string]any{"result": client.Output("old_reduce", "result")},
	}.Build()
	must(t, err)
	edited := worker.NewTaskDef("old_process")
	edited.RetryCount = 9
	must(t, c.Ensure(ctx, client.Definitions{Tasks: []*model.TaskDef{edited}, Workflows: []*model.WorkflowDef{def}, Schedules: []*model.Schedule{
		{Name: "old", CronExpression: "@yearly", Paused: true, StartWorkflowRequest: &model.StartWorkflowRequest{Name: "old"}},
	}}))
	inFlight, err := c.Start(ctx, "old", map[string]string{"param": "abc!e"})
	must(t, err)

	job := shard.New(c, "old", letters, upper, join, shard.Options{Size: 2, ToleratedFailures: 1, Attempts: 2}).Schedule("0 2 1 1 *", "", "")
	work(t, c, job)
	if got, err := job.Await(ctx, inFlight); err != nil || got != "AB E" {
		t.Errorf("the run in flight gave %q and %v", got, err)
	}
	process, err := c.TaskDef(ctx, "old_process")
	must(t, err)
	schedule, err := c.Schedule(ctx, "old")
	must(t, err)
	if process.RetryCount != 9 || !schedule.Paused || schedule.CronExpression != "@yearly" {
		t.Errorf("an operator's edits have become %+v and %+v", process, schedule)
	}
}
