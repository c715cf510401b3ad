package engine

import (
	"context"
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

// Brokers reaches the message brokers that the operator has configured.
type Brokers interface {
	// Provider fails with fault.ErrInvalid for one that is not configured.
	Provider(name string) (broker.Provider, error)
	KafkaPublish(ctx context.Context, input any) error
}

const publishTimeout = 30 * time.Second

var publishRetries = backoff.Policy{First: retryInterval, Longest: 5 * time.Second}

var errNoBrokers = fault.Invalid("this server has no brokers")

func (e *Engine) callKafka(ctx context.Context, t *state.Task) (*decider.Called, error) {
	revealed, err := e.Runs.Reveal(e.life, t, t.Input)
	if err != nil {
		return nil, err
	}
	failure := errNoBrokers
	if e.Brokers != nil {
		failure = e.Brokers.KafkaPublish(t.Span().Into(ctx), revealed.Input)
	}
	if outbound.IsShortage(failure) {
		e.Runtime.Wait(ctx, nil, retryInterval)
		e.Queues.Release(t)
		return nil, failure
	}
	if failure != nil {
		return &decider.Called{Claim: t, Failed: true, Reason: revealed.Redact(failure.Error())}, nil
	}
	return &decider.Called{Claim: t}, nil
}

// callBroker publishes an EVENT task's message. It waits out an outage for as long as the task is open.
func (e *Engine) callBroker(ctx context.Context, t *state.Task) (*decider.Called, error) {
	revealed, err := e.Runs.Reveal(e.life, t, t.Output)
	if err != nil {
		return nil, err
	}
	for failures := 0; ; failures++ {
		run, err := e.Store.Run(ctx, t.Run)
		if err != nil {
			return nil, err
		}
		failure := e.Publish(ctx, decider.EventOf(t, jsonv.NewDoc(jsonv.Encode(revealed.Input)), run), "")
		if errors.Is(failure, broker.ErrUnrouted) {
			failure = e.keepUnrouted(ctx, t, run)
		}
		switch {
		case failure == nil:
			return &decider.Called{Claim: t, KeepOutput: true}, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(failure, fault.ErrInvalid):
			return &decider.Called{Claim: t, KeepOutput: true, Failed: true, Reason: revealed.Redact(failure.Error())}, nil
		case failures == 0:
			e.Logger.Warn("an event cannot be published yet", append(t.LogAttrs(), "error", revealed.Redact(failure.Error()))...)
		}
		e.Runtime.Wait(e.intake, nil, publishRetries.Delay(failures))
		if e.intake.Err() != nil {
			e.Queues.Release(t)
			return nil, ErrStopped
		}
		if now, err := e.Runs.Task(ctx, t.Address()); err != nil || !now.Open() || now.PollCount != t.PollCount || now.Resets != t.Resets {
			return nil, err
		}
	}
}

// keepUnrouted stores the message as the task has it, without its secrets.
func (e *Engine) keepUnrouted(ctx context.Context, t *state.Task, run *state.Run) error {
	var event *state.Event
	if err := e.Runs.Read(ctx, t.Run, func(source graph.Source) { event = decider.EventOf(t, source.Open(t.Output), run) }); err != nil {
		return err
	}
	return Deliver(ctx, e.Hooks.Unrouted, event)
}

// Publish makes one attempt to hand an event to its broker. The key is broker.Message.Key.
func (e *Engine) Publish(ctx context.Context, event *state.Event, key string) error {
	if e.Brokers == nil {
		return errNoBrokers
	}
	name, destination := broker.Split(event.Name)
	provider, err := e.Brokers.Provider(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	return provider.Publish(ctx, destination, broker.Message{ID: event.ID, Key: key, Body: event.Payload, Depth: event.Depth, Trace: event.Trace, Masked: event.Masked})
}
