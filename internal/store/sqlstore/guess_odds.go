package sqlstore

import (
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	shortestGuessPause, longestGuessPause = 20 * time.Millisecond, 30 * time.Second
	// guessPauseHalfLife of right guesses undoes one wrong one, which bounds the errors in the database's log.
	guessPauseHalfLife = 3 * time.Second
	maxEmptyQueues     = 4096
)

// guesses decides which batches are worth a guess. It holds only hints: a wrong one costs a few round trips.
type guesses struct {
	mu sync.Mutex
	// empty is true for a queue that had no ready work when this node last knew, and false while a commit claims from it.
	// News of work deletes the queue.
	empty map[string]bool
	// filling counts the commits under way that put work in each queue.
	filling map[string]int
	// After a wrong guess there is none for a while, which grows as long as they are often wrong.
	pause  time.Duration
	resume time.Time
}

// MayHaveWork notes that another node has put work in a queue.
func (s *Store) MayHaveWork(queue string) {
	s.guesses.mu.Lock()
	defer s.guesses.mu.Unlock()
	delete(s.guesses.empty, queue)
}

// readsFirst reports whether what a Change writes depends on what is stored.
func readsFirst(change *state.Change) bool {
	endsLease := change.Before != nil && change.After == nil
	return movesSlot(change) || change.Purge || len(change.DroppedBlobs) > 0 || endsLease
}

func filledQueues(batch *store.Batch) (queues []string) {
	for _, change := range batch.Changes {
		for _, write := range change.Tasks {
			if write.Work != nil && write.Work.Ready && !slices.Contains(queues, write.Work.Queue) {
				queues = append(queues, write.Work.Queue)
			}
		}
	}
	return queues
}

// begin notes that a batch is under way, and reports whether it should guess.
func (g *guesses) begin(batch *store.Batch, filled []string) (guess bool) {
	// Heartbeats need their locks taken in order with the guards', and a claim by itself hopes to find work.
	guess = !slices.ContainsFunc(batch.Changes, readsFirst) && len(batch.Heartbeats) == 0 && len(batch.Changes) > 0
	g.mu.Lock()
	defer g.mu.Unlock()
	mayHaveWork := func(claim store.Claim) bool { return !g.empty[claim.Queue] || g.filling[claim.Queue] > 0 }
	guess = guess && time.Now().After(g.resume) && !slices.ContainsFunc(batch.Claims, mayHaveWork)
	if g.empty == nil || len(g.empty) > maxEmptyQueues {
		g.empty = map[string]bool{}
	}
	if g.filling == nil {
		g.filling = map[string]int{}
	}
	for _, claim := range batch.Claims {
		g.empty[claim.Queue] = false
	}
	for _, queue := range filled {
		g.filling[queue]++
	}
	return guess
}

// end learns which queues a batch has left empty. Its commit is nil if it failed.
func (g *guesses) end(batch *store.Batch, filled []string, c *commit) {
	g.mu.Lock()
	defer g.mu.Unlock()
	drained := map[string]bool{}
	for i, claim := range batch.Claims {
		_, noNews := g.empty[claim.Queue]
		others, seen := drained[claim.Queue]
		drained[claim.Queue] = (others || !seen) && noNews && c != nil && !c.outcome.Claims[i].Limited && c.claims.byName[claim.Queue].isEmpty()
	}
	for _, queue := range filled {
		delete(g.empty, queue)
		if g.filling[queue]--; g.filling[queue] == 0 {
			delete(g.filling, queue)
		}
	}
	for queue, empty := range drained {
		delete(g.empty, queue)
		if empty {
			g.empty[queue] = true
		}
	}
}

func (g *guesses) noteWrong() {
	g.mu.Lock()
	defer g.mu.Unlock()
	halvings := max(time.Since(g.resume)/guessPauseHalfLife, 0)
	g.pause = min(max(2*g.pause>>halvings, shortestGuessPause), longestGuessPause)
	g.resume = time.Now().Add(g.pause)
}
