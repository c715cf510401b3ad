package schedule

import (
	"context"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// uptimeRef is the entry by which a node that has just started learns that others were up before it.
// Its Time is the latest sign of life of any node, and its body the time since which those have been unbroken.
var uptimeRef = state.EntryRef{Kind: switches, ID: "uptime"}

// silenceMillis is the longest pause between signs of life that is no downtime.
const silenceMillis = 5000

func (s *Scheduler) clusterUpSince(entry *state.Entry) int64 {
	since, err := strconv.ParseInt(string(entry.Body), 10, 64)
	if now := s.host.Now(); err != nil || now-entry.Time > silenceMillis {
		return now
	}
	return since
}

// upSince returns when the latest downtime of all nodes ended. It may answer with any time that is not after the slot.
func (s *Scheduler) upSince(ctx context.Context, slot int64) (int64, error) {
	own := s.host.UpSince()
	if own <= slot || !s.host.Store.Shared() {
		return own, nil
	}
	entry, err := s.home.host.Store.Entry(ctx, uptimeRef)
	if err != nil {
		return 0, err
	}
	return min(own, s.clusterUpSince(entry)), nil
}

// Beside leaves the signs of life to the default namespace's Scheduler, so that an idle namespace writes none. It must precede Run.
func (s *Scheduler) Beside(home *Scheduler) { s.home = home }

// Run implements feature.Feature. On a shared store the node gives a sign of life each second, while any namespace has schedules.
func (s *Scheduler) Run(ctx context.Context) error {
	defer s.home.scheduling.Delete(s)
	for s.host.Store.Shared() && ctx.Err() == nil {
		calm := s.host.Calm()
		page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: schedules, Labels: state.Labels{Status: live}, Size: 1, Head: 1})
		switch {
		case err != nil:
			s.host.Wait(ctx, nil, time.Second)
			continue
		case len(page.Hits) == 0:
			s.home.scheduling.Delete(s)
		default:
			s.home.scheduling.Store(s, nil)
		}
		for range s.scheduling.Range {
			s.giveSignOfLife(ctx)
			break
		}
		s.host.Rest(ctx, calm, nil, time.Second)
	}
	return nil
}

func (s *Scheduler) giveSignOfLife(ctx context.Context) {
	if entry, err := s.host.Store.Entry(ctx, uptimeRef); err == nil {
		entry.Body, entry.Time = strconv.AppendInt(nil, s.clusterUpSince(entry), 10), s.host.Now()
		_ = s.host.CommitEntries(state.EntryWrite{Entry: *entry}) // another node's serves as well
	}
}
