package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Background runs a task in the background. Stop waits for it; its first context ends with Drain, its second with Stop.
func (e *Engine) Background(task func(intake, life context.Context)) {
	e.background.Go(func() { task(e.intake, e.life) })
}

// CommitEntries commits entries that belong to no run. It fails with store.ErrEntry if one is not as it was read.
func (e *Engine) CommitEntries(entries ...state.EntryWrite) error { return e.CommitMessages(entries) }

// CommitMessages commits messages together with such entries, and waits a while for them to take effect.
func (e *Engine) CommitMessages(entries []state.EntryWrite, messages ...*state.Message) error {
	change := &state.Change{Key: e.newKey(), Entries: entries}
	for _, message := range messages {
		body, err := message.Encode()
		if err != nil {
			return err
		}
		// Keys of two nodes may clash, and no run guards this one, so the number is random.
		change.Sent = append(change.Sent, state.Envelope{ID: state.MessageID{From: change.Key, Seq: -2 - int64(e.runtime.Uint64()>>2)}, Body: body})
	}
	if err := e.committer.commit(&pendingChange{change: change}); errors.Is(err, store.ErrStale) {
		return e.CommitMessages(entries, messages...) // a run has that key
	} else if err != nil {
		return err
	}
	cascade := newGroup(e.runtime)
	e.followUp(change, groups{cascade})
	cascade.Wait(cascadeWait)
	return nil
}

// StartWithEntries starts a run and commits what entries returns for its id, or else does neither.
// Any commands are applied before the first task starts.
// If an idempotency key leads to an existing run, created is false and nothing is written.
func (e *Engine) StartWithEntries(ctx context.Context, request *model.StartWorkflowRequest, origin state.Origin,
	entries func(id string) []state.EntryWrite, then ...decider.Command,
) (id string, created bool, err error) {
	c := &creation{request: request, origin: origin, entries: entries}
	for _, command := range then {
		c.then = append(c.then, e.mailboxes.as(ctx, command))
	}
	id, err = e.startForClient(ctx, c)
	return id, err == nil && id == c.id, err
}

// ApplyWithEntries applies a command to a run and commits what entries returns once it has succeeded, or else does neither.
// The run is named by its id or, if that is empty, by its key. It fails with store.ErrEntry if an entry is not as it was read.
func (e *Engine) ApplyWithEntries(ctx context.Context, id string, key state.Key, command decider.Command, entries func() []state.EntryWrite) (err error) {
	if id != "" {
		if key, err = e.Runs.KeyOf(ctx, id); err != nil {
			return err
		}
	}
	if err = e.mailboxes.submit(key, &job{command: e.mailboxes.as(ctx, command), id: id, withEntries: entries}); errors.Is(err, errNoRun) && id != "" {
		return NoSuchRun(id)
	}
	return err
}

// ApplyUnder applies the command that choose returns for the metadata, which then guards the Change. It may choose again.
func (e *Engine) ApplyUnder(key state.Key, choose func(*catalog.View) (decider.Command, error)) error {
	return e.mailboxes.submit(key, &job{choose: choose, task: 1}) // so that a small run is read in one go
}
