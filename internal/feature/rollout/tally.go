package rollout

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// failure is the body of a tally that holds no verdict. Any other is a verdict, a space and its reason.
	failure = "failure"
	// mergeMillis is how long the tallies of new runs gather, so that one write merges many.
	mergeMillis = 1000
	mergePage   = 500
)

// tally is one verdict or failure for a rollout's counts. Steps write these, since they would queue for the rollout's own entry.
func (s *Service) tally(rollout, occasion, body string, waitMillis int64) state.EntryWrite {
	now := s.host.Now()
	return state.EntryWrite{
		Entry:  state.Entry{EntryRef: state.EntryRef{Kind: tallies, ID: rollout + " " + occasion}, Time: now, Due: now + waitMillis, Body: []byte(body)},
		Labels: state.Labels{Source: rowOf(rollout).ID},
	}
}

func (s *Service) observe(_ graph.Source, h decider.Transition) []state.EntryWrite {
	if h.Kind != decider.SkillFailed {
		return nil
	}
	return []state.EntryWrite{s.tally(h.Task.Skill.Rollout, fmt.Sprint(h.Run.ID, " ", h.Run.Revision, " ", h.Index), failure, 0)}
}

func (s *Service) talliesOf(ctx context.Context, ref state.EntryRef, limit int) ([]*state.Entry, error) {
	page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: tallies, Labels: state.Labels{Source: ref.ID}, Size: limit})
	return page.Hits, err
}

// add passes over the tallies of an earlier rollout of the same name.
func (row *rolloutRow) add(tally *state.Entry) {
	switch {
	case !row.exists() || !strings.HasPrefix(tally.ID, row.ID+" "):
	case string(tally.Body) == failure:
		row.Failures++
	default:
		verdict, reason, _ := strings.Cut(string(tally.Body), " ")
		row.countVerdict(model.SkillVerdict(verdict), reason)
	}
}

var errNoTallies = errors.New("there is nothing to merge")

// merge moves a rollout's tallies into its entry, and halts it if they bring too many failures.
func (s *Service) merge(ctx context.Context, ref state.EntryRef) error {
	for more := true; more; {
		var halts bool
		err := s.edit(ctx, ref, func(row *rolloutRow) error {
			page, err := s.talliesOf(ctx, ref, mergePage)
			if err != nil {
				return err
			} else if len(page) == 0 {
				return errNoTallies
			}
			for _, tally := range page {
				row.add(tally)
				row.merged = append(row.merged, state.EntryWrite{Entry: *tally, Delete: true})
			}
			row.Merges++
			// A steady stream of merges must not keep putting off a job whose node has died.
			row.keepsDue, more = true, len(page) == mergePage
			if halts = row.failsTooOften(); halts {
				row.renew(halted)
			}
			return nil
		})
		if err == nil && halts {
			err = s.publish(ctx, ref)
		}
		if errors.Is(err, errNoTallies) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (row *rolloutRow) failsTooOften() bool {
	return row.exists() && row.Mode != halted && row.Request.HaltAfterFailures > 0 && row.Failures >= row.Request.HaltAfterFailures
}

// withTallies returns an entry with the tallies that are not merged yet added in, each once.
func (s *Service) withTallies(ctx context.Context, row *rolloutRow) (*rolloutRow, error) {
	for {
		unmerged, err := s.talliesOf(ctx, row.Entry.EntryRef, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		merges := row.Merges
		if row, err = s.table.Load(ctx, row.Entry.EntryRef); err != nil {
			return nil, err
		} else if row.Merges != merges {
			continue
		}
		for _, tally := range unmerged {
			row.add(tally)
		}
		return row, nil
	}
}
