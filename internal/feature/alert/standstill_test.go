package alert

import (
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func TestABacklogIsRaisedOnceUntilItIsGone(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.save(`"type": "QUEUE_OLD", "taskType": "work", "seconds": 120`)
		c.after(time.Hour, "")
		c.start("job", "", "")
		c.after(119*time.Second, "")
		alert := c.after(time.Second, "1")
		c.equal("the body", c.bodyOf(alert), `{"rule":"r","type":"QUEUE_OLD","count":1,"message":"a task of work has waited 2m0s for a worker, and 1 are ready",`+
			`"link":"https://ops.test/queues","logs":[],"taskType":"work"}`)
		c.downFor(time.Hour)
		c.sees("1")
		c.poll()
		c.after(time.Minute, "1")
		c.ok(c.engine.Queues.SetQueuePaused(c.Context(), "work", true))
		c.start("job", "", "")
		c.equal("the message", c.after(3*time.Minute, "1 1").Message, "a task of work has waited 3m0s for a worker, and 1 are ready; its queue is paused")
	})
}

func TestEachSilenceOfWorkersIsRaisedOnce(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		poll := func() {
			_, err := c.engine.Queues.Poll(c.Context(), queue.Poll{TaskTypes: []string{"work"}, Domain: "eu", WorkerID: "ann"})
			c.ok(err)
			c.await("the stored poll", func() any {
				polls, err := c.parts.Store.Polls(c.Context(), "work")
				return err == nil && len(polls) == 1 && polls[0].Time == c.clock.Now()
			}, true)
		}
		c.save(`"type": "NO_POLLER", "taskType": "work", "seconds": 60`)
		c.after(59*time.Second, "")
		c.equal("the message", c.after(time.Second, "1").Message, "no worker has ever polled for work")
		c.after(time.Hour, "1")
		poll()
		c.after(59*time.Second, "1")
		c.equal("the message", c.after(time.Second, "1 1").Message, `no worker has polled for work for 1m0s; the last was "ann"`)

		poll()
		c.downFor(time.Hour)
		c.after(29*time.Second, "1 1")
		poll()
		c.after(59*time.Second, "1 1")
		c.after(time.Second, "1 1 1")
	})
}

func TestSlotsThatStartNoRunAreRaised(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		schedule := func(cron string) {
			_, err := c.Scheduler.Save(c.Context(), decoded[model.Schedule](c,
				`{"name": "s", "cronExpression": "`+cron+`", "overlapPolicy": "SKIP", "startWorkflowRequest": {"name": "job"}}`))
			c.ok(err)
		}
		fired := func(count int) {
			c.await("the executions", func() any {
				page, err := c.Scheduler.Executions(c.Context(), view.Search{Size: 10})
				c.ok(err)
				return len(page.Results)
			}, count)
		}
		c.save(`"type": "SCHEDULE_MISSED", "scheduleName": "s", "seconds": 600`)
		c.equal("the reason", c.after(10*time.Minute, "1").Reason, "there is no such schedule")
		schedule("@hourly")
		c.pass(50 * time.Minute)
		fired(1)
		task := c.poll()
		c.after(time.Hour, "1")
		fired(2)
		c.after(599*time.Second, "1")
		c.equal("the message", c.after(time.Second, "1 1").Message,
			"the schedule s missed 2040-03-24 14:00:00 UTC: it was skipped, because the run "+task.WorkflowInstanceID+" was still open")
		c.report(task, model.TaskCompleted)

		c.downFor(2 * time.Hour) // the first of its two slots fires late, and the second never
		c.sees("1 1 1 1")
		c.ok(c.Scheduler.Pause(c.Context(), "s", ""))
		c.equal("the reason", c.after(time.Hour, "1 1 1 1 1").Reason, "the schedule is paused")

		c.after(20*time.Minute, "1 1 1 1 1")
		schedule("25 * * * *") // 17:25 has passed, but was no slot then
		c.after(20*time.Minute, "1 1 1 1 1")
	})
}
