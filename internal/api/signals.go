package api

import (
	"net/http"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func signalRoutes() []*route {
	return []*route{
		{"POST /api/signals", business, "Send signals, and get a verdict on each", sendSignals, nil, []model.Signal{}, []model.SignalAnswer{}},
		{"POST /api/workflow/{workflowId}/messages", business, "Queue a message for a running run, and return its id", pushMessage,
			nil, model.Object{}, plain{}},
	}
}

func pushMessage(c *call) error {
	payload, err := c.object()
	if err != nil {
		return err
	}
	id, err := c.Signals.Push(c.ctx, c.workflowID(), payload)
	if status := statusOf(err); status == http.StatusNotFound || status == http.StatusConflict || status == http.StatusTooManyRequests {
		c.write(status, textType, []byte(err.Error())) // as Conductor does on this one route
		return nil
	}
	return c.sendText(id, err)
}

// sendSignals reads each signal alone, so that one of the wrong shape does not spoil the list.
func sendSignals(c *call) error {
	var body model.Raw
	if err := c.decode(&body); err != nil {
		return err
	}
	list := wire.FirstItems(body, model.MaxSignals+1)
	if len(list) < 1 || len(list) > model.MaxSignals {
		return fault.Invalid("the body must be a list of 1 to %d signals", model.MaxSignals)
	}
	if err := wire.CheckParts[model.Signal](list); err != nil {
		return err
	}
	answers := make([]model.SignalAnswer, len(list))
	var signals []*model.Signal
	for i, raw := range list {
		signal := new(model.Signal)
		if err := wire.Decode(raw, signal); err != nil {
			answers[i] = model.SignalAnswer{Verdict: model.SignalInvalid, Reason: err.Error()}
		} else if err := c.judgeSignal(signal); err != nil {
			return err
		} else {
			signals = append(signals, signal)
		}
	}
	if err := wire.CheckParts[model.Skill](skillsIn(signals)); err != nil {
		return err
	}
	judged, err := c.Signals.Send(c.ctx, signals, c.keyName())
	if err != nil {
		return err
	}
	for i := range answers {
		if answers[i].Verdict == "" {
			answers[i], judged = judged[0], judged[1:]
		}
	}
	return c.sendJSON(answers, nil)
}

func skillsIn(signals []*model.Signal) (skills []model.Raw) {
	for _, signal := range signals {
		if signal.Name == model.SignalAddSkill {
			skills = append(skills, model.Raw(signal.Payload))
		}
	}
	return skills
}
