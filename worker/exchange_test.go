package worker_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
	"github.com/attacca-engine/attacca/worker"
)

// tap is a transport that is given each request's path and body, and what passes it on.
type tap func(path string, body []byte, send func() (*http.Response, error)) (*http.Response, error)

func (t tap) RoundTrip(request *http.Request) (*http.Response, error) {
	reader, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(reader)
	request.Close = true // so that no connection outlasts the test
	return t(request.URL.Path, body, func() (*http.Response, error) { return http.DefaultTransport.RoundTrip(request) })
}

// relay has a second task of another type, which takes the first one's output.
var relay = []client.Step{client.Task("job").With("n", client.Input("n")), client.Task("next").With("n", "${job.output.N}")}

func (r rig) workOnRelay(options worker.Options, do func(context.Context, number) (number, error)) (stop func()) {
	options.Logger = slog.New(slog.DiscardHandler)
	w := worker.New(r.Client, options)
	worker.Handle(w, "job", do)
	worker.Handle(w, "next", do)
	return attaccatest.Work(r.T, w)
}

func increment(_ context.Context, in number) (number, error) { return number{in.N + 1}, nil }

func TestManyRunsStayWithinTheSlotsAndEachTaskIsDoneOnce(t *testing.T) {
	const slots, runs = 5, 200
	r := newRig(t, relay...)
	var running, done atomic.Int64
	r.workOnRelay(worker.Options{Concurrency: slots}, func(ctx context.Context, in number) (number, error) {
		if now := running.Add(1); now > slots {
			t.Errorf("%d functions run at once", now)
		}
		defer running.Add(-1)
		done.Add(1)
		if task := worker.Task(ctx); task.WorkflowTask.Name != task.TaskType || task.PollCount != 1 {
			t.Errorf("the task is %+v", task)
		}
		return increment(ctx, in)
	})
	var callers sync.WaitGroup
	for n := range runs {
		callers.Go(func() {
			var out number
			id, err := r.Start(t.Context(), "flow", map[string]int{"n": n})
			if err = errors.Join(err, r.Await(t.Context(), id, &out)); err != nil || out.N != n+2 {
				t.Errorf("run %d got %d, %v", n, out.N, err)
			}
		})
	}
	if callers.Wait(); done.Load() != 2*runs {
		t.Errorf("%d tasks were done, want %d", done.Load(), 2*runs)
	}
}

func TestASuccessorComesInTheReplyToItsResult(t *testing.T) {
	var brought atomic.Bool
	r := newRig(t, relay...).through(tap(func(_ string, body []byte, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		if err == nil && bytes.Contains(body, []byte(`"results"`)) {
			reply, _ := io.ReadAll(response.Body)
			_ = response.Body.Close()
			response.Body = io.NopCloser(bytes.NewReader(reply))
			brought.CompareAndSwap(false, bytes.Contains(reply, []byte(`"taskType":"next"`)))
		}
		return response, err
	}))
	r.workOnRelay(worker.Options{Concurrency: 1}, increment)
	if got := r.result(r.start(1)); got != 3 || !brought.Load() {
		t.Errorf("got %d; a result's reply had the next task: %t", got, brought.Load())
	}
}

func TestALostReplyCostsItsTasksALeaseAndRepeatsNoStep(t *testing.T) {
	var lost, resent atomic.Bool
	r := newRig(t, relay...)
	r.ok(r.SaveTaskDefs(t.Context(), worker.NewTaskDef("next")))
	r = r.through(tap(func(path string, body []byte, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		resent.CompareAndSwap(false, path == "/api/tasks")
		if err == nil && bytes.Contains(body, []byte(`"results"`)) && !lost.Swap(true) {
			return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
		}
		return response, err
	}))
	r.workOnRelay(worker.Options{Concurrency: 1}, increment)
	id := r.start(1)
	r.eventually("the result is sent again", resent.Load)
	r.server.Advance(31 * time.Second)
	got, tasks := r.result(id), r.tasks(id)
	if got != 3 || len(tasks) != 3 || tasks[0].Status != model.TaskCompleted || tasks[1].Status != model.TaskTimedOut {
		t.Errorf("got %d, from %+v", got, tasks)
	}
}

func TestLargeAndRefusedResultsHoldUpNoOthers(t *testing.T) {
	type text struct {
		Size int    `json:"size"`
		Text string `json:"text"`
	}
	r := newRig(t, client.Task("job").With("size", client.Input("n"))).through(new(censor))
	sizes := []int{1, -1, 2 << 20, 100 << 10, 100 << 10, 100 << 10, 1}
	var together sync.WaitGroup
	together.Add(len(sizes))
	w := worker.New(r.Client, worker.Options{Concurrency: len(sizes)})
	worker.Handle(w, "job", func(_ context.Context, in text) (text, error) {
		together.Done()
		if together.Wait(); in.Size < 0 {
			return text{Text: "enormous"}, nil
		}
		return text{Text: strings.Repeat("x", in.Size)}, nil
	})
	attaccatest.Work(t, w)
	var ids []string
	for _, size := range sizes {
		ids = append(ids, r.start(size))
	}
	for i, size := range sizes {
		var out text
		err := r.Await(t.Context(), ids[i], &out)
		if refused := err != nil && strings.Contains(err.Error(), "the result was refused"); refused != (size < 0) || len(out.Text) != max(size, 0) {
			t.Errorf("a result of size %d came to %d bytes, %v", size, len(out.Text), err)
		}
	}
}

func TestRenewalsNeverWaitForAResult(t *testing.T) {
	r := newRig(t)
	def := worker.NewTaskDef("job")
	def.ResponseTimeoutSeconds = 4
	r.ok(r.SaveTaskDefs(t.Context(), def))
	var renewals atomic.Int64
	r.through(tap(func(_ string, body []byte, send func() (*http.Response, error)) (*http.Response, error) {
		renews, reports := bytes.Contains(body, []byte(`"heartbeats":[{`)), bytes.Contains(body, []byte(`"results":[{`))
		if renews && reports {
			t.Errorf("a renewal shares a request with a result: %s", body)
		}
		if renews {
			renewals.Add(1)
		} else if reports {
			time.Sleep(50 * time.Millisecond) // so that reports gather
		}
		return send()
	})).work(worker.Options{Concurrency: 12}, func(ctx context.Context, in number) (number, error) {
		for in.N < 0 && renewals.Load() == 0 && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		return in, nil
	})
	long := r.start(-1)
	for n := 0; renewals.Load() == 0 && n < 3000; n++ {
		r.start(n)
		time.Sleep(10 * time.Millisecond)
	}
	if renewals.Load() == 0 {
		t.Fatal("the lease was never renewed")
	}
	r.result(long)
}

func TestResultsAndAwaitsOutlastARestartOfTheServer(t *testing.T) {
	t.Parallel()
	// The client's address stays, as a balancer's would, while the server's port changes.
	var host atomic.Pointer[string]
	data := t.TempDir()
	serve := func() (stop func()) {
		node, err := server.Open(t.Context(), server.Config{Listen: "127.0.0.1:0", Data: data, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		host.Store(new(strings.TrimPrefix(node.URL(), "http://")))
		ctx, cancel := context.WithCancel(context.Background())
		var running sync.WaitGroup
		running.Go(func() { _ = node.Run(ctx) })
		return func() {
			cancel()
			running.Wait()
			host.Store(nil)
		}
	}
	stopServer := serve()
	var refused atomic.Int64
	c, err := client.New("http://localhost", client.WithTransport(&http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			if address := host.Load(); address != nil {
				return new(net.Dialer).DialContext(ctx, network, *address)
			}
			refused.Add(1)
			return nil, errors.New("no server is up")
		},
	}))
	r := rig{T: t, Client: c}
	r.ok(err)
	flow, err := client.Workflow{Name: "flow", Steps: relay}.Build()
	r.ok(errors.Join(err, c.SaveWorkflowDefs(t.Context(), flow)))
	var begun atomic.Int64
	down := make(chan struct{})
	stopWorker := r.workOnRelay(worker.Options{Concurrency: 8}, func(ctx context.Context, in number) (number, error) {
		begun.Add(1)
		<-down
		return increment(ctx, in)
	})
	var callers sync.WaitGroup
	for n := range 4 {
		id := r.start(n)
		callers.Go(func() {
			var out number
			if err := c.Await(t.Context(), id, &out); err != nil || out.N != n+2 {
				t.Errorf("run %d got %d, %v", n, out.N, err)
			}
		})
	}
	r.eventually("the tasks have begun", func() bool { return begun.Load() == 4 })
	stopServer()
	close(down)
	r.eventually("calls find the server away", func() bool { return refused.Load() > 8 })
	defer serve()()
	callers.Wait()
	if stopWorker(); begun.Load() != 8 {
		t.Errorf("%d tasks were done, want 8", begun.Load())
	}
}
