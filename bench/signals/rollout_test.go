package signals_test

import (
	"context"
	"flag"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

var (
	runCount = flag.Int64("runs", 100_000, "how many open runs BenchmarkRollout reaches")
	baseline = flag.Duration("baseline", 10*time.Second, "how long BenchmarkRollout measures the other workflows alone")
)

const (
	order = `{"name": "order", "tasks": [{"name": "paid", "taskReferenceName": "paid", "type": "WAIT"}, {"name": "ship", "taskReferenceName": "ship"}]}`
	other = `{"name": "other", "tasks": [{"name": "step", "taskReferenceName": "a"}, {"name": "step", "taskReferenceName": "b"},
		{"name": "step", "taskReferenceName": "c"}]}`
	inFlight = 64
)

// BenchmarkRollout gives a skill to many waiting runs, while clients keep the server saturated with another workflow.
func BenchmarkRollout(b *testing.B) {
	onEachStore(b, []string{order, other}, func(b *testing.B, c *client.Client) {
		ctx := b.Context()
		var started atomic.Int64
		together(b, 2*inFlight, func() (err error) {
			for err == nil && started.Add(1) <= *runCount {
				_, err = c.Start(ctx, "order", map[string]any{"customer": "li", "amount": 120})
			}
			return err
		})
		alone := rateWhile(b, c, func() { time.Sleep(*baseline) })
		var took time.Duration
		var meanwhile float64
		for i := 0; b.Loop(); i++ {
			meanwhile = rateWhile(b, c, func() { took = rollOut(b, c, fmt.Sprint("risk", i)) })
		}
		b.ReportMetric(took.Seconds(), "s/rollout")
		b.ReportMetric(alone, "others/s-alone")
		b.ReportMetric(meanwhile, "others/s-meanwhile")
		b.ReportMetric(100*meanwhile/alone, "%-kept")
	})
}

func rollOut(b *testing.B, c *client.Client, name string) time.Duration {
	skill, err := client.Skill{ID: name, Before: "ship", Steps: []client.Step{client.Task("check").With("customer", client.Input("customer"))}}.Build()
	must(b, err)
	return timeRollout(b, c, model.RolloutRequest{Name: name, WorkflowName: "order", Skill: skill}, model.SkillAdded, *runCount)
}

// timeRollout ends the benchmark unless so many runs give one verdict.
func timeRollout(b *testing.B, c *client.Client, request model.RolloutRequest, verdict model.SkillVerdict, runs int64) time.Duration {
	began := time.Now()
	rollout, err := c.CreateRollout(b.Context(), request)
	for err == nil && rollout.State == model.RolloutRunning {
		time.Sleep(100 * time.Millisecond)
		rollout, err = c.Rollout(b.Context(), request.Name)
	}
	if must(b, err); int64(rollout.Counts[verdict]) != runs {
		b.Fatalf("the rollout is %s with %v, of %d runs", rollout.State, rollout.Counts, runs)
	}
	return time.Since(began)
}

// rateWhile returns how many runs of the other workflow complete per second while something goes on.
func rateWhile(b *testing.B, c *client.Client, meanwhile func()) float64 {
	var completed atomic.Int64
	var over atomic.Bool
	failures := make(chan error, inFlight)
	for range inFlight {
		go func() {
			var err error
			for err == nil && !over.Load() {
				err = runOther(b.Context(), c, &completed)
			}
			failures <- err
		}()
	}
	began := time.Now()
	meanwhile()
	rate := float64(completed.Load()) / time.Since(began).Seconds()
	over.Store(true)
	for range inFlight {
		must(b, <-failures)
	}
	return rate
}

// runOther starts a run and does three tasks, which need not be that run's.
func runOther(ctx context.Context, c *client.Client, completed *atomic.Int64) error {
	_, err := c.Start(ctx, "other", nil)
	for done := 0; err == nil && done < 3; {
		var tasks []*model.Task
		if tasks, err = c.Poll(ctx, client.Poll{TaskType: "step", Wait: time.Second}); len(tasks) == 0 {
			continue
		}
		task := tasks[0]
		err = c.Update(ctx, model.TaskResult{WorkflowInstanceID: task.WorkflowInstanceID, TaskID: task.TaskID, Status: model.TaskCompleted})
		if done++; task.ReferenceTaskName == "c" {
			completed.Add(1)
		}
	}
	return err
}
