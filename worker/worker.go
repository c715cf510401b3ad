// Package worker does tasks with typed functions.
//
// A [Worker] claims only as many tasks as it has free slots, renews their leases for as long as they run,
// and reports their results through outages of the server. Results that are ready at once share a request,
// whose reply brings the next tasks. A task is delivered at least once: a function
// with effects outside should key them by the IdempotencyKey of [Task].
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/batch"
	"github.com/attacca-engine/attacca/model"
)

const (
	// shutdownTimeout is how long a stopping worker goes on trying to reach the server.
	shutdownTimeout = 10 * time.Second
	// logShutdownTimeout is the part of that which a task's log may take, since its result comes after.
	logShutdownTimeout = shutdownTimeout / 2
)

// Options are a worker's settings. A zero value means the default.
type Options struct {
	// Concurrency is how many tasks run at once, over all types. It defaults to GOMAXPROCS.
	Concurrency int
	// PollInterval is how often an empty queue is asked again: a second by default. The server holds
	// each poll open for that long, up to 5 seconds, so new work does not wait for the next.
	PollInterval time.Duration
	// Domain is the domain to take tasks from.
	Domain string
	// ID must differ between workers. It defaults to the host's name and a random suffix.
	ID string
	// Grace is how long running tasks get to finish when the worker stops: 10 seconds by default, and none if negative.
	Grace time.Duration
	// Logger is for the worker's own warnings and errors. It defaults to [slog.Default].
	Logger *slog.Logger
}

// Worker does tasks of the types given to [Handle]. Set it up from one goroutine, then call [Worker.Run].
type Worker struct {
	client      *client.Client
	options     Options
	handlers    map[string]handler
	definitions client.Definitions
	jobs        []*model.Job
	// recheck is how often the definitions are looked for. A poll that ends an outage also has them looked for.
	recheck time.Duration
	// mistakes were made in setting up, and are Run's to report.
	mistakes []error
}

type handler func(ctx context.Context, input model.Object) (model.Object, error)

// New returns a worker that has no task types yet.
func New(c *client.Client, options Options) *Worker {
	w := &Worker{client: c, handlers: map[string]handler{}, recheck: 30 * time.Second}
	if options.Concurrency < 0 || options.PollInterval < 0 {
		w.mistakes = append(w.mistakes, errors.New("a worker's Concurrency and PollInterval cannot be negative"))
	}
	host, _ := os.Hostname()
	options.ID = cmp.Or(options.ID, host+"-"+rand.Text()[:8])
	options.Concurrency = cmp.Or(options.Concurrency, runtime.GOMAXPROCS(0))
	options.PollInterval, options.Grace = cmp.Or(options.PollInterval, time.Second), cmp.Or(options.Grace, 10*time.Second)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	w.options = options
	return w
}

// Handle has the worker do the tasks of a type with a function.
//
// The task's input is decoded into In with encoding/json; input that does not fit fails the task for good.
// Out becomes the task's output, as {"result": value} if it is not a JSON object.
// An error or a panic fails the attempt, which is retried unless the error is [Terminal].
// The context ends when the task is no longer this worker's, or when the worker stops.
func Handle[In, Out any](w *Worker, taskType string, do func(context.Context, In) (Out, error)) {
	if w.handlers[taskType] != nil {
		w.mistakes = append(w.mistakes, fmt.Errorf("the task type %s has two functions", taskType))
	}
	w.handlers[taskType] = func(ctx context.Context, input model.Object) (model.Object, error) {
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return nil, Terminal(fmt.Errorf("read the input of %s: %w", taskType, err))
		}
		out, err := do(ctx, in)
		if err != nil {
			return nil, err
		}
		output, err := json.Marshal(out)
		switch {
		case err != nil:
			return nil, Terminal(fmt.Errorf("write the output of %s: %w", taskType, err))
		case string(output) == "null":
			return nil, nil
		case output[0] != '{':
			return fmt.Appendf(nil, `{"result":%s}`, output), nil
		}
		return output, nil
	}
}

// Run works until ctx ends, and waits for a server that is not up yet. It fails if the worker is
// set up wrongly or the server refuses a definition or its key. A key that may not register definitions only draws a warning.
//
// When ctx ends it claims nothing more. After the grace it cancels the running functions, and hands their tasks
// back with their checkpoints, which uses up no retry. It returns once every function has.
func (w *Worker) Run(ctx context.Context) error {
	if len(w.handlers) == 0 {
		return errors.New("the worker has no task type: call Handle first")
	}
	if err := errors.Join(w.mistakes...); err != nil {
		return err
	}
	err := w.retry(ctx, "register definitions", func() error { return w.register(ctx) })
	if errors.Is(err, client.ErrForbidden) {
		w.options.Logger.Warn("the server lacks definitions that this key may not register", "error", err)
	} else if err != nil && ctx.Err() == nil {
		return fmt.Errorf("register definitions: %w", err)
	}
	working, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	reporting, stopReporting := backoff.WithGrace(working, shutdownTimeout)
	defer stopReporting()
	s := &session{
		Worker: w, claiming: ctx, working: working, reporting: reporting,
		taskTypes: slices.Sorted(maps.Keys(w.handlers)), slots: newSlots(w.options.Concurrency), recovered: make(chan struct{}, 1),
	}
	s.results.Send, s.results.Go = s.sendResults, s.group.Go
	s.renewals.Send, s.renewals.Go = s.sendRenewals, s.group.Go
	s.group.Go(s.poll)
	s.keepDefinitions()
	grace := time.AfterFunc(w.options.Grace, func() { stop(ErrStopping) })
	defer grace.Stop()
	s.group.Wait()
	return nil
}

// retry makes a call until the server is available or ctx ends.
func (w *Worker) retry(ctx context.Context, what string, call func() error) error {
	for {
		err := call()
		if !errors.Is(err, client.ErrUnavailable) || !backoff.Sleep(ctx, time.Second) {
			return err
		}
		w.options.Logger.Warn("still trying to "+what, "error", err)
	}
}

// session is one call of Run.
type session struct {
	*Worker
	// claiming ends when the worker is told to stop, working when its grace has passed, and reporting a while after that.
	claiming, working, reporting context.Context
	taskTypes                    []string
	slots                        *slots
	// Renewals travel apart from results, since a slow result would cost other tasks their leases.
	results   batch.Sender[finished, model.ResultReceipt]
	renewals  batch.Sender[model.TaskHeartbeat, model.HeartbeatReceipt]
	recovered chan struct{}
	group     sync.WaitGroup
}
