package worker_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

type number struct{ N int }

// rig is a server with a workflow "flow" whose tasks are of the type "job", and are retried at once.
type rig struct {
	*testing.T
	*client.Client
	server *attaccatest.Server
}

func newRig(t *testing.T, steps ...client.Step) rig {
	t.Parallel()
	server := attaccatest.New(t)
	r := rig{t, server.Client, server}
	if steps == nil {
		steps = []client.Step{client.Task("job").With("n", client.Input("n"))}
	}
	flow, err := client.Workflow{Name: "flow", Steps: steps}.Build()
	r.ok(err)
	def := worker.NewTaskDef("job")
	def.RetryDelaySeconds = 0
	r.ok(r.Ensure(t.Context(), client.Definitions{Tasks: []*model.TaskDef{def}, Workflows: []*model.WorkflowDef{flow}}))
	return r
}

func (r rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) work(options worker.Options, do func(context.Context, number) (number, error)) (stop func()) {
	w := worker.New(r.Client, options)
	worker.Handle(w, "job", do)
	return attaccatest.Work(r.T, w)
}

func (r rig) start(n any) string {
	id, err := r.Start(r.Context(), "flow", map[string]any{"n": n})
	r.ok(err)
	return id
}

func (r rig) result(id string) int {
	r.Helper()
	var out number
	r.ok(r.Await(r.Context(), id, &out))
	return out.N
}

func (r rig) tasks(id string) []*model.Task {
	run, err := r.Workflow(r.Context(), id)
	r.ok(err)
	return run.Tasks
}

func (r rig) eventually(what string, holds func() bool) {
	r.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			r.Fatalf("never true: %s", what)
		}
	}
}

func TestAPanicFailsOneAttemptAndTheNextHasItsCheckpoint(t *testing.T) {
	r := newRig(t)
	r.work(worker.Options{}, func(ctx context.Context, in number) (done number, err error) {
		if err := worker.Restore(ctx, &done); err != nil || done.N > 0 {
			return number{done.N + in.N}, err
		}
		worker.Logger(ctx).Info("halfway", "site", 7)
		_ = worker.Checkpoint(ctx, number{40})
		panic("boom")
	})
	id := r.start(2)
	if got := r.result(id); got != 42 {
		t.Errorf("got %d, want 42", got)
	}
	tasks := r.tasks(id)
	if len(tasks) != 2 || tasks[0].ReasonForIncompletion != "panic: boom" || tasks[0].IdempotencyKey != tasks[1].IdempotencyKey {
		t.Fatalf("want a panic and a retry under one key, got %+v", tasks)
	}
	logs, err := r.Logs(t.Context(), tasks[0].TaskID)
	if r.ok(err); len(logs) != 2 || !strings.Contains(logs[0].Log, "halfway site=7") || !strings.Contains(logs[1].Log, "worker_test.go") {
		t.Errorf("want the line and the stack, got %+v", logs)
	}
}

func TestWhatNoRetryCanHelpIsNotRetried(t *testing.T) {
	r := newRig(t)
	r.work(worker.Options{}, func(context.Context, number) (number, error) {
		return number{}, fmt.Errorf("charge: %w", worker.Terminal(errors.New("no such card")))
	})
	for input, want := range map[any]string{1: "charge: no such card", "one": "read the input of job"} {
		id := r.start(input)
		failure, _ := errors.AsType[*client.RunError](r.Await(t.Context(), id, nil))
		if failure == nil || !strings.Contains(failure.Reason, want) || len(r.tasks(id)) != 1 {
			t.Errorf("%v: got %v after %d attempts, want one that says %q", input, failure, len(r.tasks(id)), want)
		}
	}
}

func TestAWorkerClaimsNoMoreThanItCanRun(t *testing.T) {
	const slots, tasks = 3, 12
	r := newRig(t, client.ForEach("all", make([]int, tasks), client.Task("job")))
	id := r.start(0)
	var begun atomic.Int64
	release := make(chan struct{})
	r.work(worker.Options{Concurrency: slots}, func(context.Context, number) (number, error) {
		begun.Add(1)
		<-release
		return number{}, nil
	})
	r.eventually("every slot is taken", func() bool { return begun.Load() >= slots })
	left, err := r.Poll(t.Context(), client.Poll{TaskType: "job", Count: tasks})
	close(release)
	if r.ok(err); len(left) != tasks-slots {
		t.Errorf("the worker left %d tasks for others, want %d", len(left), tasks-slots)
	}
	for _, task := range left {
		r.ok(r.Update(t.Context(), model.TaskResult{TaskID: task.TaskID, WorkflowInstanceID: id, Status: model.TaskCompleted}))
	}
	r.ok(r.Await(t.Context(), id, nil))
}

func TestTheContextEndsWithTheTask(t *testing.T) {
	r := newRig(t)
	began, cause := make(chan struct{}), make(chan error, 1)
	r.work(worker.Options{}, func(ctx context.Context, _ number) (number, error) {
		close(began)
		for worker.Checkpoint(ctx, 1) == nil {
			time.Sleep(10 * time.Millisecond)
		}
		cause <- context.Cause(ctx)
		return number{}, nil
	})
	id := r.start(0)
	<-began
	r.ok(r.Terminate(t.Context(), id, "enough"))
	if got := <-cause; !errors.Is(got, worker.ErrRevoked) {
		t.Errorf("got the cause %v", got)
	}
}

func TestAStoppingWorkerHandsBackItsTaskWithoutUsingARetry(t *testing.T) {
	r := newRig(t)
	began := make(chan struct{})
	stop := r.work(worker.Options{Grace: -1}, func(ctx context.Context, _ number) (number, error) {
		err := worker.Checkpoint(ctx, number{5})
		close(began)
		<-ctx.Done()
		return number{}, errors.Join(err, ctx.Err())
	})
	id := r.start(0)
	<-began
	stop()
	r.work(worker.Options{}, func(ctx context.Context, _ number) (done number, err error) {
		err = worker.Restore(ctx, &done)
		return done, err
	})
	if got, tasks := r.result(id), r.tasks(id); got != 5 || len(tasks) != 1 {
		t.Errorf("got %d after %d attempts, want the checkpoint after one", got, len(tasks))
	}
}

func TestHeartbeatsRenewTheLease(t *testing.T) {
	r := newRig(t)
	def := worker.NewTaskDef("job")
	def.ResponseTimeoutSeconds = 4
	r.ok(r.SaveTaskDefs(t.Context(), def))
	r.work(worker.Options{}, func(ctx context.Context, in number) (number, error) {
		for claimed := worker.Task(ctx); ; time.Sleep(20 * time.Millisecond) {
			task, err := r.Task(ctx, claimed.TaskID)
			if err != nil || task.Status == model.TaskInProgress && task.UpdateTime > claimed.UpdateTime {
				return in, err
			}
		}
	})
	if got := r.result(r.start(1)); got != 1 {
		t.Errorf("got %d", got)
	}
}

func TestAWorkerTakesOnlyItsDomain(t *testing.T) {
	r := newRig(t)
	for domain, n := range map[string]int{"": 1, "blue": 2} {
		r.work(worker.Options{Domain: domain}, func(context.Context, number) (number, error) { return number{n}, nil })
	}
	blue, err := r.StartWith(t.Context(), model.StartWorkflowRequest{Name: "flow", TaskToDomain: map[string]string{"job": "blue"}})
	if r.ok(err); r.result(blue) != 2 || r.result(r.start(0)) != 1 {
		t.Error("a task went to the worker of another domain")
	}
}

func TestMissingDefinitionsAreRegisteredAndNoneIsOverwritten(t *testing.T) {
	r := newRig(t)
	w := worker.New(r.Client, worker.Options{})
	w.RecheckEvery(20 * time.Millisecond)
	for _, taskType := range []string{"job", "other"} {
		worker.Handle(w, taskType, func(_ context.Context, in number) (number, error) { return in, nil })
	}
	attaccatest.Work(t, w)
	for range 2 {
		r.eventually("the definition is registered", func() bool {
			def, err := r.TaskDef(t.Context(), "other")
			return err == nil && def.ResponseTimeoutSeconds == 30
		})
		r.ok(r.DeleteTaskDef(t.Context(), "other"))
	}
	if def, err := r.TaskDef(t.Context(), "job"); err != nil || def.RetryDelaySeconds != 0 {
		t.Errorf("the server's own definition became %+v (%v)", def, err)
	}
}

func TestMistakesInSettingUpAreReported(t *testing.T) {
	w := worker.New(nil, worker.Options{Concurrency: -1})
	for range 2 {
		worker.Handle(w, "job", func(_ context.Context, in number) (number, error) { return in, nil })
	}
	if err := fmt.Sprint(w.Run(t.Context())); !strings.Contains(err, "negative") || !strings.Contains(err, "job has two functions") {
		t.Errorf("got %s", err)
	}
}
