package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestSlotsFireOnceThroughKillsOnSQLite(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	fireThroughKills(t, harness.Start(t, harness.Options{}))
}

func TestSlotsFireOnceThroughKillsOnThreeNodes(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	fireThroughKills(t, harness.StartCluster(t, 3, harness.Options{DB: pgtest.URL(t)})...)
}

// fireThroughKills has schedules fire every second between two bounds, while one node after another is killed as a slot comes.
func fireThroughKills(t *testing.T, nodes ...*harness.Node) {
	const slots = 8
	client, policies := nodes[0].Client, []string{"ALLOW", "QUEUE", "REPLACE"}
	saved := map[string]*model.Schedule{}
	for _, name := range policies {
		client.Register(fmt.Sprintf(`{"name": %q, "tasks": [
			{"name": "pause", "taskReferenceName": "pause", "type": "WAIT", "inputParameters": {"duration": "1s"}}]}`, name))
		schedule := model.Schedule{
			Name: name, CronExpression: "* * * * * *", OverlapPolicy: model.OverlapPolicy(name), RunCatchupScheduleInstances: true,
			StartWorkflowRequest: &model.StartWorkflowRequest{Name: name},
		}
		// On a slow machine slots may pass before the schedule is saved.
		for lead := 2 * time.Second; saved[name] == nil || saved[name].NextRunTime == 0; lead *= 2 {
			schedule.ScheduleStartTime = time.Now().Add(lead).Unix() * 1000
			schedule.ScheduleEndTime = schedule.ScheduleStartTime + (slots-1)*1000
			saved[name] = new(model.Schedule)
			client.Must("POST", "/scheduler/schedules", schedule, saved[name])
		}
	}
	for i := range 6 {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + time.Duration(i)*3*time.Millisecond)))
		nodes[i%len(nodes)].Restart()
	}
	for _, name := range policies {
		checkFiredOnce(t, client, name, saved[name].NextRunTime, saved[name].ScheduleEndTime)
	}
}

func checkFiredOnce(t *testing.T, client *harness.Client, name string, first, last int64) {
	want := (last-first)/1000 + 1
	var fired model.SearchResult[model.ScheduleExecution]
	harness.Eventually(t, func() error {
		err := client.Call("GET", "/scheduler/search/executions?sort=scheduledTime&query=state=EXECUTED+AND+"+name, nil, &fired)
		if err == nil && fired.TotalHits != want {
			err = fmt.Errorf("%s has executed %d slots of %d", name, fired.TotalHits, want)
		}
		return err
	})
	var previous model.Workflow
	for i, execution := range fired.Results {
		var run model.Workflow
		client.AwaitEnd(execution.WorkflowID)
		client.Must("GET", "/workflow/"+execution.WorkflowID, nil, &run)
		if execution.ScheduledTime != first+int64(i)*1000 {
			t.Errorf("%s: execution %d is of the slot %d", name, i, execution.ScheduledTime)
		}
		if name != "ALLOW" && run.StartTime+clockSlackMillis < previous.EndTime {
			t.Errorf("%s: run %d started at %d, and the one before ended at %d", name, i, run.StartTime, previous.EndTime)
		}
		previous = run
	}
	var runs model.SearchResult[model.WorkflowSummary]
	if client.Must("GET", "/workflow/search?query=workflowType="+name, nil, &runs); runs.TotalHits != want {
		t.Errorf("%s: %d runs for %d slots", name, runs.TotalHits, want)
	}
}

// clockSlackMillis allows for nodes' differing estimates of the database's time.
const clockSlackMillis = 500

func TestPausingHTTPHoldsTheServersOwnCalls(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	target := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer target.Close()
	node := harness.Start(t, harness.Options{})
	node.Register(`{"name": "call", "tasks": [{"name": "call", "taskReferenceName": "call", "type": "HTTP",
		"inputParameters": {"uri": "` + target.URL + `", "method": "GET"}}]}`)
	node.Must("PUT", "/tasks/queue/HTTP/pause", nil, nil)
	id := node.MustStart("call", nil)
	node.Restart()
	time.Sleep(time.Second)
	if calls.Load() != 0 {
		t.Fatal("a call was made while its queue was paused")
	}
	node.Must("PUT", "/tasks/queue/HTTP/resume", nil, nil)
	if run := node.AwaitEnd(id); run.Status != "COMPLETED" || calls.Load() != 1 {
		t.Errorf("the run is %s after %d calls", run.Status, calls.Load())
	}
}
