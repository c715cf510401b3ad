package event

import (
	"cmp"
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func (x *expander) signal(signal model.Signal) *model.Signal {
	x.texts(&signal.Name, &signal.ID)
	if signal.Name == model.SignalAddSkill {
		x.skill(&signal.Payload)
	} else {
		x.object(&signal.Payload)
	}
	if signal.Start != nil {
		signal.Start = x.start(*signal.Start)
	}
	return &signal
}

// skill leaves the tasks alone. Their expressions read the run, and so no message can bring code of its own.
func (x *expander) skill(skill *model.Object) {
	written, _ := jsonv.AsObject(jsonv.NewDoc(*skill))
	expanded := jsonv.NewObjectSize(written.Len())
	for key, value := range written.All() {
		if key != "tasks" {
			value = x.value(value)
		}
		expanded.Set(key, value)
	}
	var err error
	*skill, err = encode(expanded)
	x.err = cmp.Or(x.err, err)
}

// signal sends an expanded signal. Like any action, it commits with the row if it is for one run, and else with a mark for each.
func (s *Service) signal(ctx context.Context, row logRow, request *model.Signal, m *message) (err error) {
	if request.Start != nil {
		if request.Start.Input, err = m.stamped(jsonv.NewObject(), request.Start.Input); err != nil {
			return err
		}
	}
	sender := signal.Sender{Name: row.Handler, Origin: m.origin()}
	if request.WorkflowID == "" {
		return s.signalByKey(ctx, row, request, sender)
	}
	sender.Entries = func(answer model.SignalAnswer) []state.EntryWrite { return s.log.writes(row, outcomeOf(answer)) }
	answer, err := s.signals.SendFrom(ctx, request, sender)
	if err != nil || answer.Verdict != model.SignalNotFound && answer.Verdict != model.SignalEnded {
		return err
	}
	return s.log.save(row, outcomeOf(answer))
}

func (s *Service) signalByKey(ctx context.Context, row logRow, request *model.Signal, sender signal.Sender) error {
	if pending, err := s.log.resume(ctx, row); !pending || err != nil {
		return err
	}
	sender.Entries = func(answer model.SignalAnswer) []state.EntryWrite {
		return s.log.writes(row.markFor(answer.WorkflowID), outcomeOf(answer))
	}
	sender.Committed = func(ctx context.Context) (bool, error) {
		marks, err := s.log.marksOf(ctx, row, "", 1)
		return len(marks) > 0, err
	}
	answer, err := s.signals.SendFrom(ctx, request, sender)
	if err != nil {
		return err
	}
	return s.log.sumUp(ctx, row, outcomeOf(answer))
}

// outcomeOf takes a repeat for a success, since the run has what was sent.
func outcomeOf(answer model.SignalAnswer) outcome {
	o := outcome{Status: model.EventCompleted, RunID: answer.WorkflowID}
	switch answer.Verdict {
	case model.SignalAccepted:
		if skill := answer.Skill; skill != nil && !skill.Verdict.Accepted() && skill.Verdict != model.SkillDuplicate {
			o.Status, o.Reason = model.EventFailed, fmt.Sprintf("%s: %.2000s", skill.Verdict, skill.Reason)
		}
	case model.SignalDuplicate:
		o.Reason = "DUPLICATE: the workflow has had a signal with this id"
	case model.SignalNotFound:
		o.Status, o.Reason = model.EventFailed, "NOT_FOUND: no workflow matches the target"
	default:
		o.Status, o.Reason = model.EventFailed, fmt.Sprintf("%s: %.2000s", answer.Verdict, answer.Reason)
	}
	return o
}
