package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// A receipt is an entry that commits with a run which another namespace has launched. It outlives the run, so that
// a repeat of the launch starts no second one, even if the first has been removed meanwhile.
const (
	receipts state.EntryKind = "launch-receipt"
	// receiptMillis is how often a receipt is looked at, and so how long it is kept at least.
	receiptMillis = 3_600_000
)

type receipt struct {
	entries.Row
	Child state.Key `json:"child"`
	// Caller's outbox has the launch under the id From and Seq, until it has heard of the child.
	Caller string    `json:"caller"`
	From   state.Key `json:"from"`
	Seq    int64     `json:"seq"`
}

func (e *Engine) receipts() entries.Table[receipt] {
	return entries.Table[receipt]{Kind: receipts, Store: e.store, Commit: e.CommitEntries, Logger: e.logger}
}

func (r *receipt) write(now int64) state.EntryWrite {
	entry := r.Entry
	entry.Time, entry.Due, entry.Body = now, now+receiptMillis, entries.Encode(r)
	return state.EntryWrite{Entry: entry}
}

// receiveLaunch starts a shared workflow for another namespace, unless it has before. The answer tells the parent
// its child's key in the step that consumes the launch, so that a parent always has one or the other to go by.
func (e *Engine) receiveLaunch(id state.MessageID, launch *state.Launch) (*state.Message, error) {
	r := &receipt{Caller: launch.Sender, From: id.From, Seq: id.Seq}
	r.Entry.EntryRef = e.receipts().Ref(launch.ID)
	local := *launch
	local.Root = 0 // it is a key of the caller's store
	request, err := e.outbox.requestOf(launch)
	if err == nil {
		c := &creation{request: request, launch: &local}
		c.entries = func(string) []state.EntryWrite {
			r.Child = c.key
			return []state.EntryWrite{r.write(e.now())}
		}
		_, err = e.create(e.life, c)
	}
	if err != nil {
		earlier, unread := e.receipts().Load(e.life, r.Entry.EntryRef)
		switch {
		case unread != nil:
			return nil, unread
		case earlier.Stored():
			r = earlier
		case fault.IsRefusal(err):
			return refusalOf(launch, err), nil
		default:
			return nil, err
		}
	}
	return &state.Message{Report: &state.Report{To: launch.From, LaunchID: launch.ID, Key: r.Child, ID: launch.ID, Status: model.WorkflowRunning}}, nil
}

func (e *Engine) receiptDue(ref state.EntryRef) {
	if ref.Kind == receipts {
		e.background.Go(func() { e.logFailure("a receipt", 0, entries.IgnoreRace(e.reviewReceipt(e.life, ref))) })
	}
}

// reviewReceipt deletes a receipt once its child has ended and its launch cannot come again.
func (e *Engine) reviewReceipt(ctx context.Context, ref state.EntryRef) error {
	r, err := e.receipts().Load(ctx, ref)
	if err != nil || !r.Stored() {
		return e.receipts().DeleteIfDamaged(err)
	}
	needed, err := e.remindIfOpen(r.Child)
	if err == nil && !needed {
		needed, err = e.mayComeAgain(ctx, r)
	}
	switch {
	case err != nil:
		return err
	case needed:
		return e.CommitEntries(r.write(e.now()))
	}
	return e.CommitEntries(r.Deletion())
}

// remindIfOpen has an open child report again. If its caller was deleted with an order to stop still unsent, the answer stops it.
func (e *Engine) remindIfOpen(key state.Key) (open bool, err error) {
	child, err := e.mailboxes.storedHeader(key)
	if open = err == nil && !child.Status.Terminal(); open {
		err = e.mailboxes.submit(key, &job{command: decider.Remind{}, internal: true})
	}
	if errors.Is(err, errNoRun) {
		return false, nil
	}
	return open, err
}

func (e *Engine) mayComeAgain(ctx context.Context, r *receipt) (bool, error) {
	caller, err := e.Neighbour(ctx, r.Caller)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	unconsumed, err := caller.store.Messages(ctx, r.From, r.Seq+1)
	return slices.ContainsFunc(unconsumed, func(envelope state.Envelope) bool { return envelope.ID.Seq == r.Seq }), err
}
