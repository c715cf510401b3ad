// Package calls runs outgoing tasks of any type. It is a worker inside the server: it claims a task from the type's
// queue, fills in its secrets, has the type's task.Call make the request, and reports the outcome.
//
// Heartbeats keep its claims. If the node dies they lapse, and the same attempt is made again elsewhere.
package calls

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/base/wake"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task"
)

const (
	beatInterval = decider.CallLeaseMillis / 3 * time.Millisecond
	// fullCheck is how often the keys without room are searched for calls to give up, and how old those must be.
	fullCheck     = time.Second
	retryInterval = 250 * time.Millisecond
	callsPerClaim = 32
)

// Host is what a Runner needs of the engine.
type Host struct {
	Store  store.Store
	Clock  queue.Clock
	Queues *queue.Queues
	Tasks  interface {
		RenewLeases(tasks []state.TaskAddress) error
		Intend(intend *decider.Intend) error
		Report(t *state.Task, called *decider.Called) error
	}
	Runs interface {
		Read(ctx context.Context, key state.Key, use func(graph.Source)) error
		Reveal(ctx context.Context, t *state.Task, payload state.Payload) (*render.Revealed, error)
		OverBudget(ctx context.Context, key state.Key) (owner state.Key, reason string, err error)
	}
	WorkerID  string
	Namespace string
	Grants    func() grant.Set
	Eval      func(ctx context.Context, script eval.Request) (jsonv.Raw, error)
	Files     func(t *state.Task) task.Files
	Slots     *Slots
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
	// begun remembers that a call has.
	begun chan struct{}
}

// worker serves one queue.
type worker struct {
	// claim names the queue, and the task type under which it can be paused, if any.
	claim store.Claim
	call  task.Call
	slots *fair.Slots
	activeCalls
	// nextCheck is when makeRoom may next look.
	nextCheck atomic.Int64
}

// New returns a runner that does nothing until Launch.
func New(registry task.Registry, host Host) *Runner {
	r := &Runner{host: host, begun: make(chan struct{}, 1)}
	serve := func(claim store.Claim, call task.Call) {
		claim.WorkerID = host.WorkerID
		r.workers = append(r.workers, &worker{claim: claim, call: call, slots: host.Slots.of(claim.Queue, kind.Of(claim.TaskType).Is(kind.Metered)), activeCalls: activeCalls{freed: make(chan struct{}, 1)}})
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

// KeepClaims sends heartbeats for the calls under way, until life ends. It sleeps while there are none.
func (r *Runner) KeepClaims() {
	for r.host.Clock.Wait(r.host.Life, r.begun, 0) {
		for wait := beatInterval; wait != 0 && r.host.Life.Err() == nil; wait = r.beat() {
			r.host.Clock.Wait(r.host.Life, nil, wait)
		}
	}
}

// UnderWay lists the tasks whose calls are being made.
func (r *Runner) UnderWay() (tasks []state.TaskAddress) {
	for _, w := range r.workers {
		for _, call := range w.underWay() {
			tasks = append(tasks, call.task.Address())
		}
	}
	return tasks
}

// beat returns the time to the next heartbeat, or 0 if no call needs one.
func (r *Runner) beat() time.Duration {
	switch beats := r.UnderWay(); {
	case len(beats) == 0:
		return 0
	case r.host.Tasks.RenewLeases(beats) != nil:
		return retryInterval
	}
	return beatInterval
}

func (r *Runner) since(millis int64) time.Duration {
	return time.Duration(r.host.Clock.Now()-millis) * time.Millisecond
}

// serve claims only what there are slots for. None is kept for a claim that waits, or idle namespaces would hold them all.
func (r *Runner) serve(w *worker) {
	for r.host.Intake.Err() == nil {
		count, full := w.slots.Offer(r.host.Namespace, callsPerClaim)
		if len(full) > 0 {
			r.makeRoom(w, full)
		}
		if count == 0 {
			r.host.Clock.Wait(r.host.Intake, w.freed, retryInterval) // another namespace's calls wake nobody as they end
			continue
		}
		claim, timeout := w.claim, time.Minute
		claim.Count, claim.Except = count, slice.Map(full, func(key int64) state.FairKey { return state.FairKey(key) })
		if len(full) > 0 {
			timeout = retryInterval // they may be within their share again by then
		}
		tasks, err := r.host.Queues.Claim(r.host.Intake, claim, timeout)
		if err != nil {
			r.host.Clock.Wait(r.host.Intake, nil, retryInterval)
		}
		for _, t := range tasks {
			party := fair.Party{Namespace: r.host.Namespace, Key: int64(t.FairKey())}
			if slices.Contains(full, party.Key) {
				party.Key = -party.Key // it is alone under its key, so the calls that hold that key's slots are over or unwanted
			}
			r.begin(w, t, party)
		}
	}
}

func (r *Runner) begin(w *worker, t *state.Task, party fair.Party) {
	if !w.slots.TryTake(party) { // other namespaces have taken the slots while the claim waited
		r.host.Queues.Release(t)
		return
	}
	ctx, cancel := context.WithCancel(r.host.Life)
	call := &activeCall{t, party, r.host.Clock.Now(), cancel}
	w.add(call)
	wake.Up(r.begun)
	r.host.Go(func() {
		defer cancel()
		r.host.LogFailure("a system task", t.Address(), r.run(ctx, w.call, t))
		w.slots.Release(party)
		w.remove(call)
	})
}

// makeRoom now and then gives up those calls of the keys without room whose outcome no task would take.
// It is a last resort, since their servers may then stop halfway. It reads in the background, so as to delay no claim.
func (r *Runner) makeRoom(w *worker, full []int64) {
	if r.host.Clock.Now() < w.nextCheck.Load() {
		return
	}
	w.nextCheck.Store(math.MaxInt64)
	r.host.Go(func() {
		for _, call := range w.underWay() {
			if r.since(call.began) < fullCheck || r.host.Intake.Err() != nil {
				break
			}
			if _, isFull := slices.BinarySearch(full, call.party.Key); !isFull {
				continue
			}
			if now, err := r.stillOpen(r.host.Intake, call.task); now == nil && err == nil {
				call.cancel()
			}
		}
		w.nextCheck.Store(r.host.Clock.Now() + fullCheck.Milliseconds())
	})
}

// stillOpen reads a claimed attempt again. It returns nil if that is gone, has ended or has been reset.
func (r *Runner) stillOpen(ctx context.Context, t *state.Task) (*state.Task, error) {
	found, err := r.host.Store.Tasks(ctx, t.Run, state.Select{Numbers: []int{t.N}})
	if len(found) == 0 || !found[0].Open() || found[0].Resets != t.Resets {
		return nil, err
	}
	return found[0], nil
}
