package signal

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// letter is a checked signal, and where its answer goes.
type letter struct {
	*model.Signal
	answer *model.SignalAnswer
	// skill is set for an AddSkill.
	skill *decider.Skill
}

// goesWith reports whether two letters reach the same runs. By a key, a skill reaches more than a signal does.
func (l letter) goesWith(other letter) bool {
	return l.RunTarget == other.RunTarget && (l.WorkflowID != "" || (l.skill == nil) == (other.skill == nil))
}

// parcel is neighbouring signals for the same runs, which each run takes in one step.
type parcel struct {
	*Service
	letters []letter
	// witness has no marks unless there is just one letter.
	witness Witness
}

func (p *parcel) send(ctx context.Context) error {
	if id := p.letters[0].WorkflowID; id != "" {
		return p.deliver(ctx, []store.RunRef{{ID: id}})
	}
	if slices.ContainsFunc(p.letters, func(l letter) bool { return l.Start != nil }) {
		return p.sendOrStart(ctx)
	}
	return p.sendByKey(ctx)
}

// statuses lists the open, then the failed, then the closed.
var statuses = []model.WorkflowStatus{
	model.WorkflowRunning, model.WorkflowPaused, model.WorkflowFailed, model.WorkflowTimedOut, model.WorkflowCompleted, model.WorkflowTerminated,
}

func (p *parcel) sendByKey(ctx context.Context) error {
	first := p.letters[0]
	reached, ended := statuses[:2], statuses[2:]
	if first.skill != nil {
		reached, ended = statuses[:4], statuses[4:]
	}
	filter := store.RunFilter{Name: first.WorkflowName, CorrelationID: first.CorrelationID, TopLevel: first.WorkflowName == "", Statuses: reached}
	found := false
	err := p.host.PagesOfRuns(ctx, filter, func(runs []store.RunRef) error {
		isFirst := !found
		found = true
		return p.deliverPage(ctx, runs, isFirst)
	})
	if err != nil || found {
		return err
	}
	filter.Statuses, filter.Limit = ended, 1 // the newest ended run still knows a repeat
	runs, err := p.host.Store.ListRuns(ctx, filter)
	if err != nil {
		return err
	}
	return p.deliver(ctx, runs)
}

// deliverPage keeps the answers that the newer runs of earlier pages gave, unless they missed and these do not.
func (p *parcel) deliverPage(ctx context.Context, runs []store.RunRef, isFirst bool) error {
	newer := make([]model.SignalAnswer, len(p.letters))
	for at, l := range p.letters {
		newer[at] = *l.answer
	}
	err := p.deliver(ctx, runs)
	for at, l := range p.letters {
		if !isFirst && newer[at].Verdict != model.SignalNotFound && (!missed(newer[at]) || missed(*l.answer)) {
			*l.answer = newer[at]
		}
	}
	return err
}

// deliver gives the letters to runs that are listed newest first. The newest that is still there to take them answers.
func (p *parcel) deliver(ctx context.Context, runs []store.RunRef) error {
	byRun := make([][]model.SignalAnswer, len(runs))
	err := p.host.Each(len(runs), func(i int) error {
		command := p.command()
		err := p.host.ApplyWithEntries(ctx, runs[i].ID, 0, command, func() []state.EntryWrite { return p.marks(command) })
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
	for at, l := range p.letters {
		*l.answer = model.SignalAnswer{Verdict: model.SignalNotFound}
		for _, answers := range slices.Backward(byRun) {
			if answers != nil && (!missed(answers[at]) || missed(*l.answer)) {
				*l.answer = answers[at]
			}
		}
	}
	return err
}

func missed(answer model.SignalAnswer) bool {
	return answer.Verdict == model.SignalNotFound || answer.Verdict == model.SignalEnded
}

func (p *parcel) command() *decider.Deliver {
	command := &decider.Deliver{Signals: make([]*model.Signal, len(p.letters)), Skills: map[*model.Signal]*decider.Skill{}, Sender: p.witness.Sender}
	command.Masked = p.witness.Origin.Masked
	for i, l := range p.letters {
		if command.Signals[i] = l.Signal; l.skill != nil {
			command.Skills[l.Signal] = l.skill
		}
	}
	return command
}

func (p *parcel) marks(command *decider.Deliver) []state.EntryWrite {
	if p.witness.Marks == nil || missed(command.Answers[0]) {
		return nil
	}
	return p.witness.Marks(command.Answers[0])
}
