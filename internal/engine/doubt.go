package engine

import (
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/store"
)

// releaseDoubtful returns to their queues the tasks that a batch of unknown outcome may have claimed.
// No worker was given them, and they would otherwise wait for their response timeouts.
func (e *Engine) releaseDoubtful(claims []store.Claimed) {
	// The store must have been back for a while, so that the batch has either landed or been lost.
	for back, wasBack := false, false; !back || !wasBack; back, wasBack = !e.away.Load(), back {
		if e.Runtime.Wait(e.intake, nil, time.Second); e.intake.Err() != nil {
			return
		}
	}
	for _, claimed := range claims {
		for _, t := range claimed.Tasks {
			e.postInternal(t.Run, &job{command: &decider.Release{Claim: t, Uncertain: true}, record: t.N, afresh: true}, nil, func(error) {})
		}
	}
}
