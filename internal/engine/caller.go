package engine

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/decider"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	maxCalls      = 1024
	callsPerClaim = 32
	beatInterval  = decider.CallLeaseMillis / 3 * time.Millisecond
	retryInterval = 250 * time.Millisecond
)

// caller is the in-process worker for HTTP tasks. Heartbeats keep its claims; if the node dies, they lapse.
type caller struct {
	mu     sync.Mutex
	active []*state.Task
	freed  signal
}

func (c *caller) room() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maxCalls - len(c.active)
}

func (e *Engine) callForever() {
	c := &e.caller
	for e.intake.Err() == nil {
		room := c.room()
		if room == 0 {
			e.Runtime.Wait(e.intake, c.freed, 0)
			continue
		}
		tasks, err := e.claim(e.intake, store.Claim{Queue: decider.HTTPQueue, WorkerID: e.Host, Count: min(room, callsPerClaim)}, time.Minute)
		if err != nil {
			e.Runtime.Wait(e.intake, nil, retryInterval)
		}
		c.mu.Lock()
		c.active = append(c.active, tasks...)
		c.mu.Unlock()
		for _, t := range tasks {
			e.errands.Go(func() {
				e.logFailure("an HTTP task", t.Run, e.call(t))
				c.mu.Lock()
				c.active = slices.DeleteFunc(c.active, func(other *state.Task) bool { return other == t })
				c.mu.Unlock()
				c.freed.fire()
			})
		}
	}
}

func (e *Engine) call(t *state.Task) error {
	var revealed *render.Revealed
	if err := e.read(e.life, t.Run, func(source *storedRun) { revealed = source.reveal(t) }); err != nil {
		return err
	}
	result := e.HTTP.Run(e.life, revealed.Input)
	if e.life.Err() != nil {
		return errStopped
	}
	called := &decider.Called{Claim: t, Failed: result.Failed, Reason: revealed.Redact(result.Reason), Output: result.Output}
	if response, isError := jsonv.Member(jsonv.Raw(result.Output), "response"); result.Failed && isError {
		if text, ok := jsonv.AsString(response); ok {
			called.Output = jsonv.Encode(jsonv.NewObject("response", revealed.Redact(text)))
		}
	}
	// The request has been made, so its outcome is worth waiting out an outage for.
	for {
		err := e.submit(t.Run, &job{command: called, internal: true, record: t.N})
		if errors.Is(err, fault.ErrNotFound) {
			return nil
		}
		if !errors.Is(err, fault.ErrUnavailable) || e.life.Err() != nil {
			return err
		}
		e.Runtime.Wait(e.life, nil, retryInterval)
	}
}

func (e *Engine) beatForever() {
	c := &e.caller
	for wait := beatInterval; e.life.Err() == nil; {
		e.Runtime.Wait(e.life, nil, wait)
		c.mu.Lock()
		beats := make([]state.TaskAddress, len(c.active))
		for i, t := range c.active {
			beats[i] = t.Address()
		}
		c.mu.Unlock()
		if wait = beatInterval; len(beats) > 0 && e.note(&pendingNote{beats: beats}) != nil {
			wait = retryInterval
		}
	}
}
