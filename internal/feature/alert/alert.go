// Package alert keeps alert rules, and raises their alerts.
//
// A rule is an entry that holds what it has seen so far, and falls due when it must next look or send. Whatever it
// raises commits together with that entry, at the version that was read. So of two nodes that see the same trouble only
// one raises it, and a crash leaves it either raised and remembered, or still to be seen.
package alert

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// The kinds of entry. Their names, and the JSON of their bodies, are a storage format.
const (
	rules    state.EntryKind = "alert-rule"
	failures state.EntryKind = "alert-failure"
	switches state.EntryKind = "alerts"
)

const (
	maxRules = 1000
	// pageSize bounds the runs or slots of one turn.
	pageSize = 100
	// traceLife is how long a deleted rule's entry outlasts it.
	traceLife = 24 * time.Hour
)

// Options are the parts that alerts are made and sent with.
type Options struct {
	Notifier  *notify.Notifier
	Scheduler *schedule.Scheduler
	Explainer explain.Explainer
	// ConsoleURL starts every link.
	ConsoleURL string
}

// Service implements service.Alerts.
type Service struct {
	Options
	host *feature.Host
	// attached is when this node came up.
	attached int64
	// wanted is true once the wantedRef entry has been seen.
	wanted atomic.Bool
}

// New returns a Service, which has joined the hooks of its host.
func New(host *feature.Host, options Options) *Service {
	s := &Service{Options: options, host: host, attached: host.Now()}
	s.ConsoleURL = strings.TrimRight(s.ConsoleURL, "/")
	host.OnDue(rules, host.InBackground("alerting", s.look))
	drain := host.InBackground("alerting", s.drainFailures)
	host.OnDue(failures, func(state.EntryRef) { drain(state.EntryRef{Kind: failures}) })
	host.Hooks.Observers.Add(s.noteFailure)
	return s
}

// Run implements feature.Feature. All the work is done when an entry falls due.
func (*Service) Run(context.Context) error { return nil }

// SaveRule implements service.Alerts. A rule whose condition stays the same does not raise again what it has raised.
func (s *Service) SaveRule(ctx context.Context, rule *model.AlertRule) error {
	if err := validate.AlertRule(rule).Err(); err != nil {
		return err
	}
	return s.edit(ctx, rule.Name, func(t *turn, w *watch) error {
		if w.Rule == nil {
			if err := s.checkRoom(ctx); err != nil {
				return err
			}
		}
		if w.Rule == nil || !sameCondition(w.Rule, rule) {
			w.memory = memory{Since: t.now}
		}
		if w.Rule, w.Look = rule.WithDefaults(), t.now; rule.Type == model.AlertRunFailed {
			return t.wantFailures()
		}
		return nil
	})
}

func (s *Service) checkRoom(ctx context.Context) error {
	page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: rules, Labels: state.Labels{Status: live}, Count: true})
	if err == nil && page.Total >= maxRules {
		return fault.Invalid("there are %d alert rules, which is the limit", maxRules)
	}
	return err
}

// DeleteRule implements service.Alerts. What the rule has gathered and not sent is dropped.
func (s *Service) DeleteRule(ctx context.Context, name string) error {
	err := s.edit(ctx, name, func(t *turn, w *watch) error {
		if w.Rule == nil {
			return noSuchRule(name)
		}
		*w = watch{entry: w.entry, Look: t.now + traceLife.Milliseconds()}
		return nil
	})
	return entries.DeleteIfDamaged(err, s.host.CommitEntries)
}

// edit changes a rule's entry, and begins again whenever it has lost a race.
func (s *Service) edit(ctx context.Context, name string, change func(*turn, *watch) error) error {
	for {
		t := s.begin(ctx)
		w, err := s.load(ctx, refOf(name))
		if err == nil {
			err = etag.Check(ctx, "alert rule", name, w.etag())
		}
		if err == nil {
			err = change(t, w)
		}
		if err == nil {
			err = t.commit(w)
		}
		if !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
}

// Rule implements service.Alerts.
func (s *Service) Rule(ctx context.Context, name string) (*model.AlertRule, error) {
	w, err := s.load(ctx, refOf(name))
	if err != nil {
		return nil, err
	}
	if w.Rule == nil {
		return nil, noSuchRule(name)
	}
	return w.Rule, nil
}

// ETag implements service.Alerts.
func (s *Service) ETag(ctx context.Context, name string) (string, error) {
	w, err := s.load(ctx, refOf(name))
	if err != nil {
		return "", err
	}
	return w.etag(), nil
}

func (w *watch) etag() string {
	if w.Rule == nil {
		return etag.Absent
	}
	return etag.Of(w.Rule)
}

// Rules implements service.Alerts.
func (s *Service) Rules(ctx context.Context) ([]*model.AlertRule, error) {
	watches, err := s.find(ctx, state.Labels{Status: live})
	list := make([]*model.AlertRule, len(watches))
	for i, w := range watches {
		list[i] = w.Rule
	}
	slices.SortFunc(list, func(a, b *model.AlertRule) int { return strings.Compare(a.Name, b.Name) })
	return list, err
}

// Alerts implements service.Alerts.
func (s *Service) Alerts(ctx context.Context, rule string, start, size int) (*model.SearchResult[model.AlertDelivery], error) {
	return s.Notifier.Alerts(ctx, rule, start, size)
}

func noSuchRule(name string) error { return fault.NotFound("no such alert rule: %.200s", name) }

// looks holds, for each type of rule that watches the time, what raises its alerts and says when to look next.
var looks = map[model.AlertType]func(*turn, *watch) (next int64, err error){
	model.AlertRunLate:        (*turn).lookAtRuns,
	model.AlertQueueOld:       (*turn).lookAtQueue,
	model.AlertNoPoller:       (*turn).lookAtPolls,
	model.AlertScheduleMissed: (*turn).lookAtSchedule,
}

// look does what is due for a rule. If it loses a race, the winner has left the entry due for whatever remains.
func (s *Service) look(ctx context.Context, ref state.EntryRef) error {
	t := s.begin(ctx)
	w, err := s.load(ctx, ref)
	switch {
	case err != nil || w.entry.Version == 0:
		return err
	case w.Look == 0 || w.Look > t.now:
	case w.Rule == nil:
		return s.host.CommitEntries(state.EntryWrite{Entry: w.entry, Delete: true})
	case looks[w.Rule.Type] == nil:
		w.Look = 0
	default:
		if w.Look, err = looks[w.Rule.Type](t, w); err != nil {
			return err
		}
	}
	return t.commit(w)
}
