package alert

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

func TestFailuresAreGroupedThroughARestart(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.start("doomed", "before", "Oslo")
		c.save(`"type": "RUN_FAILED", "labels": {"city": "Oslo"}, "groupSeconds": null`)
		c.start("doomed", "other", "Lima")
		c.ok(c.engine.Terminate(c.Context(), c.start("job", "terminated", "Oslo"), "", false))
		id := c.start("doomed", "a", "Oslo")
		c.equal("the link", c.sees("a1").Link, "https://ops.test/runs/"+id)

		for range pageSize + 10 {
			c.start("doomed", "b", "Oslo")
		}
		c.after(time.Second, "a1")
		c.start("doomed", "c", "Oslo")
		c.downFor(298 * time.Second)
		c.save(`"type": "RUN_FAILED", "labels": {"city": "Oslo"}, "groupSeconds": 300`)
		c.sees("a1")
		c.after(time.Second, "a1 c111")

		c.start("doomed", "d", "Oslo")
		c.sees("a1 c111")
		c.after(300*time.Second, "a1 c111 d1")
		c.pass(300 * time.Second)
		c.start("doomed", "e", "Oslo")
		c.sees("a1 c111 d1 e1")

		c.start("doomed", "dropped", "Oslo")
		c.sees("a1 c111 d1 e1")
		c.ok(c.DeleteRule(c.Context(), "r"))
		c.equal("deleting again", errors.Is(c.DeleteRule(c.Context(), "r"), fault.ErrNotFound), true)
		c.after(time.Hour, "a1 c111 d1 e1")
		c.pass(tombstoneLife)
		c.await("the deleted rule's entry", func() any { return c.stored(c.table.Ref("r")) }, false)
	})
}

func TestAFailureIsTracedToItsRootCause(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("nightly", `{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": [1]}, "loopOver": [
			{"name": "sub", "taskReferenceName": "sub", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "job"}}]}`,
			`, "maskedFields": ["token"], "outputParameters": {"token": "hunter2"}`)
		c.save(`"type": "RUN_FAILED", "workflowName": "nightly", "headers": {"X-Team": "ops "},
			"template": {"text": "${labels.city}: ${rootCause.workerId} says ${logs[-1]}", "n": "${count}", "out": "${output}"}`)
		c.refusing.Store(true)
		c.start("nightly", "a", `"Oslo"`)
		task, logs := c.poll(), make([]string, 30)
		for i := range logs {
			logs[i] = fmt.Sprintf("line %d ${rule}", i)
			c.ok(c.engine.Tasks.Log(c.Context(), task.TaskID, logs[i]))
		}
		c.report(task, model.TaskFailed)
		alert := c.sees("a1")
		c.equal("the failed task", alert.FailedTask.ReferenceTaskName, "each")
		c.equal("the root cause", *alert.RootCause, model.RootCause{WorkflowID: task.WorkflowInstanceID, FailedTask: model.FailedTask{
			TaskID: task.TaskID, ReferenceTaskName: "work", WorkerID: "ann", Reason: "disk full",
		}})
		c.equal("the logs", alert.Logs, logs[10:])

		delivery := func() any { a := c.alerts()[0]; return fmt.Sprint(a.State, a.Attempts, a.LastError != "") }
		c.await("the refused delivery", delivery, "PENDING1 true")
		c.refusing.Store(false)
		c.pass(2 * time.Second)
		c.equal("the body", c.bodyOf(alert), `ops{"text":"\"Oslo\": ann says line 29 ${rule}","n":1,"out":{"token":"***"}}`)
		c.await("the delivery", delivery, "DELIVERED2 false")
	})
}

func TestARunIsLateOnce(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		const rule = `"type": "RUN_LATE", "workflowName": "job", "labels": {"city": "Oslo"}, "seconds": 600`
		c.start("job", "ended", "Oslo")
		c.start("job", "overdue", "Oslo")
		c.pass(time.Hour)
		c.report(c.poll(), model.TaskCompleted)
		c.save(rule)
		c.equal("the wait", c.sees("overdue1").Waits[0].Cause, model.CauseQueued)
		c.report(c.poll(), model.TaskCompleted)

		c.start("job", "quick", "Oslo")
		slow := c.start("job", "slow", "Oslo")
		c.start("job", "other", "Lima")
		c.report(c.poll(), model.TaskCompleted)
		c.ok(c.engine.Tasks.Log(c.Context(), c.poll().TaskID, "half way"))
		c.after(599*time.Second, "overdue1")
		alert := c.after(time.Second, "overdue1 slow1")
		c.equal("the alert", fmt.Sprint(alert.Status, alert.Logs, alert.Message), "RUNNING[half way]job was not done by 2040-03-24 13:10:00 UTC, 10m0s after its start")
		c.save(rule)
		c.downFor(time.Hour)
		c.sees("overdue1 slow1")

		c.ok(c.engine.Terminate(c.Context(), slow, "", false))
		c.ok(c.engine.Restart(c.Context(), slow, false))
		c.downFor(time.Hour)
		c.ok(c.engine.Terminate(c.Context(), slow, "", false)) // whether or not a node has looked yet
		c.sees("overdue1 slow1 slow1")
	})
}

func TestManyRunsAreLateAtATimeOfDay(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.save(`"type": "RUN_LATE", "at": "06:00", "zoneId": "Europe/Oslo", "groupSeconds": 60`)
		for i := range 2*pageSize + 10 {
			if c.start("job", "a", "Oslo"); i > pageSize+10 {
				c.pass(time.Millisecond)
			}
		}
		c.clock.millis.Store(noon.Add(16*time.Hour - time.Second).UnixMilli())
		c.sees("")
		c.pass(time.Second)
		c.start("job", "b", "Oslo")
		c.equal("the message", strings.Contains(c.sees("a1").Message, "2040-03-25 06:00:00 CEST"), true)
		c.after(time.Minute, "a1 a209")
		c.after(23*time.Hour, "a1 a209")
		c.after(time.Hour, "a1 a209 b1")
	})
}

func TestTestRunsRaiseNothing(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		for workflow, rule := range map[string][]string{
			"doomed": {`"type": "RUN_FAILED"`},
			"job":    {`"type": "RUN_LATE", "seconds": 60`, `"type": "QUEUE_OLD", "taskType": "work", "seconds": 60`},
		} {
			for _, fields := range rule {
				c.save(fields)
				_, err := c.engine.Start(c.Context(), &model.StartWorkflowRequest{Name: workflow, TaskToDomain: map[string]string{"*": "test-0123456789abcdef"}})
				c.ok(err)
				c.after(time.Hour, "")
			}
		}
	})
}

func TestDeadlinesAgreeAcrossChangesOfTheClocks(t *testing.T) {
	for _, at := range []string{"00:00", "02:30", "23:59"} {
		d, err := deadlineOf(&model.AlertRule{At: at, ZoneID: "Europe/Oslo"})
		if err != nil {
			t.Fatal(err)
		}
		for now := noon; now.Year() == noon.Year(); now = now.Add(150 * time.Minute) {
			millis := now.UnixMilli()
			if last := d.lastLate(millis); d.of(last) > millis || d.of(last+1) <= millis || d.of(millis)-millis > 25*3600_000 {
				t.Fatalf("%s at %s: runs up to %d are late, with deadlines %d and then %d", at, now, last, d.of(last), d.of(last+1))
			}
		}
	}
}
