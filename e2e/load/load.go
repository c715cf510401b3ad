// Package load keeps a server busy with sequences, forks, loops and sub-workflows while a test
// breaks things, notes all that the server acknowledged, and then audits the stored runs against it.
package load

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

const (
	workers   = 8
	batchSize = 3
)

var (
	//go:embed taskdefs.json
	taskDefs string
	//go:embed workflows.json
	workflows string
)

// shape is a workflow of workflows.json, and what a run of it must come to.
type shape struct {
	name  string
	steps int // completed worker tasks
	sum   func(n float64) float64
}

var shapes = []shape{
	{"sequence", 3, func(n float64) float64 { return n + 111 }},
	{"fork", 4, func(n float64) float64 { return 2*n + 111 }},
	{"loop", 3, func(n float64) float64 { return n + 21 }},
	{"parent", 2, func(n float64) float64 { return 2*(n+1) + 1111 }},
}

// Load is a set of workers that start a run whenever they find too little to do.
type Load struct {
	t       testing.TB
	client  *harness.Client
	group   sync.WaitGroup
	serial  atomic.Int64
	stopped atomic.Bool

	starting sync.RWMutex // read-locked while a start is under way
	draining bool

	mu      sync.Mutex
	starts  map[string]float64 // input of each acknowledged run, by id
	holders map[string]string  // worker of each attempt handed out, by task id
	results map[string]result  // acknowledged, by task id
}

type result struct {
	worker         string
	acknowledgedAt time.Time
}

// Start registers the workflows and sets the workers going. They outlast a server that is away.
func Start(t testing.TB, client *harness.Client) *Load {
	t.Helper()
	client.Must(http.MethodPost, "/metadata/taskdefs", taskDefs, nil)
	client.Must(http.MethodPut, "/metadata/workflow", workflows, nil)
	l := &Load{t: t, client: client, starts: map[string]float64{}, holders: map[string]string{}, results: map[string]result{}}
	for i := range workers {
		l.group.Go(func() { l.work(fmt.Sprint("worker-", i)) })
	}
	t.Cleanup(l.stop)
	return l
}

// AwaitResults waits until the server has acknowledged count more task results.
func (l *Load) AwaitResults(count int) {
	l.t.Helper()
	goal := l.resultCount() + count
	l.await(func() error {
		if lacking := goal - l.resultCount(); lacking > 0 {
			return fmt.Errorf("%d of %d results are still not acknowledged", lacking, count)
		}
		return nil
	})
}

// await does not wait out its patience for workers that have given up.
func (l *Load) await(check func() error) {
	l.t.Helper()
	harness.Eventually(l.t, func() error {
		if l.stopped.Load() {
			l.t.Fatal("the workers have stopped")
		}
		return check()
	})
}

func (l *Load) resultCount() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.results)
}

func (l *Load) stop() {
	l.stopped.Store(true)
	l.group.Wait()
}

func (l *Load) work(worker string) {
	for !l.stopped.Load() {
		tasks, err := l.client.Poll("add", worker, batchSize, 20*time.Millisecond)
		if l.failed(err) {
			continue
		}
		for _, task := range tasks {
			l.perform(task, worker)
		}
		if len(tasks) < batchSize {
			l.startRun()
		}
	}
}

func (l *Load) startRun() {
	l.starting.RLock()
	defer l.starting.RUnlock()
	if l.draining {
		return
	}
	n := l.serial.Add(1)
	id, err := l.client.StartWorkflow(shapes[int(n)%len(shapes)].name, map[string]any{"n": n})
	if l.failed(err) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.starts[id] = float64(n)
}

func (l *Load) perform(task harness.Task, worker string) {
	l.mu.Lock()
	if first, handed := l.holders[task.TaskID]; handed {
		l.t.Errorf("attempt %s of run %s was handed to %s and again to %s", task.TaskID, task.WorkflowInstanceID, first, worker)
	}
	l.holders[task.TaskID] = worker
	l.mu.Unlock()

	a, _ := task.InputData["a"].(float64)
	b, _ := task.InputData["b"].(float64)
	for l.failed(l.client.Complete(task, map[string]any{"sum": a + b, "by": worker})) {
		if l.stopped.Load() {
			return
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.results[task.TaskID] = result{worker, time.Now()}
}

// failed reports whether a call failed, after a pause. Only a server that is away may fail one.
func (l *Load) failed(err error) bool {
	if err == nil {
		return false
	}
	refusal, refused := errors.AsType[*harness.StatusError](err)
	if refused && refusal.Status != http.StatusBadGateway && refusal.Status != http.StatusServiceUnavailable {
		l.t.Error(err)
		l.stopped.Store(true)
	}
	time.Sleep(20 * time.Millisecond)
	return true
}
