package scale_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

var (
	crowdShare = flag.Float64("crowd", 1, "scales the crowds of BenchmarkFairTurns")
	crowdRuns  = flag.Int("crowd-runs", 1000, "how many runs share one key in its second variant")
)

// bystanderInterval is the time between the starts of two bystanders in a namespace.
const bystanderInterval = 200 * time.Millisecond

// BenchmarkFairTurns gives how late the latest of many small runs is beside a crowd, in its namespace and in another.
func BenchmarkFairTurns(b *testing.B) {
	for _, c := range []struct {
		name string
		size int
		play func(*crowd)
	}{{"calls", 5000, besideCalls}, {"timers", 100_000, besideTimers}, {"terminate", 10_000, besideTermination}, {"queue", 200_000, besideBacklog}} {
		size := int(float64(c.size) * *crowdShare)
		for _, runs := range []int{1, min(*crowdRuns, size)} {
			b.Run(fmt.Sprintf("%s/runs=%d", c.name, runs), func(b *testing.B) {
				for b.Loop() {
					s := serve(b)
					s.Must(http.MethodPost, "/namespaces", map[string]string{"name": "other"}, nil)
					c.play(&crowd{server: s, size: size, runs: runs, remote: serveRemote(b)})
					s.Kill()
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// serveRemote answers at once, but for /slow, which waits for as long as its caller does.
func serveRemote(b *testing.B) string {
	remote := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err == nil && r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
	}))
	b.Cleanup(func() {
		remote.CloseClientConnections()
		remote.Close()
	})
	return remote.URL
}

type object = map[string]any

// crowd is so many tasks in so many runs, under one key.
type crowd struct {
	*server
	size, runs int
	remote     string
}

func (c *crowd) count(subject, query string) int64 {
	var found model.SearchResult[struct{}]
	c.Must(http.MethodGet, "/"+subject+"/search?size=0&query="+url.QueryEscape(query), nil, &found)
	return found.TotalHits
}

func (c *crowd) awaitCount(subject, query string, want int) {
	harness.Eventually(c.b, func() error {
		if got := c.count(subject, query); got < int64(min(want, 10_000)) { // where a search stops counting
			time.Sleep(200 * time.Millisecond)
			return fmt.Errorf("%d of %d have %s", got, want, query)
		}
		return nil
	})
}

// gather returns once all the tasks exist. Each is what fork says, with the same input.
func (c *crowd) gather(fork, input object) (ids []string) {
	fork["forkTaskInputs"] = "${workflow.input.each}"
	c.Must(http.MethodPost, "/metadata/workflow", object{"name": "crowd", "tasks": []object{
		{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC", "inputParameters": fork},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"},
	}}, nil)
	request := object{"name": "crowd", "input": object{"each": slices.Repeat([]object{input}, c.size/c.runs)}}
	if c.runs > 1 {
		request["fairnessKey"] = "crowd"
	}
	ids = make([]string, c.runs)
	var starts errgroup.Group
	starts.SetLimit(8)
	for i := range ids {
		starts.Go(func() error { return c.Call(http.MethodPost, "/workflow", request, &ids[i]) })
	}
	must(c.b, starts.Wait())
	c.awaitCount("tasks", "taskType = JOIN", c.runs)
	return ids
}

// watch starts bystanders with one task, which should take so long, for as long as the crowd lasts.
func (c *crowd) watch(task object, takes time.Duration, lasts func() bool) {
	task["taskReferenceName"] = "only"
	clients := map[string]*harness.Client{"ms-late": c.Client, "ms-late-elsewhere": harness.NewClient(c.b, c.URL+"/ns/other")}
	type bystander struct {
		metric, id string
		began      time.Time
	}
	var (
		all    []*bystander
		starts errgroup.Group
	)
	for _, client := range clients {
		client.Must(http.MethodPost, "/metadata/workflow", object{"name": "bystander", "tasks": []object{task}}, nil)
	}
	for more := true; more; more = lasts() {
		for metric, client := range clients {
			one := &bystander{metric: metric, began: time.Now()}
			all = append(all, one)
			starts.Go(func() (err error) {
				if one.id, err = client.StartWorkflow("bystander", nil); err == nil && task["type"] == "SIMPLE" {
					err = workUntil(client, one.id)
				}
				return err
			})
		}
		time.Sleep(bystanderInterval)
	}
	must(c.b, starts.Wait())
	latest := map[string]time.Duration{}
	for _, one := range all {
		run := clients[one.metric].AwaitEnd(one.id)
		if run.Status != "COMPLETED" {
			c.b.Fatalf("a bystander is %s: %s", run.Status, run.ReasonForIncompletion)
		}
		latest[one.metric] = max(latest[one.metric], time.UnixMilli(run.Tasks[0].EndTime).Sub(one.began)-takes)
	}
	for metric := range clients {
		c.b.ReportMetric(float64(latest[metric].Milliseconds()), metric)
	}
	c.b.ReportMetric(float64(len(all)), "bystanders")
}

// workUntil is a worker that does one task at a time, anyone's, until a run has ended.
func workUntil(client *harness.Client, id string) error {
	for {
		tasks, err := client.Poll("pack", "worker", 1, 10*time.Millisecond)
		if err == nil && len(tasks) > 0 {
			err = client.Complete(tasks[0], nil)
		}
		if err != nil {
			return err
		}
		if run, err := client.Workflow(id); err != nil || run.Status != "RUNNING" {
			return err
		}
	}
}

func forAWhile() func() bool {
	end := time.Now().Add(3 * time.Second)
	return func() bool { return time.Now().Before(end) }
}

func (c *crowd) instantCall() object {
	return object{"name": "call", "type": "HTTP", "inputParameters": object{"uri": c.remote, "method": "GET"}}
}

func besideCalls(c *crowd) {
	c.gather(object{"forkTaskType": "HTTP"}, object{"uri": c.remote + "/slow", "method": "GET", "readTimeOut": 600_000})
	c.watch(c.instantCall(), 0, forAWhile())
}

// besideTimers has them fall due as fast as they were set, which is faster than they can be served.
func besideTimers(c *crowd) {
	wait := time.Duration(2+c.size/10_000) * time.Second
	firstDue := time.Now().Add(wait)
	c.gather(object{"forkTaskType": "WAIT"}, object{"duration": wait.String()})
	time.Sleep(time.Until(firstDue.Add(-2 * time.Second)))
	c.watch(object{"name": "wait", "type": "WAIT", "inputParameters": object{"duration": "2s"}}, 2*time.Second, func() bool {
		return c.count("workflow", "workflowType = crowd AND status = RUNNING") > 0
	})
	c.b.ReportMetric(time.Since(firstDue).Seconds(), "s-crowd")
}

func besideTermination(c *crowd) {
	const open = "workflowType = leaf AND status = RUNNING"
	c.Register(`{"name": "leaf", "tasks": [{"name": "ask", "taskReferenceName": "ask", "type": "HUMAN"}]}`)
	ids := c.gather(object{"forkTaskWorkflow": "leaf"}, object{})
	c.awaitCount("workflow", open, c.size/c.runs*c.runs)
	var terminating errgroup.Group
	began := time.Now()
	for page := range slices.Chunk(ids, 1000) {
		terminating.Go(func() error { return c.Call(http.MethodPost, "/workflow/bulk/terminate", page, nil) })
	}
	c.watch(c.instantCall(), 0, func() bool { return c.count("workflow", open) > 0 })
	c.b.ReportMetric(time.Since(began).Seconds(), "s-crowd")
	must(c.b, terminating.Wait())
}

func besideBacklog(c *crowd) {
	c.gather(object{"forkTaskName": "pack"}, object{})
	c.watch(object{"name": "pack", "type": "SIMPLE"}, 0, forAWhile())
}
