// Package rollout gives a skill to many runs, or upgrades them to a version, as a durable background job.
//
// A rollout is an entry, which is the truth about it. Each change of its settings begins an epoch, and is then copied to a
// publication in the catalog. A step that gives the skill reads that publication, and so is guarded by the metadata revision: new
// runs get the skill, and after a pause none does, from the moment that the publication is stored.
//
// A run gets only one verdict, because the verdict is marked in its header. It is counted once in one of two ways. The job stores
// each batch of runs before it works on it, and adds up their marks when it stores the next. A run that starts, and a skill
// that fails, commit a tally with that step, which is later merged into the entry and deleted in one transaction.
package rollout

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// The kinds of entry. Their names, and the JSON of their bodies, are a storage format.
const (
	rollouts state.EntryKind = "rollout"
	tallies  state.EntryKind = "rollout-tally"
)

// Service gives skills to many runs, in the background.
type Service struct {
	host      *feature.Host
	table     entries.Table[rolloutRow]
	published atomic.Pointer[published]
	// throttle holds a token while no job is at work or at rest, so that all of a node's rollouts together keep to one share.
	throttle chan struct{}
}

// New returns a Service, which has joined the hooks of its host.
func New(host *feature.Host) *Service {
	s := &Service{host: host, table: feature.NewTable[rolloutRow](host, rollouts), throttle: make(chan struct{}, 1)}
	s.throttle <- struct{}{}
	host.OnDue(rollouts, host.InBackground("a rollout", s.drive))
	merge := host.InBackground("a rollout's count", s.merge)
	host.OnDue(tallies, func(tally state.EntryRef) { merge(rowOf(tally.ID)) })
	host.Hooks.Starting.Add(s.starting)
	host.Hooks.Observers.Add(s.observe)
	host.Concerns.Add(s.concerns)
	return s
}

// Run implements feature.Feature. All the work is done when an entry falls due.
func (*Service) Run(context.Context) error { return nil }

// Create returns once new runs get the skill, if they are to.
func (s *Service) Create(ctx context.Context, request *model.RolloutRequest) (*model.Rollout, error) {
	if err := s.check(ctx, request); err != nil {
		return nil, err
	}
	return s.begin(ctx, request.Name, func(row *rolloutRow) (*model.RolloutRequest, error) {
		if row.exists() {
			return nil, fault.Conflict("a rollout named %.200q exists already", request.Name)
		}
		return new(*request), nil
	})
}

// Apply makes a dry run real. The rollout begins afresh, so nothing that the dry run has begun is counted.
func (s *Service) Apply(ctx context.Context, name string) (*model.Rollout, error) {
	return s.begin(ctx, name, func(row *rolloutRow) (*model.RolloutRequest, error) {
		switch {
		case !row.exists():
			return nil, noSuchRollout(name)
		case !row.Request.DryRun:
			return nil, fault.Conflict("the rollout %.200q is not a dry run", name)
		}
		row.Request.DryRun = false
		return row.Request, nil
	})
}

// begin stores a new rollout, of the request that choose returns, in place of whatever has the name.
func (s *Service) begin(ctx context.Context, name string, choose func(*rolloutRow) (*model.RolloutRequest, error)) (*model.Rollout, error) {
	ref := s.table.Ref(name)
	var created *rolloutRow
	err := s.edit(ctx, ref, func(row *rolloutRow) error {
		if err := etag.Check(ctx, "rollout", name, row.etag()); err != nil {
			return err
		}
		request, err := choose(row)
		if err != nil {
			return err
		}
		*row = rolloutRow{Row: row.Row, Request: request, ID: ref.ID + "." + strconv.FormatInt(row.Entry.Version, 10), Created: s.host.Now(), Epoch: row.Epoch}
		if request.Percent == nil {
			row.Request.Percent = new(100)
		}
		row.renew(active)
		created = row
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.publish(ctx, ref); err != nil {
		return nil, err
	}
	if s.host.Now() <= created.Created { // so that a run started after the reply counts as a future one
		s.host.Wait(ctx, nil, time.Millisecond)
	}
	return created.shown(), nil
}

// Get returns a rollout with its state and counts.
func (s *Service) Get(ctx context.Context, name string) (*model.Rollout, error) {
	row, err := s.table.Load(ctx, s.table.Ref(name))
	if err == nil {
		row, err = s.inForce(ctx, row)
	}
	if err != nil {
		return nil, err
	} else if !row.exists() {
		return nil, noSuchRollout(name)
	}
	return row.shown(), nil
}

// etag follows the rollout's settings and a halt, and not its progress.
func (row *rolloutRow) etag() string {
	if !row.exists() {
		return etag.Absent
	}
	return etag.Of([]any{row.ID, row.Epoch})
}

// List returns the oldest first.
func (s *Service) List(ctx context.Context) (list []*model.Rollout, err error) {
	page, err := s.table.Find(ctx, store.EntryFilter{Labels: state.Labels{Status: live}, Size: math.MaxInt32})
	for _, row := range page.Hits {
		if row, err = s.inForce(ctx, row); err != nil {
			return nil, err
		} else if row.exists() {
			list = append(list, row.shown())
		}
	}
	return list, err
}

// inForce returns a rollout with all its counts, once its latest settings hold: whoever has seen it halted must not then
// start a run that gets the skill.
func (s *Service) inForce(ctx context.Context, row *rolloutRow) (*rolloutRow, error) {
	row, err := s.withTallies(ctx, row)
	if err == nil && row.Published != row.Epoch {
		err = s.publish(ctx, row.Entry.EntryRef)
	}
	return row, err
}

// Raise gives the skill to a larger percent of the runs.
func (s *Service) Raise(ctx context.Context, name string, percent int) error {
	return s.changeSettings(ctx, name, func(row *rolloutRow) error {
		if present := *row.Request.Percent; percent < present || percent > 100 {
			return fault.Invalid("percent: must be from %d, which it is now, to 100", present)
		} else if percent > present {
			row.Request.Percent = &percent
			row.renew(row.Mode)
		}
		return nil
	})
}

// Pause stops giving the skill. A halted rollout stays so.
func (s *Service) Pause(ctx context.Context, name string) error {
	return s.changeSettings(ctx, name, func(row *rolloutRow) error {
		if row.Mode == active {
			row.renew(paused)
		}
		return nil
	})
}

// Resume goes on with a paused or halted rollout.
func (s *Service) Resume(ctx context.Context, name string) error {
	if err := s.merge(ctx, s.table.Ref(name)); err != nil { // or earlier failures would count afresh
		return err
	}
	return s.changeSettings(ctx, name, func(row *rolloutRow) error {
		row.Failures = 0
		row.renew(active)
		return nil
	})
}

// Delete first waits until a halt has taken back its copies.
func (s *Service) Delete(ctx context.Context, name string) error {
	err := s.host.WatchEntry(ctx, s.table.Ref(name), func() (bool, error) {
		row, err := s.table.Load(ctx, s.table.Ref(name))
		return err == nil && (row.Mode != halted || row.Sweeps > 0), err
	})
	if damaged, is := errors.AsType[*entries.DamagedError](err); is {
		// Its epoch is lost, and the time is above any.
		write := state.EntryWrite{Entry: damaged.Entry}
		write.Body, write.Due = entries.Encode(rolloutRow{Epoch: s.host.Now()}), s.host.Now()
		return cmp.Or(s.host.CommitEntries(write), s.publish(ctx, s.table.Ref(name)))
	}
	if err != nil {
		return err
	}
	return s.changeSettings(ctx, name, func(row *rolloutRow) error {
		*row = rolloutRow{Row: row.Row, Epoch: row.Epoch + 1}
		return nil
	})
}

// changeSettings changes a rollout that must exist, and returns once every node heeds that.
func (s *Service) changeSettings(ctx context.Context, name string, change func(*rolloutRow) error) error {
	ref := s.table.Ref(name)
	err := s.edit(ctx, ref, func(row *rolloutRow) error {
		if err := etag.Check(ctx, "rollout", name, row.etag()); err != nil {
			return err
		}
		if !row.exists() {
			return noSuchRollout(name)
		}
		return change(row)
	})
	if err != nil {
		return err
	}
	return s.publish(ctx, ref)
}

func noSuchRollout(name string) error { return fault.NotFound("no such rollout: %.200s", name) }

// concerns lists the rollouts that have halted.
func (s *Service) concerns(ctx context.Context, _ feature.Dismissals) (concerns []model.Concern, err error) {
	err = s.table.Scan(ctx, store.EntryFilter{Labels: state.Labels{Status: live}}, func(row *rolloutRow) bool {
		if row.Mode == halted {
			key := model.ConcernKey{Kind: model.ConcernRolloutHalted, Name: row.Request.Name}
			concerns = append(concerns, model.Concern{ConcernKey: key, Count: row.Failures, Time: row.Since})
		}
		return true
	})
	return concerns, err
}
