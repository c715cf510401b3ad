package engine

import (
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
)

// claims is the queue.Host: it does to claimed tasks what needs their runs.
type claims struct{ *Engine }

func (c *claims) Render(t *state.Task) (rendered []byte, err error) {
	err = graph.Catch(nil, func() {
		source := &storedRun{c.Runs, c.life, t.Run}
		input := source.Open(t.Input).Bytes()
		if render.MentionsSecrets(input) {
			input = jsonv.Encode(source.reveal(t, t.Input).Input)
		}
		writer := render.NewWriter(source, nil)
		writer.Unmasked = true
		const fixedBytes = 1200
		node := graph.NodeOf(source, t)
		rendered = writer.TaskWithInput(make([]byte, 0, fixedBytes+len(input)+len(node.JSON())+len(node.DefJSON())), t, input, source.runtimeMetadata(t, node))
	})
	return rendered, err
}

func (c *claims) Release(release *decider.Release, done func(error)) {
	c.mailboxes.postInternal(release.Claim.Run, &job{command: release, task: release.Claim.N, afresh: true}, nil, done)
}

// GiveBack outlasts an outage, which is often the reason for it. The task would otherwise wait for its response timeout, and use up a retry.
func (c *claims) GiveBack(release *decider.Release) {
	c.Release(release, func(err error) {
		if !errors.Is(err, fault.ErrUnavailable) || c.intake.Err() != nil {
			return
		}
		c.background.Go(func() {
			c.runtime.Wait(c.intake, nil, time.Second)
			c.GiveBack(release)
		})
	})
}

// releaseInDoubt returns to their queues the tasks that a batch of unknown outcome may have claimed.
// No worker was given them, and they would otherwise wait for their response timeouts.
func (c *claims) releaseInDoubt(lost []store.Claimed) {
	// The store must have been back for a while, so that the batch has either landed or been lost.
	for backFor := 0; backFor < 2; {
		c.runtime.Wait(c.intake, nil, time.Second)
		if c.intake.Err() != nil {
			return
		}
		backFor++
		if c.outages.away.Load() {
			backFor = 0
		}
	}
	for _, claimed := range lost {
		for _, t := range claimed.Tasks {
			c.GiveBack(&decider.Release{Claim: t, Uncertain: true})
		}
	}
}

// Park takes a claimed task that cannot be handed out off its queue, where it would block all others.
// Its deadline tries it again now and then. It reports false for a task that has moved on since the claim, or in an outage.
// One that needs what is no longer granted fails instead.
func (c *claims) Park(t *state.Task, cause error) bool {
	if withheld, is := errors.AsType[*decider.WithheldError](cause); is {
		c.mailboxes.postInternal(t.Run, &job{command: withheld.Failure(t), task: t.N}, nil, func(error) {})
		return true
	}
	if errors.Is(cause, fault.ErrUnavailable) {
		return false
	}
	parked, err := c.store.Park(c.life, t, c.now())
	c.logFailureAt("parking a task", t.Address(), err)
	if parked {
		c.Runs.cache.forget(t.Run)
		c.logger.Error("a task cannot be handed out, and is parked", append(t.LogAttrs(), "error", cause)...)
	}
	return parked
}

func (c *claims) CommitEntry(write state.EntryWrite) error {
	return c.CommitEntries(write)
}

func (c *claims) Polling(poll queue.Poll) {
	for _, hook := range c.Hooks.Polling {
		hook(poll)
	}
}

func (c *claims) Polled(taskType string, tasks int) {
	for _, hook := range c.Hooks.Polled {
		hook(taskType, tasks)
	}
}

func (c *claims) Claimed(tasks []*state.Task) {
	c.followers.claimed(tasks)
	for _, hook := range c.Hooks.Claimed {
		hook(tasks)
	}
}
