// Package signal finds the runs that signals are for, and starts those that are missing. The decider keeps each run's inbox.
//
// Like the engine, it does all its waiting through the engine's Runtime, and lets no map order reach a result.
package signal

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

// Service implements service.Signals. It keeps nothing, so a node may have any number.
type Service struct{ host *feature.Host }

var _ service.Signals = (*Service)(nil)

// New returns a Service.
func New(host *feature.Host) *Service { return &Service{host: host} }

// Run prunes the start guards.
func (s *Service) Run(ctx context.Context) error {
	return s.host.Prune(ctx, feature.Expiry{Kind: guards, Age: guardRetention})
}

// Push implements service.Signals.
func (s *Service) Push(ctx context.Context, workflowID string, payload model.Object) (string, error) {
	if err := checkPayload(payload); err != nil {
		return "", err
	}
	command := &decider.Deliver{Signals: []*model.Signal{{Payload: payload}}, UnlessPaused: true}
	if err := s.host.ApplyWithEntries(ctx, workflowID, 0, command, nil); err != nil {
		return "", err
	}
	switch answer := command.Answers[0]; answer.Verdict {
	case model.SignalEnded:
		return "", fault.Conflict("workflow %s takes no message unless it is RUNNING: %s", workflowID, answer.Reason)
	case model.SignalFull:
		return "", fault.New(fault.ErrTooMany, "workflow %s takes no message now: %s", workflowID, answer.Reason)
	}
	return command.LastID, nil
}

// Send implements service.Signals.
func (s *Service) Send(ctx context.Context, signals []*model.Signal, sender string) ([]model.SignalAnswer, error) {
	answers := make([]model.SignalAnswer, len(signals))
	var letters []letter
	for i, signal := range signals {
		if checked, err := s.check(ctx, signal); fault.IsRefusal(err) {
			answers[i] = refused(err)
		} else if err != nil {
			return nil, err
		} else {
			letters = append(letters, letter{Signal: checked, answer: &answers[i]})
		}
	}
	if err := s.prepareSkills(ctx, letters); err != nil {
		return nil, err
	}
	lanes, err := s.lanes(ctx, letters)
	if err != nil {
		return nil, err
	}
	return answers, s.host.Each(len(lanes), func(i int) error {
		for rest := lanes[i]; len(rest) > 0; {
			alike := 1
			for alike < len(rest) && rest[alike].goesWith(rest[0]) {
				alike++
			}
			if err := (&parcel{Service: s, letters: rest[:alike], witness: Witness{Sender: sender}}).send(ctx); err != nil {
				return err
			}
			rest = rest[alike:]
		}
		return nil
	})
}

// Witness commits entries together with the effects of a signal, which is how an event's action takes effect once.
type Witness struct {
	// Sender is shown with a skill, and Origin is that of a run which the signal starts.
	Sender string
	Origin state.Origin
	// Marks returns the entries for one run's answer. If they exist, the run has had the signal and is passed over.
	Marks func(answer model.SignalAnswer) []state.EntryWrite
	// Settled reports whether another try has written any marks, in which case no run is started.
	Settled func(ctx context.Context) (bool, error)
}

// SendWitnessed sends one signal. A run that is passed over answers DUPLICATE.
func (s *Service) SendWitnessed(ctx context.Context, signal *model.Signal, witness Witness) (answer model.SignalAnswer, err error) {
	if signal, err = s.check(ctx, signal); err != nil {
		return answer, err
	}
	letters := []letter{{Signal: signal, answer: &answer}}
	if err = s.prepareSkills(ctx, letters); err == nil {
		err = (&parcel{Service: s, letters: letters, witness: witness}).send(ctx)
	}
	return answer, err
}

func (s *Service) prepareSkills(ctx context.Context, letters []letter) error {
	var carriers []*letter
	var documents []model.Raw
	for i, l := range letters {
		if l.Name == model.SignalAddSkill {
			carriers, documents = append(carriers, &letters[i]), append(documents, jsonv.NewDoc(l.Payload).Bytes())
		}
	}
	if carriers == nil {
		return nil
	}
	skills, err := s.host.PrepareSkills(ctx, documents...)
	for i, skill := range skills {
		carriers[i].skill = skill
	}
	return err
}

// lanes splits a list into parts that reach no run in common, each in the list's order.
func (s *Service) lanes(ctx context.Context, letters []letter) (lanes [][]letter, err error) {
	laneAt := map[model.RunTarget]int{}
	for _, l := range letters {
		key := model.RunTarget{CorrelationID: l.CorrelationID}
		if _, known := laneAt[key]; !known && l.WorkflowID == "" {
			laneAt[key], lanes = len(lanes), append(lanes, nil)
		}
	}
	mixed := len(lanes) > 0
	for _, l := range letters {
		key := model.RunTarget{WorkflowID: l.WorkflowID, CorrelationID: l.CorrelationID}
		at, known := laneAt[key]
		if !known && mixed { // the list may also name this run by its key
			run, err := s.host.Header(ctx, l.WorkflowID)
			if err == nil {
				at, known = laneAt[model.RunTarget{CorrelationID: run.CorrelationID}]
			} else if !errors.Is(err, fault.ErrNotFound) {
				return nil, err
			}
		}
		if !known {
			at, lanes = len(lanes), append(lanes, nil)
		}
		laneAt[key], lanes[at] = at, append(lanes[at], l)
	}
	return lanes, nil
}

func refused(cause error) model.SignalAnswer {
	if errors.Is(cause, fault.ErrTooMany) {
		return model.SignalAnswer{Verdict: model.SignalFull, Reason: cause.Error()}
	}
	return model.SignalAnswer{Verdict: model.SignalInvalid, Reason: cause.Error()}
}
