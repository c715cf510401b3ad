package rollout

import (
	"context"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// live labels the entries of rollouts that have not been deleted.
const live = "live"

// mode is what a rollout has been told to do.
type mode string

const (
	active mode = "giving"
	paused mode = "paused"
	// halted takes back what has not started.
	halted mode = "halted"
)

// rolloutRow is a rollout's entry. It outlasts the rollout, so that another of the same name continues its versions.
type rolloutRow struct {
	entries.Row

	// Request is nil unless the rollout exists.
	Request *model.RolloutRequest `json:"request,omitzero"`
	// ID tells it from every other. It starts with the id of the entry.
	ID      string `json:"id,omitzero"`
	Created int64  `json:"created,omitzero"`
	Mode    mode   `json:"mode,omitzero"`

	// Epoch counts the changes of its settings. Published is the latest that the catalog is known to have, and Since is when that was.
	Epoch     int64 `json:"epoch"`
	Published int64 `json:"posted,omitzero"`
	Since     int64 `json:"since,omitzero"`

	// Sweeps counts the job's ways through the runs in this epoch, and Cursor is how far it has come on the present one.
	Sweeps int    `json:"sweeps,omitzero"`
	Cursor cursor `json:"cursor,omitzero"`
	Batch  batch  `json:"batch,omitzero"`

	Counts   map[model.SkillVerdict]int `json:"counts,omitempty"`
	Reasons  []model.RolloutReason      `json:"reasons,omitempty"`
	Failures int                        `json:"failures,omitzero"`
	// Merges counts the times that tallies were added to those.
	Merges int64 `json:"folds,omitzero"`

	// wake asks for the job to go on at once, where otherwise whoever is at it has a lease.
	wake bool
	// keepsDue leaves that lease as it is.
	keepsDue bool
	// merged are the tallies to delete with the next write.
	merged []state.EntryWrite
}

// cursor is the last run that a sweep has listed. Runs come by StartTime, then Key.
type cursor struct {
	StartTime int64     `json:"startTime"`
	Key       state.Key `json:"key"`
}

// batch is the runs that the job has begun. Its Number is never used again, whatever the epoch.
type batch struct {
	Number int64       `json:"number"`
	Epoch  int64       `json:"epoch,omitzero"`
	Runs   []state.Key `json:"runs,omitempty"`
	// Last is true if the sweep ends with it.
	Last bool `json:"last,omitzero"`
}

// rowOf returns the entry that the id of a rollout, or of one of its tallies, belongs to.
func rowOf(id string) state.EntryRef {
	entry, _, _ := strings.Cut(id, ".")
	return state.EntryRef{Kind: rollouts, ID: entry}
}

// edit stores what change makes of a row, and begins again if another write came first.
func (s *Service) edit(ctx context.Context, ref state.EntryRef, change func(*rolloutRow) error) error {
	return s.table.Edit(ctx, ref, func(row *rolloutRow) error {
		if err := change(row); err != nil {
			return err
		}
		write := state.EntryWrite{Entry: row.Entry}
		write.Body, write.Time, write.Due = entries.Encode(row), row.Created, row.due(s.host.Now())
		if row.exists() {
			write.Labels.Status = live
		}
		return s.host.CommitEntries(append(row.merged, write)...)
	})
}

func (row *rolloutRow) exists() bool { return row.Request != nil }

// forNewRuns reports whether new runs get the skill while the rollout is active.
func (row *rolloutRow) forNewRuns() bool { return row.Request.IncludeFuture && !row.Request.DryRun }

// renew begins an epoch. Its sweep starts from the first run, and passes over those that have their mark.
func (row *rolloutRow) renew(m mode) {
	row.Mode, row.Sweeps, row.Cursor = m, 0, cursor{}
	row.Epoch++
	if row.Request.DryRun && m == active { // it leaves no marks
		row.Counts, row.Reasons = nil, nil
	}
}

// A start that read the catalog just before a publication was stored can commit just after a sweep has passed its start time.
// So a rollout for new runs looks again at the runs of that time: soon, and once every such step has given up.
var laterSweepMillis = []int64{2000, 60_000}

// nextSweep returns when the present sweep is to begin, or 0 if the epoch needs no more.
func (row *rolloutRow) nextSweep() int64 {
	switch {
	case !row.exists() || row.Mode == paused:
		return 0
	case row.Sweeps == 0:
		return row.Since
	case row.Sweeps <= len(laterSweepMillis) && (row.forNewRuns() || row.Mode == halted):
		return row.Since + laterSweepMillis[row.Sweeps-1]
	}
	return 0
}

// busy reports whether the job has something to do now.
func (row *rolloutRow) busy(now int64) bool {
	next := row.nextSweep()
	return row.Published != row.Epoch || len(row.Batch.Runs) > 0 || next != 0 && (row.Sweeps == 0 || next <= now)
}

func (row *rolloutRow) due(now int64) int64 {
	switch {
	case !row.busy(now):
		return row.nextSweep()
	case row.wake:
		return now
	case row.keepsDue && row.Entry.Due != 0:
		return min(row.Entry.Due, now+store.LeaseMillis)
	}
	return now + store.LeaseMillis
}

func (row *rolloutRow) count(verdict model.SkillVerdict, by int) {
	if row.Counts == nil {
		row.Counts = map[model.SkillVerdict]int{}
	}
	if row.Counts[verdict] += by; row.Counts[verdict] == 0 {
		delete(row.Counts, verdict)
	}
}

// maxReasons bounds the reasons that are kept for one verdict.
const maxReasons = 10

// countVerdict counts a run's verdict, and the reason for it.
func (row *rolloutRow) countVerdict(verdict model.SkillVerdict, reason string) {
	row.count(verdict, 1)
	if reason == "" {
		return
	}
	others := 0
	for i, known := range row.Reasons {
		if known.Verdict != verdict {
			continue
		}
		others++
		if known.Reason == reason {
			row.Reasons[i].Count++
			return
		}
	}
	if others < maxReasons {
		row.Reasons = append(row.Reasons, model.RolloutReason{Verdict: verdict, Reason: reason, Count: 1})
	}
}

func (row *rolloutRow) shown() *model.Rollout {
	shown := &model.Rollout{RolloutRequest: *row.Request, State: model.RolloutRunning, Counts: row.Counts, Failures: row.Failures, CreateTime: row.Created}
	shown.Reasons = slices.SortedStableFunc(slices.Values(row.Reasons), func(a, b model.RolloutReason) int { return b.Count - a.Count })
	switch {
	case row.Mode == paused:
		shown.State = model.RolloutPaused
	case row.Mode == halted:
		shown.State = model.RolloutHalted
	case row.Sweeps > 0 && !row.forNewRuns():
		shown.State = model.RolloutDone
	}
	return shown
}
