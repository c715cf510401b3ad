package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// Ending is how an awaited run has ended. Run is nil if there is no such run.
type Ending struct {
	ID  string
	Run *state.Run
}

// AwaitEnds waits until at least one of some runs has ended or is missing, and returns all of which that is known.
// It returns none once the timeout has passed, or the node drains. The ids are distinct.
func (e *Engine) AwaitEnds(ctx context.Context, ids []string, timeout time.Duration) ([]Ending, error) {
	keys, err := e.keysOf(ctx, ids)
	if err != nil {
		return nil, err
	}
	call := &follower{wake: newSignal()}
	runs, stop := e.followers.follow(call, keys)
	defer stop()
	a := &awaiting{Engine: e, ids: ids, keys: keys, runs: runs, began: e.now()}
	for deadline := a.began + timeout.Milliseconds(); ; {
		last := e.now() >= deadline || e.intake.Err() != nil
		endings, next, err := a.look(ctx, last)
		if len(endings) > 0 || err != nil || last {
			return endings, err
		}
		if next > e.now() {
			e.runtime.Wait(ctx, call.wake, e.until(min(next, deadline)))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

// keysOf gives 0, which no run has, for an id that leads nowhere.
func (e *Engine) keysOf(ctx context.Context, ids []string) ([]state.Key, error) {
	keys := make([]state.Key, len(ids))
	for i, id := range ids {
		key, err := e.Runs.KeyOf(ctx, id)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		keys[i] = key
	}
	return keys, nil
}

// awaiting is one call of AwaitEnds. Its lists are in step.
type awaiting struct {
	*Engine
	ids   []string
	keys  []state.Key
	runs  []*followed
	began int64
}

// doubt is a run that must be read, and its count of ends before that.
type doubt struct{ at, ends int }

// look returns the runs that are over, and when to look again. The last look trusts nothing that another node may have outdated.
func (a *awaiting) look(ctx context.Context, last bool) (endings []Ending, next int64, err error) {
	endings, doubts, next := a.recall(last)
	if len(doubts) == 0 {
		return endings, next, nil
	}
	keys := make([]state.Key, len(doubts))
	for i, d := range doubts {
		keys[i] = a.keys[d.at]
	}
	headers, err := a.Runs.headers(ctx, keys)
	if err != nil {
		return nil, 0, err
	}
	var topics []string
	fs, now := &a.followers, a.now()
	fs.mu.Lock()
	for _, d := range doubts {
		id, f, run := a.ids[d.at], a.runs[d.at], headers[a.keys[d.at]]
		switch {
		case run == nil || run.ID != id || run.Removal != state.Present:
			endings = append(endings, Ending{ID: id})
		case run.Status.Terminal():
			if f.assumed { // and this node has not ended it
				fs.othersSeen = now
			}
			endings, f.openID = append(endings, Ending{id, run}), ""
		case f.ends != d.ends:
			next = now
		default:
			f.openID, f.openUntil, f.assumed = id, fs.nextLook(f.since, now), false
			next = min(next, f.openUntil)
			if a.shared {
				topics = append(topics, interest{run: run.Key}.topic())
			}
		}
	}
	fs.mu.Unlock()
	if len(topics) > 0 {
		a.store.Announce(topics)
	}
	return endings, next, nil
}

// recall sorts the runs by what the node knows of them without reading the store.
func (a *awaiting) recall(last bool) (endings []Ending, doubts []doubt, next int64) {
	fs, now := &a.followers, a.now()
	fs.mu.Lock()
	defer fs.mu.Unlock()
	alone := a.shared && now-fs.othersSeen > aloneMillis && a.store.Hears()
	overdue := slices.ContainsFunc(a.runs, func(f *followed) bool { return f.openID != "" && now >= f.openUntil })
	next = now + lastLookMillis
	for i, f := range a.runs {
		if alone && f.openUntil == 0 && f.ends == 0 && a.Runs.cache.hasOpen(a.keys[i], a.ids[i]) {
			f.openID, f.openUntil, f.assumed = a.ids[i], now+aloneLookMillis, true
		}
		trusted := f.openUntil
		if overdue { // those that will soon be due share its read
			trusted -= min(now-f.since, lastLookMillis) / 2
		}
		switch {
		case f.ended != nil && f.ended.ID == a.ids[i] && f.ended.EndTime > a.began: // an earlier end may have been undone since
			endings = append(endings, Ending{a.ids[i], f.ended})
		case f.openID != a.ids[i] || f.openID == "" || now >= trusted || last && a.shared:
			doubts = append(doubts, doubt{i, f.ends})
		default:
			next = min(next, f.openUntil)
		}
	}
	return endings, doubts, next
}
