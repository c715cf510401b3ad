// Package link has what every provider does alike: sharing a connection, outlasting outages,
// and keeping a message until its handler has dealt with it.
package link

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
)

const (
	// Timeout bounds one exchange with a broker.
	Timeout = 10 * time.Second
	// Lease is how long a broker waits for a silent consumer before it hands the messages to another.
	Lease = 10 * time.Second
	// Lookback is how far before its start a new subscription reaches. It covers the moment between
	// storing a handler and subscribing, and small differences between clocks.
	Lookback = 5 * time.Second
)

// Retries spaces out the attempts that follow failures in a row.
var Retries = backoff.Policy{First: 50 * time.Millisecond, Longest: 5 * time.Second}

// Reconnect runs one session after another until ctx ends, and then returns nil. It gives up only on a fault.ErrInvalid.
func Reconnect(ctx context.Context, log *slog.Logger, report func(error), session func() error) error {
	var warned time.Time
	for failures := 0; ctx.Err() == nil; failures++ {
		began := time.Now()
		err := session()
		if ctx.Err() != nil {
			break
		}
		if errors.Is(err, fault.ErrInvalid) {
			return err
		}
		report(err)
		if time.Since(began) > 2*Timeout {
			failures = 0
		}
		if failures == 0 || time.Since(warned) > time.Minute {
			log.Warn("cannot consume; will keep trying", "error", err)
			warned = time.Now()
		}
		backoff.Sleep(ctx, Retries.Jittered(failures))
	}
	return nil //nolint:nilerr // being told to stop is no failure
}

// Deliver offers a message to handle until it is dealt with, so that none overtakes it.
// It returns nil or broker.ErrRejected, or else ctx's error once that has ended.
func Deliver(ctx context.Context, log *slog.Logger, handle broker.Handler, message broker.Message) error {
	for failures := 0; ctx.Err() == nil; failures++ {
		err := handle(ctx, message)
		if DealtWith(err) {
			return err
		}
		if failures == 0 && ctx.Err() == nil {
			log.Warn("cannot handle a message; will keep trying", "messageId", message.ID, "traceId", message.Trace.TraceID(), "error", err)
		}
		backoff.Sleep(ctx, Retries.Jittered(failures))
	}
	return ctx.Err()
}

// DealtWith reports whether a message that Deliver has returned an error for need not come again.
func DealtWith(err error) bool { return err == nil || errors.Is(err, broker.ErrRejected) }

// Go runs a task until stop is called, which waits for it.
func Go(ctx context.Context, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Renew calls extend often enough to keep a Lease, until stop is called.
func Renew(ctx context.Context, extend func(context.Context)) (stop func()) {
	return Go(ctx, func(ctx context.Context) {
		for backoff.Sleep(ctx, Lease/4) {
			extend(ctx)
		}
	})
}

// AckContext returns a short-lived context that outlasts ctx, for acknowledging while the node stops.
func AckContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), Timeout/4)
}
