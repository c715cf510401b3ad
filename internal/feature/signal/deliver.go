package signal

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// request is a checked signal, and where its answer goes.
type request struct {
	*model.Signal
	answer *model.SignalAnswer
	// skill is set for an AddSkill.
	skill *decider.Skill
}

// goesWith reports whether two requests reach the same runs. By a key, a skill reaches more than a signal does.
func (r request) goesWith(other request) bool {
	return r.RunTarget == other.RunTarget && (r.WorkflowID != "" || (r.skill == nil) == (other.skill == nil))
}

// batch is neighbouring signals for the same runs, which each run takes in one step.
type batch struct {
	*Service
	requests []request
	// sender has no Entries unless there is just one request.
	sender Sender
	// overQuota is the refusal of a start that the namespace had no room for.
	overQuota error
}

func (b *batch) send(ctx context.Context) error {
	if id := b.requests[0].WorkflowID; id != "" {
		return b.deliver(ctx, []store.RunRef{{ID: id}})
	}
	if slices.ContainsFunc(b.requests, func(r request) bool { return r.Start != nil }) {
		return b.sendOrStart(ctx)
	}
	return b.sendByKey(ctx)
}

// statuses lists the open, then the failed, then the closed.
var statuses = []model.WorkflowStatus{
	model.WorkflowRunning, model.WorkflowPaused, model.WorkflowFailed, model.WorkflowTimedOut, model.WorkflowCompleted, model.WorkflowTerminated,
}

func (b *batch) sendByKey(ctx context.Context) error {
	first := b.requests[0]
	reached, ended := statuses[:2], statuses[2:]
	if first.skill != nil {
		reached, ended = statuses[:4], statuses[4:]
	}
	filter := store.RunFilter{Name: first.WorkflowName, CorrelationID: first.CorrelationID, TopLevel: first.WorkflowName == "", Statuses: reached}
	found := false
	err := b.host.PagesOfRuns(ctx, filter, func(runs []store.RunRef) error {
		isFirst := !found
		found = true
		return b.deliverPage(ctx, runs, isFirst)
	})
	if err != nil || found {
		return err
	}
	filter.Statuses, filter.Limit = ended, 1 // the newest ended run still knows a repeat
	runs, err := b.host.Store.ListRuns(ctx, filter)
	if err != nil {
		return err
	}
	return b.deliver(ctx, runs)
}

// deliverPage keeps the answers that the newer runs of earlier pages gave, unless they missed and these do not.
func (b *batch) deliverPage(ctx context.Context, runs []store.RunRef, isFirst bool) error {
	newer := slice.Map(b.requests, func(r request) model.SignalAnswer { return *r.answer })
	err := b.deliver(ctx, runs)
	for at, r := range b.requests {
		if !isFirst && newer[at].Verdict != model.SignalNotFound && (!missed(newer[at]) || missed(*r.answer)) {
			*r.answer = newer[at]
		}
	}
	return err
}

// deliver gives the requests to runs that are listed newest first. The newest that is still there to take them answers.
func (b *batch) deliver(ctx context.Context, runs []store.RunRef) error {
	byRun := make([][]model.SignalAnswer, len(runs))
	err := b.host.Each(len(runs), func(i int) error {
		command := b.command()
		err := b.host.ApplyWithEntries(ctx, runs[i].ID, 0, command, func() []state.EntryWrite { return b.entriesFor(command) })
		switch {
		case err == nil:
			byRun[i] = command.Answers
		case errors.Is(err, store.ErrEntry):
			byRun[i] = []model.SignalAnswer{{Verdict: model.SignalDuplicate, WorkflowID: runs[i].ID}}
		case !errors.Is(err, fault.ErrNotFound):
			return err
		}
		return nil
	})
	for at, r := range b.requests {
		*r.answer = model.SignalAnswer{Verdict: model.SignalNotFound}
		for _, answers := range slices.Backward(byRun) {
			if answers != nil && (!missed(answers[at]) || missed(*r.answer)) {
				*r.answer = answers[at]
			}
		}
	}
	return err
}

func missed(answer model.SignalAnswer) bool {
	return answer.Verdict == model.SignalNotFound || answer.Verdict == model.SignalEnded
}

func (b *batch) command() *decider.Deliver {
	command := &decider.Deliver{Signals: make([]*model.Signal, len(b.requests)), Skills: map[*model.Signal]*decider.Skill{}, Sender: b.sender.Name}
	command.Masked = b.sender.Origin.Masked
	for i, r := range b.requests {
		command.Signals[i] = r.Signal
		if r.skill != nil {
			command.Skills[r.Signal] = r.skill
		}
	}
	return command
}

func (b *batch) entriesFor(command *decider.Deliver) []state.EntryWrite {
	if b.sender.Entries == nil || missed(command.Answers[0]) {
		return nil
	}
	return b.sender.Entries(command.Answers[0])
}
