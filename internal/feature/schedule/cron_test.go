package schedule

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func TestDowntimeFiresTheFirstOverdueSlotAndSkipsTheRest(t *testing.T) {
	n := launch(t)
	n.save(`"paused": false`)
	n.at(1, "1E")
	n.engine.Stop(0)
	n.moveTo(midnight + 5*hour + 9000)
	n.boot()
	n.sees("1E 2E 3S 4S 5S")
	n.at(6, "1E 2E 3S 4S 5S 6E")
}

func TestCatchUpKeepsToTheBounds(t *testing.T) {
	n := launch(t)
	n.save(fmt.Sprintf(`"runCatchupScheduleInstances": true, "scheduleStartTime": %d, "scheduleEndTime": %d`, midnight+2*hour, midnight+5*hour))
	n.at(9, "2E 3E 4E 5E")
	n.equal("open runs", len(n.openRuns()), 4)
}

func TestPausedSlotsAreNeverReplayed(t *testing.T) {
	n := launch(t)
	n.save(`"runCatchupScheduleInstances": true`)
	n.ok(n.Pause(t.Context(), "s", ""))
	n.at(3, "")
	n.ok(n.Resume(t.Context(), "s"))
	n.at(4, "4E")
}

func TestSavingAgainAsASlotComesKeepsIt(t *testing.T) {
	n := launch(t)
	n.save(`"description": "first"`)
	n.ok(n.SetPausedAll(t.Context(), true))
	n.at(1, "")
	n.save(`"description": "second"`)
	n.ok(n.SetPausedAll(t.Context(), false))
	n.sees("1E")
}

func TestHaltOutlastsARestartAndCatchUpPassesOverBackfilledSlots(t *testing.T) {
	n := launch(t)
	n.save(`"runCatchupScheduleInstances": true`)
	n.ok(n.SetPausedAll(t.Context(), true))
	n.engine.Stop(0)
	n.boot()
	n.at(3, "")
	n.equal("the backfill", n.backfill(2, 2), "2E")
	n.sees("2E")
	n.ok(n.SetPausedAll(t.Context(), false))
	n.sees("1E 2E 3E")
	n.equal("open runs", len(n.openRuns()), 3)
}

func TestCronsFireIndependently(t *testing.T) {
	n := launch(t)
	n.save(`"runCatchupScheduleInstances": true,
		"cronSchedules": [{"cronExpression": "0 1,2 * * *"}, {"cronExpression": "0 10,11 * * *", "zoneId": "Asia/Shanghai"}]`)
	n.at(4, "1E 2E 2E 3E")
	n.equal("a backfill of the same slots", n.backfill(0, 4), "")
}

func TestARefusedStartFailsOnceAndCanBeBackfilled(t *testing.T) {
	n := launch(t)
	n.save(`"startWorkflowRequest": {"name": "missing"}`)
	n.at(1, "1F")
	n.equal("the reason names the workflow", strings.Contains(n.executions()[0].Reason, "missing"), true)
	n.save(`"paused": false`)
	n.equal("the backfill", n.backfill(1, 1), "1E")
}

func TestTheDateAsKeyRunsARepeatedHourOnce(t *testing.T) {
	n := launch(t)
	const repeat = 2235000600000 // 28 October 2040, 02:30 winter time in Oslo
	n.moveTo(repeat - 2*hour)
	n.save(`"cronExpression": "30 * * * *", "zoneId": "Europe/Oslo", "scheduleStartTime": 2234997000000, "expandRequest": true,
		"startWorkflowRequest": {"name": "job", "idempotencyKey": "${scheduledDate}", "idempotencyStrategy": "RETURN_EXISTING",
			"input": {"n": 1.0, "deep": [{"at": "${scheduledTime}", "file": "${scheduledDate}/${other}"}]}}`)
	n.moveTo(repeat)
	n.sees("7224E 7225E")
	n.equal("open runs", n.openRuns(), []string{n.runOf(0)})
	n.equal("the second slot's run", n.runOf(1), n.runOf(0))
	input, _, _ := strings.Cut(string(n.executions()[1].StartWorkflowRequest.Input), `,"_startedByScheduler"`)
	n.equal("the input", input, `{"n":1.0,"deep":[{"at":2235000600000,"file":"2040-10-28/${other}"}]`)
}

func TestAnExpiredSlotFiresAgainOnlyIfForced(t *testing.T) {
	n := launch(t)
	n.save(`"paused": true`)
	n.equal("the backfill", n.backfill(0, 0), "0E")
	n.at(keepDays*24-1, "0E")
	n.at(keepDays*24+1, "")
	request := model.BackfillRequest{From: midnight, To: midnight}
	_, err := n.Backfill(t.Context(), "s", request)
	n.equal("refused", errors.Is(err, fault.ErrInvalid), true)
	n.equal("slots before any that ran", n.backfill(-2, -1), "-2E -1E")
	request.Force = true
	fired, err := n.Backfill(t.Context(), "s", request)
	n.ok(err)
	n.equal("the forced backfill", summary(fired), "0E")

	n.ok(n.Delete(t.Context(), "s"))
	n.moveTo(n.Now() + keepMillis)
	n.await("what is left", func() any { return []any{n.count(schedules), n.count(executions)} }, []int{0, 0})
}

func TestBadBackfillsFireNothing(t *testing.T) {
	n := launch(t)
	n.save(`"paused": true`)
	for want, request := range map[string]model.BackfillRequest{
		"needs from and to": {To: midnight}, "is after to": {From: midnight, To: midnight - day},
		"in the future": {From: midnight, To: midnight + day}, "more than 1000": {From: midnight - 1000*hour, To: midnight},
	} {
		if _, err := n.Backfill(t.Context(), "s", request); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	n.sees("")
}

func TestABusySchedulerDropsNoSlot(t *testing.T) {
	n := launch(t)
	n.save(`"paused": false`)
	n.at(4, "1E 2E 3E 4E")
}

// sharedStore passes for one that several nodes use.
type sharedStore struct{ store.Store }

func (sharedStore) Shared() bool { return true }

func TestANewNodeSkipsOnlyTheSlotsAtWhichNoNodeWasUp(t *testing.T) {
	for silence, want := range map[int64]string{silenceMillis: "1E 2E 3E", silenceMillis + 1: "1E 2S 3S"} {
		t.Run(want, func(t *testing.T) {
			n := launch(t)
			n.save(`"paused": false`)
			const now = midnight + 3*hour + 9000
			n.ok(n.host.CommitEntries(state.EntryWrite{Entry: state.Entry{EntryRef: uptimeRef, Time: now - silence, Body: fmt.Append(nil, midnight)}}))
			n.engine.Stop(0)
			n.moveTo(now)
			n.store = sharedStore{n.store}
			n.boot()
			n.sees(want)
			n.await("its own sign of life", func() any {
				entry, err := n.store.Entry(t.Context(), uptimeRef)
				return err == nil && entry.Time == now
			}, true)
		})
	}
}

func TestSlotsMissedDuringAHaltAreSkippedAndCanBeBackfilled(t *testing.T) {
	n := launch(t)
	n.save(`"paused": false`)
	n.ok(n.SetPausedAll(t.Context(), true))
	n.moveTo(midnight + 3*hour + 9000)
	n.ok(n.SetPausedAll(t.Context(), false))
	n.sees("1E 2S 3S")
	n.equal("the reason", n.executions()[1].Reason, "it was missed while the scheduler was paused")
	n.equal("the backfill", n.backfill(1, 3), "2E 3E")
	n.at(4, "1E 2E 3E 4E")
}

func TestALongDowntimeLeavesABoundedRecord(t *testing.T) {
	n := launch(t)
	n.save(`"paused": false`)
	n.engine.Stop(0)
	row, err := n.table.Load(t.Context(), n.table.Ref("s"))
	n.ok(err)
	row.Gaps = map[int]gap{0: {Until: midnight + 9*hour, Recorded: maxMissed - 2}}
	n.boot()
	n.ok(n.host.CommitEntries(row.write()))
	n.at(10, "1S 2S 10E")
	n.equal("the last reason", n.executions()[1].Reason,
		"it was missed while the server was down, as were the later slots up to 2040-01-01T09:00:00Z, which have no record")
}
