package calls

import (
	"context"
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

var retries = backoff.Policy{First: retryInterval, Longest: 5 * time.Second}

// run makes a task's request and reports the outcome.
func (r *Runner) run(ctx context.Context, call task.Call, t *state.Task) error {
	called, err := r.request(ctx, call, t)
	switch {
	case ctx.Err() != nil || errors.Is(err, fault.ErrNotFound):
		return nil //nolint:nilerr // the node has stopped, or the task has moved on since the claim
	case called == nil:
		return err
	}
	err = r.host.Tasks.Report(t, called)
	if errors.Is(err, fault.ErrInvalid) {
		// Left to its lease, the request would be made again without end.
		return r.host.Tasks.Report(t, &decider.Called{Claim: t, Failed: true, InDoubt: true, Tokens: called.Tokens, Reason: "The outcome of the call cannot be stored: " + err.Error()})
	}
	return err
}

// request returns nil if there is no outcome to report.
func (r *Runner) request(ctx context.Context, call task.Call, t *state.Task) (*decider.Called, error) {
	if kind.Of(t.Type).Is(kind.Metered) && t.Undoes == 0 { // undoing must not stop for want of tokens
		if owner, reason, err := r.host.Runs.OverBudget(ctx, t.Run); err != nil {
			return nil, err
		} else if owner != 0 {
			return &decider.Called{Claim: t, Failed: true, Terminal: true, Reason: reason, OverBudget: owner}, nil
		}
	}
	// What an EVENT publishes is its output, which the decider has already written.
	payload, publishes := t.Input, t.Provider != ""
	if publishes {
		payload = t.Output
	}
	revealed, err := r.host.Runs.Reveal(ctx, t, payload)
	if withheld, is := errors.AsType[*decider.WithheldError](err); is {
		return withheld.Failure(t), nil
	} else if err != nil {
		return nil, err
	}
	reader := func(payload state.Payload) func() (*jsonv.Doc, error) {
		return func() (stored *jsonv.Doc, err error) {
			err = r.host.Runs.Read(ctx, t.Run, func(source graph.Source) { stored = source.Open(payload) })
			return stored, err
		}
	}
	request := task.Request{
		Task: t, Namespace: r.host.Namespace, Input: revealed.Input, Redact: revealed.Redact,
		Eval: func(ctx context.Context, script eval.Request) (jsonv.Raw, error) {
			return r.host.Eval(fair.WithParty(ctx, fair.Party{Key: int64(t.FairKey())}), script)
		},
		Header: func() (*state.Run, error) { return r.host.Store.Run(ctx, t.Run) },
		Held: func() (bool, error) {
			now, err := r.stillOpen(ctx, t)
			return now.StillClaimed(t), err
		},
		Intend: func(transaction string, output []byte) (bool, error) {
			intend := &decider.Intend{Claim: t, Transaction: transaction, Output: output}
			if err := r.host.Tasks.Intend(intend); err != nil {
				return false, err
			}
			return intend.Stored, nil
		},
		Read:   func(use func(graph.Source)) error { return r.host.Runs.Read(ctx, t.Run, use) },
		Stored: reader(payload), Previous: reader(t.Output),
	}
	if r.host.Files != nil {
		request.Files = r.host.Files(t)
	}
	for ; ; request.Retries++ {
		request.Grants = r.host.Grants()
		result := call.Run(t.Span().Into(ctx), request)
		if result.Release != nil {
			context.AfterFunc(ctx, result.Release) // which ends once the outcome is stored
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case result.Requeue != nil:
			r.host.Clock.Wait(ctx, nil, retryInterval)
			r.host.Queues.Release(t)
			return nil, result.Requeue
		case !result.Retry:
			return &decider.Called{
				Claim: t, Failed: result.Failed || result.Terminal, Terminal: result.Terminal, InDoubt: result.InDoubt, Again: result.Again,
				Reason: revealed.Redact(result.Reason), Output: result.Output, Masked: result.Masked, KeepOutput: publishes, Tokens: result.Tokens,
			}, nil
		}
		if again, err := r.awaitRetry(ctx, t, retries.Delay(request.Retries)); !again {
			return nil, err
		}
	}
}

// awaitRetry pauses, and reports whether the claim is still this node's to act on.
func (r *Runner) awaitRetry(ctx context.Context, t *state.Task, pause time.Duration) (bool, error) {
	r.host.Clock.Wait(r.host.Intake, nil, pause)
	if r.host.Intake.Err() != nil {
		r.host.Queues.Release(t)
		return false, nil //nolint:nilerr // another node takes over
	}
	now, err := r.stillOpen(ctx, t)
	return now != nil && now.PollCount == t.PollCount, err
}
