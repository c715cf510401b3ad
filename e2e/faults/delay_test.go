package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// delayGoal is the most that a node's death may hold up a run that needs no worker.
const delayGoal = 15 * time.Second

// exposure is a workflow that needs no worker, and how often one is started.
type exposure struct {
	name, tasks string
	every       time.Duration
}

func repeated(times int, task string) string {
	tasks := make([]string, times)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(`{"name": "step", "taskReferenceName": "step%d", %s}`, i, task)
	}
	return strings.Join(tasks, ",")
}

var exposures = []exposure{
	{"timers", repeated(2, `"type": "WAIT", "inputParameters": {"duration": "1s"}`), 10 * time.Millisecond},
	{"sub-workflows", repeated(5, `"type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "leaf"}`), 50 * time.Millisecond},
	{"http", repeated(2, `"type": "HTTP", "inputParameters": {"http_request": {"method": "GET", "uri": "${workflow.input.url}"}}`), 25 * time.Millisecond},
	{"wide-forks", `{"name": "fan", "taskReferenceName": "fan", "type": "FORK_JOIN_DYNAMIC",
		"inputParameters": {"forkTaskName": "NOOP", "forkTaskType": "NOOP", "forkTaskInputs": "${workflow.input.items}"}},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"}`, time.Second},
}

// BenchmarkDelayFromANodesDeath ends one of three busy nodes for good, once in each iteration. It reports how much
// longer the slowest run took than the median run had taken before.
func BenchmarkDelayFromANodesDeath(b *testing.B) {
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) }))
	defer slow.Close()
	for _, e := range exposures {
		input := map[string]any{"url": slow.URL}
		if e.name == "wide-forks" {
			input["items"] = slices.Repeat([]map[string]any{{}}, 3000)
		}
		for _, signal := range []string{"SIGKILL", "SIGSTOP"} {
			b.Run(e.name+"/"+signal, func(b *testing.B) {
				var worst time.Duration
				for b.Loop() {
					worst = max(worst, e.delay(b, input, signal == "SIGSTOP"))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(worst.Seconds(), "s-delay")
				if worst > delayGoal {
					b.Errorf("a run was delayed by %s, and the goal is %s", worst, delayGoal)
				}
			})
		}
	}
}

func (e exposure) delay(b *testing.B, input map[string]any, freeze bool) time.Duration {
	nodes := harness.StartCluster(b, 3, harness.Options{DB: emptyDatabase(b)})
	victim, survivor := nodes[0], nodes[1]
	survivor.Register(`{"name": "leaf", "tasks": [`+repeated(1, `"type": "NOOP"`)+`]}`, `{"name": "exposed", "tasks": [`+e.tasks+`]}`)

	// Every run starts on the victim, which then holds as much of the work as a node can.
	var starting sync.WaitGroup
	startFor := func(length time.Duration) {
		for end := time.Now().Add(length); ; time.Sleep(e.every) {
			starting.Go(func() { _, _ = victim.StartWorkflow("exposed", input) }) // the stored runs count, acknowledged or not
			if time.Now().After(end) {
				return
			}
		}
	}
	startFor(2 * time.Second)
	starting.Wait()
	usual := durations(b, survivor)
	median := usual[len(usual)/2]

	startFor(2500 * time.Millisecond)
	time.Sleep(rand.N(min(e.every, median)))
	if freeze {
		victim.Stop()
	} else {
		victim.Kill()
	}
	all := durations(b, survivor)
	for _, node := range nodes {
		node.Kill()
	}
	starting.Wait()
	return slices.Max(all) - median
}

// durations waits for every run to end, and returns how long each took, sorted.
func durations(b *testing.B, node *harness.Node) (lengths []time.Duration) {
	type page struct {
		Results []struct {
			Status        string
			ExecutionTime int64
		}
	}
	harness.Eventually(b, func() error {
		time.Sleep(200 * time.Millisecond)
		var open page
		if node.Must(http.MethodGet, "/workflow/search?size=1&query=status%3DRUNNING", nil, &open); len(open.Results) > 0 {
			return fmt.Errorf("a run is still %s", open.Results[0].Status)
		}
		return nil
	})
	var ended page
	node.Must(http.MethodGet, "/workflow/search?size=1000&query=workflowType%3Dexposed", nil, &ended)
	for _, run := range ended.Results {
		if run.Status != "COMPLETED" {
			b.Fatalf("a run is %s", run.Status)
		}
		lengths = append(lengths, time.Duration(run.ExecutionTime)*time.Millisecond)
	}
	slices.Sort(lengths)
	return lengths
}
