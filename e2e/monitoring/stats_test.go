package monitoring

import (
	"net/http"
	"reflect"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestMain(m *testing.M) { harness.Main(m) }

const order = `{"name": "order", "tasks": [{"name": "shop:pack", "taskReferenceName": "pack"}]}`

func TestStatsSumUpRunsAndQueues(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(order, `{"name": "other", "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`)
	node.AwaitEnd(node.MustStart("other", nil))
	node.Must(http.MethodDelete, "/workflow/"+node.MustStart("order", nil), nil, nil)
	for range 3 {
		node.MustStart("order", nil)
	}
	node.Must(http.MethodPost, "/workflow", `{"name": "order", "taskToDomain": {"*": "eu"}}`, nil)
	if err := node.Complete(node.AwaitTask("shop:pack"), nil); err != nil {
		t.Fatal(err)
	}
	node.AwaitTask("shop:pack")
	node.Must(http.MethodPut, "/tasks/queue/idle/pause", nil, nil)

	var stats model.Stats
	node.Must(http.MethodGet, "/stats?workflowName=order&stepSeconds=3600", nil, &stats)
	counts := model.RunCounts{Started: 5, Completed: 1, Terminated: 1}
	if len(stats.Points) != 1 || stats.Points[0].RunCounts != counts || stats.Points[0].Open != 3 {
		t.Errorf("the points are %+v", stats.Points)
	}
	if want := []model.WorkflowStats{{Name: "order", RunCounts: counts, Running: 3}}; !reflect.DeepEqual(stats.Workflows, want) {
		t.Errorf("the workflows are %+v", stats.Workflows)
	}
	for i := range stats.Queues {
		stats.Queues[i].OldestMillis, stats.Queues[i].LastPoll = 0, min(stats.Queues[i].LastPoll, 1)
	}
	want := []model.QueueStats{
		{TaskType: "idle", Paused: true, State: model.QueuePaused},
		{TaskType: "shop:pack", Waiting: 1, Ready: 1, Held: 1, LastPoll: 1, State: model.QueueActive},
		{TaskType: "shop:pack", Domain: "eu", Waiting: 1, Ready: 1, State: model.QueueNoWorker},
	}
	if !reflect.DeepEqual(stats.Queues, want) {
		t.Errorf("the queues are %+v", stats.Queues)
	}
}
