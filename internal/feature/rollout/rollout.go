// Package rollout gives a skill to many runs, as a durable background job.
//
// A rollout is an entry, which is the truth about it. Each change of its orders begins an epoch, and is then posted as a
// notice in the catalog. A step that gives the skill reads that notice, and so is guarded by the metadata revision: new
// runs get the skill, and after a pause none does, from the moment that the notice is posted.
//
// A run is judged once, because the verdict is marked in its header. It is counted once in one of two ways. The job stores
// each batch of runs before it works on it, and adds up their marks when it stores the next. A run that starts, and a skill
// that fails, commit a tally with that step, which is later folded into the entry and deleted in one transaction.
//
// Like the engine, it does all its waiting through the engine's Runtime, and lets no map order reach a result.
package rollout

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// The kinds of entry. Their names, and the JSON of their bodies, are a storage format.
const (
	rollouts state.EntryKind = "rollout"
	tallies  state.EntryKind = "rollout-tally"
)

// Service implements service.Rollouts.
type Service struct {
	host  *feature.Host
	board atomic.Pointer[board]
	// turn holds a token while no job is at work or at rest, so that all of a node's rollouts together keep to one share.
	turn chan struct{}
}

var _ service.Rollouts = (*Service)(nil)

// New returns a Service, which has joined the hooks of its host.
func New(host *feature.Host) *Service {
	s := &Service{host: host, turn: make(chan struct{}, 1)}
	s.turn <- struct{}{}
	host.OnDue(rollouts, host.InBackground("a rollout", s.drive))
	fold := host.InBackground("a rollout's count", s.fold)
	host.OnDue(tallies, func(tally state.EntryRef) { fold(ownerOf(tally.ID)) })
	host.Hooks.Starting.Add(s.starting)
	host.Hooks.Observers.Add(s.observe)
	host.Concerns.Add(s.concerns)
	return s
}

// Run implements feature.Feature. All the work is done when an entry falls due.
func (*Service) Run(context.Context) error { return nil }

func (s *Service) now() int64 { return s.host.Now() }

// Create implements service.Rollouts.
func (s *Service) Create(ctx context.Context, request *model.RolloutRequest) (*model.Rollout, error) {
	if err := s.check(ctx, request); err != nil {
		return nil, err
	}
	return s.begin(ctx, request.Name, func(k *kept) (*model.RolloutRequest, error) {
		if k.exists() {
			return nil, fault.Conflict("a rollout named %.200q exists already", request.Name)
		}
		return new(*request), nil
	})
}

// Apply implements service.Rollouts. The rollout begins afresh, so nothing that the dry run has in hand is counted.
func (s *Service) Apply(ctx context.Context, name string) (*model.Rollout, error) {
	return s.begin(ctx, name, func(k *kept) (*model.RolloutRequest, error) {
		switch {
		case !k.exists():
			return nil, noSuchRollout(name)
		case !k.Request.DryRun:
			return nil, fault.Conflict("the rollout %.200q is not a dry run", name)
		}
		k.Request.DryRun = false
		return k.Request, nil
	})
}

// begin stores a new rollout, of the request that choose returns, in place of whatever has the name.
func (s *Service) begin(ctx context.Context, name string, choose func(*kept) (*model.RolloutRequest, error)) (*model.Rollout, error) {
	ref := refOf(name)
	var created *kept
	err := s.edit(ctx, ref, func(k *kept) error {
		if err := etag.Check(ctx, "rollout", name, k.etag()); err != nil {
			return err
		}
		request, err := choose(k)
		if err != nil {
			return err
		}
		*k = kept{entry: k.entry, Request: request, ID: ref.ID + "." + strconv.FormatInt(k.entry.Version, 10), Created: s.now(), Epoch: k.Epoch}
		if request.Percent == nil {
			k.Request.Percent = new(100)
		}
		k.renew(giving)
		created = k
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.post(ctx, ref); err != nil {
		return nil, err
	}
	if s.now() <= created.Created { // so that a run started after the reply counts as a future one
		s.host.Wait(ctx, nil, time.Millisecond)
	}
	return created.shown(), nil
}

func (s *Service) check(ctx context.Context, request *model.RolloutRequest) error {
	found := validate.PathName("name", request.Name)
	refuse := func(path, message string) { found = append(found, fault.Violation{Path: path, Message: message}) }
	for _, field := range [][2]string{{"name", request.Name}, {"workflowName", request.WorkflowName}} {
		if err := plan.CheckName("it", field[1]); err != nil {
			refuse(field[0], err.Error())
		} else if field[1] == "" || !utf8.ValidString(field[1]) {
			refuse(field[0], "is required, as UTF-8")
		}
	}
	if percent := model.Value(request.Percent); percent < 0 || percent > 100 {
		refuse("percent", "must be from 0 to 100")
	}
	if request.HaltAfterFailures < 0 {
		refuse("haltAfterFailures", "must not be negative")
	}
	if _, err := query.Parse(query.Workflows, request.Query); err != nil {
		refuse("query", err.Error())
	}
	if request.Skill == nil {
		refuse("skill", "is required")
		return found
	}
	violations, err := s.host.Catalog.ValidateSkills(ctx, []*model.Skill{request.Skill})
	if err != nil {
		return err
	}
	if found = append(found, validate.Prefix("skill", violations[0])...); len(found) > 0 {
		return found
	}
	skill, err := s.prepare(ctx, request)
	if err == nil && skill.Invalid != "" { // it does not compile
		refuse("skill", skill.Invalid)
		return found
	}
	return err
}

// Get implements service.Rollouts.
func (s *Service) Get(ctx context.Context, name string) (*model.Rollout, error) {
	k, err := s.load(ctx, refOf(name))
	if err == nil {
		k, err = s.inForce(ctx, k)
	}
	if err != nil {
		return nil, err
	} else if !k.exists() {
		return nil, noSuchRollout(name)
	}
	return k.shown(), nil
}

// ETag implements service.Rollouts.
func (s *Service) ETag(ctx context.Context, name string) (string, error) {
	k, err := s.load(ctx, refOf(name))
	if err != nil {
		return "", err
	}
	return k.etag(), nil
}

// etag follows the rollout's orders and a halt, and not its progress.
func (k *kept) etag() string {
	if !k.exists() {
		return etag.Absent
	}
	return etag.Of([]any{k.ID, k.Epoch})
}

// List implements service.Rollouts.
func (s *Service) List(ctx context.Context) (list []*model.Rollout, err error) {
	page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: rollouts, Labels: state.Labels{Status: live}, Size: math.MaxInt32})
	for _, entry := range page.Hits {
		k, err := keptIn(entry)
		if !entries.Sound(s.host.Logger, err) {
			continue
		}
		if k, err = s.inForce(ctx, k); err != nil {
			return nil, err
		} else if k.exists() {
			list = append(list, k.shown())
		}
	}
	return list, err
}

// inForce returns a rollout with all its counts, once its latest order holds: whoever has seen it halted must not then
// start a run that gets the skill.
func (s *Service) inForce(ctx context.Context, k *kept) (*kept, error) {
	k, err := s.withTallies(ctx, k)
	if err == nil && k.Posted != k.Epoch {
		err = s.post(ctx, k.entry.EntryRef)
	}
	return k, err
}

// Raise implements service.Rollouts.
func (s *Service) Raise(ctx context.Context, name string, percent int) error {
	return s.order(ctx, name, func(k *kept) error {
		if present := *k.Request.Percent; percent < present || percent > 100 {
			return fault.Invalid("percent: must be from %d, which it is now, to 100", present)
		} else if percent > present {
			k.Request.Percent = &percent
			k.renew(k.Mode)
		}
		return nil
	})
}

// Pause implements service.Rollouts. A halted rollout stays so.
func (s *Service) Pause(ctx context.Context, name string) error {
	return s.order(ctx, name, func(k *kept) error {
		if k.Mode == giving {
			k.renew(paused)
		}
		return nil
	})
}

// Resume implements service.Rollouts.
func (s *Service) Resume(ctx context.Context, name string) error {
	if err := s.fold(ctx, refOf(name)); err != nil { // or earlier failures would count afresh
		return err
	}
	return s.order(ctx, name, func(k *kept) error {
		k.Failures = 0
		k.renew(giving)
		return nil
	})
}

// Delete implements service.Rollouts.
func (s *Service) Delete(ctx context.Context, name string) error {
	// A halted rollout first takes its skill back.
	err := s.host.WatchEntry(ctx, refOf(name), func() (bool, error) {
		k, err := s.load(ctx, refOf(name))
		return err == nil && (k.Mode != halted || k.Sweeps > 0), err
	})
	if damaged, is := errors.AsType[*entries.DamagedError](err); is {
		// Its epoch is lost, and the time is above any.
		write := state.EntryWrite{Entry: damaged.Entry}
		write.Body, write.Due = entries.Encode(kept{Epoch: s.now()}), s.now()
		return cmp.Or(s.host.CommitEntries(write), s.post(ctx, refOf(name)))
	}
	if err != nil {
		return err
	}
	return s.order(ctx, name, func(k *kept) error {
		*k = kept{entry: k.entry, Epoch: k.Epoch + 1}
		return nil
	})
}

// order changes a rollout that must exist, and returns once every node heeds that.
func (s *Service) order(ctx context.Context, name string, change func(*kept) error) error {
	ref := refOf(name)
	err := s.edit(ctx, ref, func(k *kept) error {
		if err := etag.Check(ctx, "rollout", name, k.etag()); err != nil {
			return err
		}
		if !k.exists() {
			return noSuchRollout(name)
		}
		return change(k)
	})
	if err != nil {
		return err
	}
	return s.post(ctx, ref)
}

func noSuchRollout(name string) error { return fault.NotFound("no such rollout: %.200s", name) }
