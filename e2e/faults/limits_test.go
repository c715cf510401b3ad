package faults

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

const (
	limit       = 3
	limitedRuns = 45

	limitedTasks = `[{"name": "concurrent", "concurrentExecLimit": 3},
		{"name": "hourly", "rateLimitPerFrequency": 3, "rateLimitFrequencyInSeconds": 3600}]`
	limitedWorkflows = `[
		{"name": "concurrent", "tasks": [{"name": "concurrent", "taskReferenceName": "step"}]},
		{"name": "hourly", "tasks": [{"name": "hourly", "taskReferenceName": "step"}]},
		{"name": "admitted", "rateLimitConfig": {"rateLimitKey": "all", "concurrentExecLimit": 3},
		 "tasks": [{"name": "admitted", "taskReferenceName": "step"}]}]`
)

func TestLimitsHoldAcrossNodes(t *testing.T) {
	t.Parallel()
	nodes := harness.StartCluster(t, 3, harness.Options{DB: emptyDatabase(t)})
	nodes[0].Must(http.MethodPost, "/metadata/taskdefs", limitedTasks, nil)
	nodes[0].Must(http.MethodPut, "/metadata/workflow", limitedWorkflows, nil)
	for _, name := range []string{"concurrent", "hourly", "admitted"} {
		race(t, nodes, func(node *harness.Node) (err error) {
			for i := 0; i < limitedRuns/(racersPerNode*len(nodes)) && err == nil; i++ {
				_, err = node.StartWorkflow(name, nil)
			}
			return err
		})
		// Nothing is completed yet, so the limit is met exactly, and stays met when a node forgets all it knew.
		var held []harness.Task
		for deadline := time.Now().Add(harness.Patience); len(held) < limit && time.Now().Before(deadline); {
			held = append(held, raceToPoll(t, nodes, name)...)
		}
		nodes[0].Restart()
		if held = append(held, raceToPoll(t, nodes, name)...); len(held) != limit {
			t.Fatalf("%s: %d tasks were handed out under a limit of %d", name, len(held), limit)
		}
		for _, task := range held {
			check(t, nodes[1].Complete(task, nil))
		}
		if name != "hourly" {
			workOff(t, nodes, name)
		} else if more := raceToPoll(t, nodes, name); len(more) > 0 {
			t.Errorf("%d more tasks were handed out within the hour", len(more))
		}
	}
}

const racersPerNode = 3

func race(t *testing.T, nodes []*harness.Node, racer func(*harness.Node) error) {
	var racers sync.WaitGroup
	for i := range racersPerNode * len(nodes) {
		racers.Go(func() {
			if err := racer(nodes[i%len(nodes)]); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
}

func raceToPoll(t *testing.T, nodes []*harness.Node, name string) (all []harness.Task) {
	var mu sync.Mutex
	race(t, nodes, func(node *harness.Node) error {
		tasks, err := node.Poll(name, "racer", 2, 200*time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, tasks...)
		return err
	})
	return all
}

// workOff counts a task as held for a little less than the server does, so it never sees an excess that is none.
func workOff(t *testing.T, nodes []*harness.Node, name string) {
	var holding, done atomic.Int64
	deadline := time.Now().Add(harness.Patience)
	race(t, nodes, func(node *harness.Node) error {
		for done.Load() < limitedRuns-limit && time.Now().Before(deadline) && !t.Failed() {
			tasks, err := node.Poll(name, "racer", 1, 100*time.Millisecond)
			if len(tasks) > 0 {
				if now := holding.Add(1); now > limit {
					t.Errorf("%s: %d tasks are held under a limit of %d", name, now, limit)
				}
				time.Sleep(20 * time.Millisecond)
				holding.Add(-1)
				err = node.Complete(tasks[0], nil)
				done.Add(1)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if done.Load() != limitedRuns-limit {
		t.Errorf("%s: %d of %d waiting tasks were handed out", name, done.Load(), limitedRuns-limit)
	}
}
