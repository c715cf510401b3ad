package signal

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	return []route.Route{
		route.TakesAndReturns("POST /api/signals", route.Application, "Send signals, and get a verdict on each", s.serveSignals),
		route.TakesAndReturns("POST /api/workflow/{workflowId}/messages", route.Application, "Queue a message for a running run, and return its id", s.serveMessage),
	}
}

func (s *Service) serveMessage(r *route.Request, payload *model.Object) (string, error) {
	id, err := s.Push(r.Ctx, r.RunID(), *payload)
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrConflict) || errors.Is(err, fault.ErrTooMany) {
		return "", route.TextError{Err: err} // as Conductor does on this one route
	}
	return id, err
}

// serveSignals reads each signal alone, so that one of the wrong shape does not spoil the list.
func (s *Service) serveSignals(r *route.Request, body *route.Raw[[]model.Signal]) ([]model.SignalAnswer, error) {
	list := wire.FirstItems(model.Raw(*body), model.MaxSignals+1)
	if len(list) < 1 || len(list) > model.MaxSignals {
		return nil, fault.Invalid("the body must be a list of 1 to %d signals", model.MaxSignals)
	}
	if err := wire.CheckParts[model.Signal](list); err != nil {
		return nil, err
	}
	answers := make([]model.SignalAnswer, len(list))
	var signals []*model.Signal
	var skills []model.Raw
	for i, raw := range list {
		signal := new(model.Signal)
		if err := wire.Decode(raw, signal); err != nil {
			answers[i] = model.SignalAnswer{Verdict: model.SignalInvalid, Reason: err.Error()}
			continue
		}
		if signal.Name == model.SignalAddSkill {
			skills = append(skills, model.Raw(signal.Payload))
			if err := r.Guard.CheckSkills(model.Raw(signal.Payload)); err != nil {
				return nil, err
			}
		}
		if err := r.Guard.CheckStart(signal.Start); err != nil {
			return nil, err
		}
		signals = append(signals, signal)
	}
	if err := wire.CheckParts[model.Skill](skills); err != nil {
		return nil, err
	}
	sent, err := s.Send(r.Ctx, signals, r.KeyName())
	if err != nil {
		return nil, err
	}
	for i := range answers {
		if answers[i].Verdict == "" {
			answers[i], sent = sent[0], sent[1:]
		}
	}
	return answers, nil
}
