package schedule

import (
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestSkipHeedsOnlyItsOwnRunsAndRetriedOnes(t *testing.T) {
	n := launch(t)
	_, err := n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "job"})
	n.ok(err)
	n.save(`"overlapPolicy": "SKIP"`)
	n.at(1, "1E")
	n.at(2, "1E 2S")
	want := "1E 2S"
	for i, reopen := range []func(id string) error{
		func(id string) error { return n.engine.Retry(t.Context(), id, false) },
		func(id string) error { return n.engine.Restart(t.Context(), id, false) },
		func(id string) error { return n.engine.Rerun(t.Context(), id, &model.RerunRequest{}) },
	} {
		n.end(0)
		n.await("notes of the ended run", func() any { return []any{n.count(openings), n.count(endings)} }, []int{0, 0})
		n.ok(reopen(n.runOf(0)))
		want += []string{" 3S", " 4S", " 5S"}[i]
		n.at(int64(3+i), want)
	}
	n.end(0)
	n.at(6, want+" 6E")
}

func TestQueueStartsSinglyOldestFirst(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "QUEUE", "runCatchupScheduleInstances": true`)
	n.at(3, "1E 2Q 3Q")
	n.equal("the backfill", n.backfill(0, 3), "0Q")
	n.ok(n.Pause(t.Context(), "s", ""))
	n.end(1)
	n.sees("0E 1E 2Q 3Q")
	n.ok(n.engine.Remove(t.Context(), n.runOf(0), false))
	n.at(4, "0E 1E 2E 3Q")
	n.equal("open runs", n.openRuns(), []string{n.runOf(2)})
	n.ok(n.Delete(t.Context(), "s"))
	n.save(`"paused": true`)
	n.sees("0E 1E 2E 3S")
}

func TestQueueMovesOnAfterAnEndingThatNoNodeActedOn(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "QUEUE", "paused": true`)
	n.equal("the backfill", n.backfill(-1, 0), "-1E 0Q")
	n.sees("-1E 0Q")
	n.engine.Drain()
	n.end(0)
	n.engine.Stop(0)
	n.moveTo(n.Now() + checkMillis - 1) // past any lease, and short of the queue's own next look
	n.boot()
	n.sees("-1E 0E")
}

func TestReplaceTakesTheQueuesTurn(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "REPLACE"`)
	n.equal("the backfill", n.backfill(-2, 0), "-2E -1Q 0Q")
	n.at(1, "-2E -1Q 0Q 1E")
	n.equal("open runs", n.openRuns(), []string{n.runOf(3)})
	n.end(3)
	n.sees("-2E -1E 0Q 1E")
}

func TestReplaceSparesARunThatNothingWouldReplace(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "REPLACE", "expandRequest": true,
		"startWorkflowRequest": {"name": "job", "idempotencyKey": "${scheduledDate}", "idempotencyStrategy": "RETURN_EXISTING"}`)
	n.at(1, "1E")
	n.at(2, "1E 2E")
	n.equal("open runs after a used key", n.openRuns(), []string{n.runOf(0)})
	n.save(`"overlapPolicy": "REPLACE", "startWorkflowRequest": {"name": "absent"}`)
	n.at(3, "1E 2E 3F")
	n.equal("open runs after a missing workflow", n.openRuns(), []string{n.runOf(0)})
	n.define(`"version": 2, "inputSchema": {"name": "s", "type": "JSON", "data": {"required": ["city"]}}`)
	n.save(`"overlapPolicy": "REPLACE"`)
	n.at(4, "1E 2E 3F 4F")
	n.equal("open runs after an input that breaks the schema", n.openRuns(), []string{n.runOf(0)})
}

func TestReplaceFreesTheKeyAndThePlaceThatTheNewRunNeeds(t *testing.T) {
	n := launch(t)
	n.define(`"version": 1, "rateLimitConfig": {"rateLimitKey": "all", "concurrentExecLimit": 1, "policy": "REJECT"}`)
	n.save(`"overlapPolicy": "REPLACE", "startWorkflowRequest": {"name": "job", "idempotencyKey": "k", "idempotencyStrategy": "FAIL_ON_RUNNING"}`)
	n.at(1, "1E")
	n.at(2, "1E 2E")
	n.equal("open runs", n.openRuns(), []string{n.runOf(1)})
}

// Schedulers that share nothing but the store stand for nodes.
func TestRacingNodesFireASlotOnceAndSpareItsRun(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "REPLACE"`)
	want := ""
	for i, word := range []string{"1E", " 2E", " 3E", " 4E", " 5E"} {
		n.moveTo(midnight + int64(i+1)*hour)
		var racers sync.WaitGroup
		for range 8 {
			racers.Go(func() {
				other := &Scheduler{host: n.host, table: n.table, history: n.history, open: n.open}
				if err := other.advance(t.Context(), n.table.Ref("s")); err != nil {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		want += word
		n.sees(want)
		n.equal("open runs", n.openRuns(), []string{n.runOf(i)})
	}
}

func TestTriggersAtOneInstantAreDistinctSlots(t *testing.T) {
	n := launch(t)
	n.save(`"paused": false`)
	n.at(1, "1E")
	for i := range int64(2) {
		x, err := n.Trigger(t.Context(), "s", "", 0)
		n.ok(err)
		n.equal("the slot", x.ScheduledTime, midnight+hour+1+i)
	}
	n.equal("open runs", len(n.openRuns()), 3)
}

func TestARepeatedTriggerKeyReplacesNoRun(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "REPLACE"`)
	var runs []string
	for _, key := range []string{"a", "b", "a", "b"} {
		x, err := n.Trigger(t.Context(), "s", key, 0)
		n.ok(err)
		runs = append(runs, x.WorkflowID)
	}
	n.equal("the repeats' runs", runs[2:], runs[:2])
	n.equal("open runs", n.openRuns(), runs[1:2])
}
