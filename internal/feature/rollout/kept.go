package rollout

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// live labels the entries of rollouts that have not been deleted.
const live = "live"

// mode is what a rollout has been told to do.
type mode string

const (
	giving mode = "giving"
	paused mode = "paused"
	// halted takes back what has not started.
	halted mode = "halted"
)

// kept is a rollout's entry. It outlasts the rollout, so that another of the same name continues its versions.
type kept struct {
	entry state.Entry

	// Request is nil unless the rollout exists.
	Request *model.RolloutRequest `json:"request,omitzero"`
	// ID tells it from every other. It starts with the id of the entry.
	ID      string `json:"id,omitzero"`
	Created int64  `json:"created,omitzero"`
	Mode    mode   `json:"mode,omitzero"`

	// Epoch counts the orders. Posted is the latest that the catalog is known to have, and Since is when that was.
	Epoch  int64 `json:"epoch"`
	Posted int64 `json:"posted,omitzero"`
	Since  int64 `json:"since,omitzero"`

	// Sweeps counts the job's ways through the runs in this epoch, and Cursor is how far it has come on the present one.
	Sweeps int    `json:"sweeps,omitzero"`
	Cursor cursor `json:"cursor,omitzero"`
	Batch  batch  `json:"batch,omitzero"`

	Counts   map[model.SkillVerdict]int `json:"counts,omitempty"`
	Reasons  []model.RolloutReason      `json:"reasons,omitempty"`
	Failures int                        `json:"failures,omitzero"`
	// Folds counts the times that tallies were added to those.
	Folds int64 `json:"folds,omitzero"`

	// wake asks for the job to go on at once, where otherwise whoever is at it has a lease.
	wake bool
	// keepsDue leaves that lease as it is.
	keepsDue bool
	// folded are the tallies to delete with the next write.
	folded []state.EntryWrite
}

// cursor is the last run that a sweep has listed. Runs come by StartTime, then Key.
type cursor struct {
	StartTime int64     `json:"startTime"`
	Key       state.Key `json:"key"`
}

// batch is the runs that the job has in hand. Its Number is never used again, whatever the epoch.
type batch struct {
	Number int64       `json:"number"`
	Epoch  int64       `json:"epoch,omitzero"`
	Runs   []state.Key `json:"runs,omitempty"`
	// Last is true if the sweep ends with it.
	Last bool `json:"last,omitzero"`
}

func refOf(name string) state.EntryRef {
	return state.EntryRef{Kind: rollouts, ID: state.EntryID(name)}
}

// ownerOf returns the entry that the id of a rollout, or of one of its tallies, belongs to.
func ownerOf(id string) state.EntryRef {
	entry, _, _ := strings.Cut(id, ".")
	return state.EntryRef{Kind: rollouts, ID: entry}
}

func (s *Service) load(ctx context.Context, ref state.EntryRef) (*kept, error) {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil {
		return nil, err
	}
	return keptIn(entry)
}

func keptIn(entry *state.Entry) (*kept, error) {
	k := &kept{entry: *entry}
	if entry.Version == 0 {
		return k, nil
	}
	return k, entries.Decode(entry, k)
}

// edit stores what change makes of an entry, and begins again if another write came first.
func (s *Service) edit(ctx context.Context, ref state.EntryRef, change func(*kept) error) error {
	for {
		k, err := s.load(ctx, ref)
		if err != nil {
			return err
		}
		if err := change(k); err != nil {
			return err
		}
		write := state.EntryWrite{Entry: k.entry}
		if write.Body, err = wire.Encode(k); err != nil {
			return err
		}
		if write.Time, write.Due = k.Created, k.due(s.now()); k.exists() {
			write.Labels.Status = live
		}
		if err := s.host.CommitEntries(append(k.folded, write)...); !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
}

func (k *kept) exists() bool { return k.Request != nil }

// standing reports whether new runs get the skill while the rollout is giving.
func (k *kept) standing() bool { return k.Request.IncludeFuture && !k.Request.DryRun }

// renew begins an epoch. Its sweep starts from the first run, and passes over those that have their mark.
func (k *kept) renew(m mode) {
	k.Mode, k.Sweeps, k.Cursor = m, 0, cursor{}
	if k.Epoch++; k.Request.DryRun && m == giving { // it leaves no marks
		k.Counts, k.Reasons = nil, nil
	}
}

// A start that read the catalog just before a notice was posted can commit just after a sweep has passed its place.
// So a standing rollout looks again at the runs of that time: soon, and once every such step has given up.
var laterSweepMillis = []int64{2000, 60_000}

// nextSweep returns when the present sweep is to begin, or 0 if the epoch needs no more.
func (k *kept) nextSweep() int64 {
	switch {
	case !k.exists() || k.Mode == paused:
		return 0
	case k.Sweeps == 0:
		return k.Since
	case k.Sweeps <= len(laterSweepMillis) && (k.standing() || k.Mode == halted):
		return k.Since + laterSweepMillis[k.Sweeps-1]
	}
	return 0
}

// busy reports whether the job has something to do now.
func (k *kept) busy(now int64) bool {
	next := k.nextSweep()
	return k.Posted != k.Epoch || len(k.Batch.Runs) > 0 || next != 0 && (k.Sweeps == 0 || next <= now)
}

func (k *kept) due(now int64) int64 {
	switch {
	case !k.busy(now):
		return k.nextSweep()
	case k.wake:
		return now
	case k.keepsDue && k.entry.Due != 0:
		return min(k.entry.Due, now+store.LeaseMillis)
	}
	return now + store.LeaseMillis
}

func (k *kept) count(verdict model.SkillVerdict, by int) {
	if k.Counts == nil {
		k.Counts = map[model.SkillVerdict]int{}
	}
	if k.Counts[verdict] += by; k.Counts[verdict] == 0 {
		delete(k.Counts, verdict)
	}
}

// maxReasons bounds the reasons that are kept for one verdict.
const maxReasons = 10

// judged counts a run's verdict, and the reason for it.
func (k *kept) judged(verdict model.SkillVerdict, reason string) {
	if k.count(verdict, 1); reason == "" {
		return
	}
	others := 0
	for i, known := range k.Reasons {
		if known.Verdict != verdict {
			continue
		}
		if others++; known.Reason == reason {
			k.Reasons[i].Count++
			return
		}
	}
	if others < maxReasons {
		k.Reasons = append(k.Reasons, model.RolloutReason{Verdict: verdict, Reason: reason, Count: 1})
	}
}

func (k *kept) shown() *model.Rollout {
	shown := &model.Rollout{RolloutRequest: *k.Request, State: model.RolloutRunning, Counts: k.Counts, Failures: k.Failures, CreateTime: k.Created}
	shown.Reasons = slices.SortedStableFunc(slices.Values(k.Reasons), func(a, b model.RolloutReason) int { return b.Count - a.Count })
	switch {
	case k.Mode == paused:
		shown.State = model.RolloutPaused
	case k.Mode == halted:
		shown.State = model.RolloutHalted
	case k.Sweeps > 0 && !k.standing():
		shown.State = model.RolloutDone
	}
	return shown
}
