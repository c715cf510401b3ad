package engine

import (
	"context"
	"errors"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

func (e *Engine) quota() state.Quota {
	if e.options.Quota == nil {
		return state.Quota{}
	}
	return e.options.Quota()
}

// IsOverQuota reports whether a start was refused only for a quota, so that it may succeed later.
func IsOverQuota(err error) bool { return errors.As(err, new(*state.QuotaError)) }

// CheckQuota fails with a *state.QuotaError unless a number of top runs could start now, once others have ended.
// It reserves nothing. More starts than fit in a second pass if none was made in the last: their maker must pace them.
func (e *Engine) CheckQuota(ctx context.Context, starts, ending int) error {
	quota := e.quota()
	open, rate, err := e.roomUnder(ctx, quota)
	switch {
	case err != nil:
		return err
	case open < starts-ending:
		return &state.QuotaError{Name: state.MaxOpenRuns, Limit: quota.MaxOpenRuns}
	case rate < min(starts, quota.StartsPerSecond):
		return &state.QuotaError{Name: state.StartsPerSecond, Limit: quota.StartsPerSecond}
	}
	return nil
}

// roomUnder returns how many more top runs may be open, and how many may start now.
func (e *Engine) roomUnder(ctx context.Context, quota state.Quota) (open, rate int, err error) {
	open, rate = math.MaxInt, math.MaxInt
	if quota.MaxOpenRuns > 0 {
		taken, err := e.openTopRuns(ctx, quota)
		if err != nil {
			return 0, 0, err
		}
		open = quota.MaxOpenRuns - taken
	}
	if quota.StartsPerSecond > 0 {
		use, err := e.store.LimitUse(ctx, quota.Window(), e.now())
		if err != nil {
			return 0, 0, err
		}
		rate = max(quota.StartsPerSecond-use.HandedOut, 0)
	}
	return open, rate, nil
}

func (e *Engine) openTopRuns(ctx context.Context, quota state.Quota) (int, error) {
	now := e.now()
	if tally, err := e.store.LimitUse(ctx, quota.Tally(now), now); tally.HandedOut > 0 || err != nil {
		return tally.HandedOut, err
	}
	return e.store.OpenTopRuns(ctx)
}

// roomLookInterval is how soon a waiting launch finds the room that time, or another node, has made.
const roomLookInterval = 250 * time.Millisecond

// throttle holds the launches that a quota has refused, oldest first, until there is room. Their rows stay in the outbox.
// They wait apart from their sender's other messages, since one of those may be what ends a run.
type throttle struct {
	e *Engine
	// ended fires when this node ends a top run.
	ended signal

	mu      sync.Mutex
	waiting []func()
	serving bool
}

func (t *throttle) add(deliver func()) {
	t.mu.Lock()
	t.waiting = append(t.waiting, deliver)
	idle := !t.serving
	t.serving = true
	t.mu.Unlock()
	if idle {
		t.e.background.Go(t.serve)
	}
}

// take returns up to count launches. It reports false, and ends the serving, if none waits.
func (t *throttle) take(count int) (taken []func(), more bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.serving = len(t.waiting) > 0
	count = min(count, len(t.waiting))
	taken = append(taken, t.waiting[:count]...)
	clear(t.waiting[:count])
	t.waiting = t.waiting[count:]
	return taken, t.serving
}

func (t *throttle) serve() {
	for e, marked := t.e, int64(0); e.intake.Err() == nil; {
		if e.now()-marked >= store.LeaseMillis/3 {
			marked = e.now()
			e.logFailure("marking the starts that wait", 0, t.mark())
		}
		began := e.now()
		open, rate, err := e.roomUnder(e.life, e.quota())
		e.logFailure("counting the runs under a quota", 0, err)
		took := time.Duration(e.now()-began) * time.Millisecond
		taken, more := t.take(max(min(open, rate), 0))
		switch {
		case !more:
			return
		case len(taken) == 0:
			e.runtime.Wait(e.intake, t.ended, max(roomLookInterval, 10*took))
			continue
		}
		_ = e.EachOf(len(taken), maxParallelPerSender, func(i int) error {
			if e.intake.Err() == nil {
				taken[i]()
			}
			return nil
		})
	}
}

// The rows of waiting launches back off for minutes, as those of any message that is not consumed. So their node keeps
// putting off one entry, its mark. Once that falls due, the node may be gone, and whoever finds it has the rows fall due too.
const throttleMarks state.EntryKind = "throttle-mark"

func (t *throttle) mark() error {
	e := t.e
	return entries.Edit(e.life, e.store, state.EntryRef{Kind: throttleMarks, ID: strconv.FormatInt(e.id, 10)}, func(mark *state.Entry) error {
		mark.Due = e.now() + store.LeaseMillis
		return e.CommitEntries(state.EntryWrite{Entry: *mark})
	})
}

func (t *throttle) markDue(ref state.EntryRef) {
	if e := t.e; ref.Kind == throttleMarks {
		e.background.Go(func() { e.logFailure("taking over the starts that wait", 0, entries.IgnoreRace(t.takeOver(ref))) })
	}
}

func (t *throttle) takeOver(ref state.EntryRef) error {
	e := t.e
	mark, err := e.store.Entry(e.life, ref)
	if err != nil || mark.Version == 0 {
		return err
	}
	if err := e.store.HastenMessages(e.life, e.now()); err != nil {
		return err
	}
	return e.CommitEntries(state.EntryWrite{Entry: *mark, Delete: true})
}

// committed tells of a Change that this node has stored.
func (t *throttle) committed(change *state.Change) {
	if change.OpenedTopRuns() < 0 {
		t.ended.fire()
	}
}
