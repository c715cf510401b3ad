package engine

import (
	"context"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/engine/queue"
)

// Exchange makes a worker's reports side by side, so that they share transactions, and claims tasks in those same ones.
// With any reports it returns as soon as they have. Its error is only that of the poll.
func (ts *Tasks) Exchange(ctx context.Context, poll queue.Poll, reports []func()) (*queue.Delivery, error) {
	if len(reports) == 0 {
		return ts.queues.Poll(ctx, poll)
	}
	poll.Timeout = 0
	return ts.queues.PollDuring(ctx, poll, func() <-chan struct{} {
		applied := newSignal()
		var left atomic.Int64
		left.Store(int64(len(reports)))
		for _, report := range reports {
			ts.runtime.Go(func() {
				growStack()
				report()
				if left.Add(-1) == 0 {
					applied.fire()
				}
			})
		}
		return applied
	})
}
