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
	// foldMillis is how long the tallies of new runs gather, so that one write folds many.
	foldMillis = 1000
	foldPage   = 500
)

// tally is one verdict or failure for a rollout's counts. Steps write these, since they would queue for the rollout's own entry.
func (s *Service) tally(rollout, occasion, body string, waitMillis int64) state.EntryWrite {
	now := s.now()
	return state.EntryWrite{
		Entry:  state.Entry{EntryRef: state.EntryRef{Kind: tallies, ID: rollout + " " + occasion}, Time: now, Due: now + waitMillis, Body: []byte(body)},
		Labels: state.Labels{Source: ownerOf(rollout).ID},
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
func (k *kept) add(tally *state.Entry) {
	switch {
	case !k.exists() || !strings.HasPrefix(tally.ID, k.ID+" "):
	case string(tally.Body) == failure:
		k.Failures++
	default:
		verdict, reason, _ := strings.Cut(string(tally.Body), " ")
		k.judged(model.SkillVerdict(verdict), reason)
	}
}

var errNoTallies = errors.New("there is nothing to fold")

// fold moves a rollout's tallies into its entry, and halts it if they bring too many failures.
func (s *Service) fold(ctx context.Context, ref state.EntryRef) error {
	for more := true; more; {
		var halts bool
		err := s.edit(ctx, ref, func(k *kept) error {
			page, err := s.talliesOf(ctx, ref, foldPage)
			if err != nil {
				return err
			} else if len(page) == 0 {
				return errNoTallies
			}
			for _, tally := range page {
				k.add(tally)
				k.folded = append(k.folded, state.EntryWrite{Entry: *tally, Delete: true})
			}
			k.Folds++
			// A steady stream of folds must not keep putting off a job whose node has died.
			k.keepsDue, more = true, len(page) == foldPage
			if halts = k.failsTooOften(); halts {
				k.renew(halted)
			}
			return nil
		})
		if err == nil && halts {
			err = s.post(ctx, ref)
		}
		if errors.Is(err, errNoTallies) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (k *kept) failsTooOften() bool {
	return k.exists() && k.Mode != halted && k.Request.HaltAfterFailures > 0 && k.Failures >= k.Request.HaltAfterFailures
}

// withTallies returns an entry with the tallies that are not folded yet added in, each once.
func (s *Service) withTallies(ctx context.Context, k *kept) (*kept, error) {
	for {
		unfolded, err := s.talliesOf(ctx, k.entry.EntryRef, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		folds := k.Folds
		if k, err = s.load(ctx, k.entry.EntryRef); err != nil {
			return nil, err
		} else if k.Folds != folds {
			continue
		}
		for _, tally := range unfolded {
			k.add(tally)
		}
		return k, nil
	}
}
