package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

const (
	callsPerClaim = 32
	// runShare is how many slots one run may hold for each that is free.
	runShare     = 3
	beatInterval = decider.CallLeaseMillis / 3 * time.Millisecond
	// fullMillis is how often a full caller looks for calls to give up, and how old they must be.
	fullMillis    = 1000
	retryInterval = 250 * time.Millisecond
)

// caller is the in-process worker for one queue of system tasks. Heartbeats keep its claims; if the node dies, they lapse.
type caller struct {
	queue string
	// taskType, if set, is the name under which the queue can be paused.
	taskType string
	// call returns nil if the task no longer wants an outcome.
	call func(ctx context.Context, t *state.Task) (*decider.Called, error)

	slots int

	mu sync.Mutex
	// active is oldest first.
	active []*activeCall
	freed  signal
}

type activeCall struct {
	task   *state.Task
	began  int64
	cancel context.CancelFunc
}

func (c *caller) underWay() []*activeCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.active)
}

func (e *Engine) newCallers() []*caller {
	callers := []*caller{
		{queue: decider.HTTPQueue, taskType: model.TypeHTTP, call: e.callHTTP},
		{queue: decider.KafkaQueue, taskType: model.TypeKafkaPublish, call: e.callKafka},
	}
	for _, provider := range broker.External {
		callers = append(callers, &caller{queue: decider.EventQueue(provider), call: e.callBroker})
	}
	for _, c := range callers {
		c.freed, c.slots = newSignal(), outbound.MaxCalls()
	}
	return callers
}

func (c *caller) room() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.slots - len(c.active)
}

// greedyRuns lists, greediest first, the runs that must leave the free slots to others.
func (c *caller) greedyRuns() (runs []state.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	share := max(runShare*(c.slots-len(c.active)), c.slots/callsPerClaim, 1)
	if len(c.active) < share {
		return nil
	}
	held := map[state.Key]int{}
	for _, call := range c.active {
		if held[call.task.Run]++; held[call.task.Run] == share {
			runs = append(runs, call.task.Run)
		}
	}
	slices.SortStableFunc(runs, func(a, b state.Key) int { return held[b] - held[a] })
	return runs
}

func (e *Engine) callForever(c *caller) {
	for checked := int64(0); e.intake.Err() == nil; {
		room := c.room()
		if room == 0 {
			if e.now()-checked >= fullMillis {
				e.cancelUnwanted(c)
				checked = e.now()
			}
			e.Runtime.Wait(e.intake, c.freed, e.until(checked+fullMillis))
			continue
		}
		claim := store.Claim{Queue: c.queue, TaskType: c.taskType, WorkerID: e.Host, Count: min(room/(runShare+1)+1, callsPerClaim)}
		patience := time.Minute
		if copy(claim.Except[:], c.greedyRuns()) > 0 {
			patience = retryInterval // they may have their turn again by then
		}
		tasks, err := e.Queues.Claim(e.intake, claim, patience)
		if err != nil {
			e.Runtime.Wait(e.intake, nil, retryInterval)
		}
		for _, t := range tasks {
			e.beginCall(c, t)
		}
	}
}

func (e *Engine) beginCall(c *caller, t *state.Task) {
	ctx, cancel := context.WithCancel(e.life)
	call := &activeCall{t, e.now(), cancel}
	c.mu.Lock()
	c.active = append(c.active, call)
	c.mu.Unlock()
	e.background.Go(func() {
		defer cancel()
		e.logFailureAt("a system task", t.Address(), e.callAndReport(ctx, c, t))
		c.mu.Lock()
		c.active = slices.DeleteFunc(c.active, func(other *activeCall) bool { return other == call })
		c.mu.Unlock()
		c.freed.fire()
	})
}

// cancelUnwanted gives up the calls whose outcome no task would take. It is a last resort, since their servers may
// then stop halfway.
func (e *Engine) cancelUnwanted(c *caller) {
	for _, call := range c.underWay() {
		if e.now()-call.began < fullMillis || e.intake.Err() != nil {
			return
		}
		now, err := e.Runs.Task(e.intake, call.task.Address())
		if errors.Is(err, fault.ErrNotFound) || err == nil && (!now.Open() || now.Resets != call.task.Resets) {
			call.cancel()
		}
	}
}

func (e *Engine) callHTTP(ctx context.Context, t *state.Task) (*decider.Called, error) {
	revealed, err := e.Runs.Reveal(e.life, t, t.Input)
	if err != nil {
		return nil, err
	}
	result := e.HTTP.Run(t.Span().Into(ctx), revealed.Input)
	if result.Release != nil {
		context.AfterFunc(ctx, result.Release) // which ends once the outcome is stored
	}
	called := &decider.Called{Claim: t, Failed: result.Failed, Reason: revealed.Redact(result.Reason), Output: result.Output}
	if result.Failed {
		if text := jsonv.Text(jsonv.Raw(result.Output), "response"); text != "" {
			called.Output = jsonv.Encode(jsonv.NewObject("response", revealed.Redact(text)))
		}
	}
	return called, nil
}

func (e *Engine) callAndReport(ctx context.Context, c *caller, t *state.Task) error {
	called, err := c.call(ctx, t)
	switch {
	case e.life.Err() != nil:
		return ErrStopped
	case ctx.Err() != nil || errors.Is(err, fault.ErrNotFound):
		return nil //nolint:nilerr // the task has moved on since the claim
	case called == nil:
		return err
	}
	if err = e.Tasks.Report(t, called); errors.Is(err, fault.ErrInvalid) {
		// Left to its lease, the request would be made again without end.
		return e.Tasks.Report(t, &decider.Called{Claim: t, Failed: true, Reason: "The outcome of the call cannot be stored: " + err.Error()})
	}
	return err
}

func (e *Engine) beatForever() {
	for wait := beatInterval; e.life.Err() == nil; {
		e.Runtime.Wait(e.life, nil, wait)
		var beats []state.TaskAddress
		for _, c := range e.callers {
			for _, call := range c.underWay() {
				beats = append(beats, call.task.Address())
			}
		}
		if wait = beatInterval; len(beats) > 0 && e.Tasks.RenewLeases(beats) != nil {
			wait = retryInterval
		}
	}
}
