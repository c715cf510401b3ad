// Package signal finds the runs that signals are for, and starts those that are missing. The decider keeps each run's inbox.
package signal

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Service sends signals and messages to runs. It keeps nothing, so a node may have any number.
type Service struct{ host *feature.Host }

// New returns a Service.
func New(host *feature.Host) *Service { return &Service{host: host} }

// Run prunes the start guards.
func (s *Service) Run(ctx context.Context) error {
	return s.host.Prune(ctx, feature.Expiry{Kind: guards, Age: guardRetention})
}

// Push queues a message without a name in a RUNNING run, and returns its id.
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

// Send answers each signal in its position. After an error, any of them may have been accepted.
// A start past a quota fails the list only if none was, since sending that list again then repeats nothing.
func (s *Service) Send(ctx context.Context, signals []*model.Signal, sender string) ([]model.SignalAnswer, error) {
	answers := make([]model.SignalAnswer, len(signals))
	var requests []request
	for i, signal := range signals {
		if checked, err := s.check(ctx, signal); fault.IsRefusal(err) {
			answers[i] = refused(err)
		} else if err != nil {
			return nil, err
		} else {
			requests = append(requests, request{Signal: checked, answer: &answers[i]})
		}
	}
	if err := s.prepareSkills(ctx, requests); err != nil {
		return nil, err
	}
	partitions, err := s.partition(ctx, requests)
	if err != nil {
		return nil, err
	}
	overQuota := make([]error, len(partitions))
	err = s.host.Each(len(partitions), func(i int) error {
		for rest := partitions[i]; len(rest) > 0; {
			alike := 1
			for alike < len(rest) && rest[alike].goesWith(rest[0]) {
				alike++
			}
			b := &batch{Service: s, requests: rest[:alike], sender: Sender{Name: sender}}
			if err := b.send(ctx); err != nil {
				return err
			}
			rest, overQuota[i] = rest[alike:], cmp.Or(overQuota[i], b.overQuota)
		}
		return nil
	})
	if err == nil && !slices.ContainsFunc(answers, func(a model.SignalAnswer) bool { return a.Verdict == model.SignalAccepted }) {
		err = cmp.Or(overQuota...)
	}
	return answers, err
}

// Sender commits entries together with the effects of a signal, which is how an event's action takes effect once.
type Sender struct {
	// Name is shown with a skill, and Origin is that of a run which the signal starts.
	Name   string
	Origin state.Origin
	// Entries returns the entries for one run's answer. If they exist, the run has had the signal and is passed over.
	Entries func(answer model.SignalAnswer) []state.EntryWrite
	// Committed reports whether another try has committed any Entries, in which case no run is started.
	Committed func(ctx context.Context) (bool, error)
}

// SendFrom sends one signal. A run that is passed over answers DUPLICATE.
func (s *Service) SendFrom(ctx context.Context, signal *model.Signal, sender Sender) (answer model.SignalAnswer, err error) {
	if signal, err = s.check(ctx, signal); err != nil {
		return answer, err
	}
	requests := []request{{Signal: signal, answer: &answer}}
	if err = s.prepareSkills(ctx, requests); err == nil {
		err = (&batch{Service: s, requests: requests, sender: sender}).send(ctx)
	}
	return answer, err
}

func (s *Service) prepareSkills(ctx context.Context, requests []request) error {
	var carriers []*request
	var documents []model.Raw
	for i, r := range requests {
		if r.Name == model.SignalAddSkill {
			carriers, documents = append(carriers, &requests[i]), append(documents, jsonv.NewDoc(r.Payload).Bytes())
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

// partition splits a list into parts that reach no run in common, each in the list's order.
func (s *Service) partition(ctx context.Context, requests []request) (partitions [][]request, err error) {
	partitionOf := map[model.RunTarget]int{}
	for _, r := range requests {
		key := model.RunTarget{CorrelationID: r.CorrelationID}
		if _, known := partitionOf[key]; !known && r.WorkflowID == "" {
			partitionOf[key], partitions = len(partitions), append(partitions, nil)
		}
	}
	mixed := len(partitions) > 0
	for _, r := range requests {
		key := model.RunTarget{WorkflowID: r.WorkflowID, CorrelationID: r.CorrelationID}
		at, known := partitionOf[key]
		if !known && mixed { // the list may also name this run by its key
			run, err := s.host.Header(ctx, r.WorkflowID)
			if err == nil {
				at, known = partitionOf[model.RunTarget{CorrelationID: run.CorrelationID}]
			} else if !errors.Is(err, fault.ErrNotFound) {
				return nil, err
			}
		}
		if !known {
			at, partitions = len(partitions), append(partitions, nil)
		}
		partitionOf[key], partitions[at] = at, append(partitions[at], r)
	}
	return partitions, nil
}

func refused(cause error) model.SignalAnswer {
	if errors.Is(cause, fault.ErrTooMany) {
		return model.SignalAnswer{Verdict: model.SignalFull, Reason: cause.Error()}
	}
	return model.SignalAnswer{Verdict: model.SignalInvalid, Reason: cause.Error()}
}
