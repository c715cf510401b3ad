// Package calls runs outgoing tasks of any type. It is a worker inside the server: it claims a task from the type's
// queue, fills in its secrets, has the type's task.Call make the request, and reports the outcome.
//
// Heartbeats keep its claims. If the node dies they lapse, and the same attempt is made again elsewhere.
package calls

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const (
	beatInterval = decider.CallLeaseMillis / 3 * time.Millisecond
	// fullCheck is how often a queue with no free slot looks for calls to give up, and how old they must be.
	fullCheck     = time.Second
	retryInterval = 250 * time.Millisecond
)

// Host is what a Runner needs of the engine.
type Host struct {
	Store  store.Store
	Clock  queue.Clock
	Queues *queue.Queues
	Tasks  interface {
		RenewLeases(tasks []state.TaskAddress) error
		Report(t *state.Task, called *decider.Called) error
	}
	Runs interface {
		Read(ctx context.Context, key state.Key, use func(graph.Source)) error
		Reveal(ctx context.Context, t *state.Task, payload state.Payload) (*render.Revealed, error)
	}
	WorkerID string
	// Intake ends when the node stops taking on work, and Life when calls must be broken off.
	Intake, Life context.Context
	// Go starts work that the node waits for when it stops.
	Go         func(work func())
	LogFailure func(what string, at state.TaskAddress, err error)
}

// Runner serves the queues of the types in a registry.
type Runner struct {
	host    Host
	workers []*worker
}

// worker serves one queue.
type worker struct {
	// claim names the queue, and the task type under which it can be paused, if any.
	claim store.Claim
	call  task.Call
	slots
}

// New returns a runner that does nothing until Launch.
func New(registry task.Registry, host Host) *Runner {
	r := &Runner{host: host}
	serve := func(claim store.Claim, call task.Call) {
		claim.WorkerID = host.WorkerID
		r.workers = append(r.workers, &worker{claim, call, slots{size: outbound.MaxCalls(), freed: make(chan struct{}, 1)}})
	}
	for _, taskType := range slices.Sorted(maps.Keys(registry)) {
		if row := kind.Of(taskType); !row.Is(kind.Publishes) {
			serve(store.Claim{Queue: row.Queue(), TaskType: taskType}, registry[taskType])
			continue
		}
		for _, provider := range eventname.Brokers {
			serve(store.Claim{Queue: kind.EventQueue(provider)}, registry[taskType])
		}
	}
	return r
}

// Launch claims tasks until intake ends. KeepClaims must run too.
func (r *Runner) Launch() {
	for _, w := range r.workers {
		r.host.Go(func() { r.serve(w) })
	}
}

// KeepClaims sends heartbeats for the calls under way, until life ends.
func (r *Runner) KeepClaims() {
	for wait := beatInterval; r.host.Life.Err() == nil; {
		r.host.Clock.Wait(r.host.Life, nil, wait)
		var beats []state.TaskAddress
		for _, w := range r.workers {
			for _, call := range w.underWay() {
				beats = append(beats, call.task.Address())
			}
		}
		wait = beatInterval
		if len(beats) > 0 && r.host.Tasks.RenewLeases(beats) != nil {
			wait = retryInterval
		}
	}
}

func (r *Runner) since(millis int64) time.Duration {
	return time.Duration(r.host.Clock.Now()-millis) * time.Millisecond
}

func (r *Runner) serve(w *worker) {
	for nextCheck := int64(0); r.host.Intake.Err() == nil; {
		room := w.room()
		if room == 0 {
			if r.host.Clock.Now() >= nextCheck {
				r.cancelUnwanted(w)
				nextCheck = r.host.Clock.Now() + fullCheck.Milliseconds()
			}
			r.host.Clock.Wait(r.host.Intake, w.freed, max(-r.since(nextCheck), time.Millisecond))
			continue
		}
		claim, timeout := w.claim, time.Minute
		claim.Count = min(room/(runShare+1)+1, callsPerClaim)
		claim.Except = w.greedyRuns()
		if claim.Except != nil {
			timeout = retryInterval // they may be within their share again by then
		}
		tasks, err := r.host.Queues.Claim(r.host.Intake, claim, timeout)
		if err != nil {
			r.host.Clock.Wait(r.host.Intake, nil, retryInterval)
		}
		for _, t := range tasks {
			r.begin(w, t)
		}
	}
}

func (r *Runner) begin(w *worker, t *state.Task) {
	ctx, cancel := context.WithCancel(r.host.Life)
	call := &activeCall{t, r.host.Clock.Now(), cancel}
	w.take(call)
	r.host.Go(func() {
		defer cancel()
		r.host.LogFailure("a system task", t.Address(), r.run(ctx, w.call, t))
		w.free(call)
	})
}

// cancelUnwanted gives up the calls whose outcome no task would take. It is a last resort, since their servers may
// then stop halfway.
func (r *Runner) cancelUnwanted(w *worker) {
	for _, call := range w.underWay() {
		if r.since(call.began) < fullCheck || r.host.Intake.Err() != nil {
			return
		}
		if now, err := r.stillOpen(r.host.Intake, call.task); now == nil && err == nil {
			call.cancel()
		}
	}
}

// stillOpen reads a claimed attempt again. It returns nil if that is gone, has ended or has been reset.
func (r *Runner) stillOpen(ctx context.Context, t *state.Task) (*state.Task, error) {
	found, err := r.host.Store.Tasks(ctx, t.Run, state.Select{Numbers: []int{t.N}})
	if len(found) == 0 || !found[0].Open() || found[0].Resets != t.Resets {
		return nil, err
	}
	return found[0], nil
}
