// Package alert keeps alert rules, and raises their alerts.
//
// A rule is an entry that holds what it has seen so far, and falls due when it must next check or send. Whatever it
// raises commits together with that entry, at the version that was read. So of two nodes that see the same trouble only
// one raises it, and a crash leaves it either raised and remembered, or still to be seen.
package alert

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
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
	// pageSize bounds the runs or slots of one evaluation.
	pageSize = 100
	// tombstoneLife is how long a deleted rule's entry outlasts it.
	tombstoneLife = 24 * time.Hour
)

// Options are the parts that alerts are made and sent with.
type Options struct {
	Notifier  *notify.Notifier
	Scheduler *schedule.Scheduler
	Explainer explain.Explainer
	// ConsoleURL starts every link.
	ConsoleURL string
}

// Service keeps alert rules, and shows what they have raised.
type Service struct {
	Options
	host  *feature.Host
	table entries.Table[ruleRow]
	// started is when this node came up.
	started int64
	// wanted is true once the wantedRef entry has been seen.
	wanted atomic.Bool
}

// New returns a Service, which has joined the hooks of its host.
func New(host *feature.Host, options Options) *Service {
	s := &Service{Options: options, host: host, table: feature.NewTable[ruleRow](host, rules), started: host.Now()}
	s.ConsoleURL = strings.TrimRight(s.ConsoleURL, "/")
	feature.OnDueRow(host, s.table, "alerting", feature.KeepDamaged, s.check)
	drain := host.InBackground("alerting", s.drainFailures)
	host.OnDue(failures, func(state.EntryRef) { drain(state.EntryRef{Kind: failures}) })
	host.Hooks.Observers.Add(s.queueFailure)
	host.Sinks.Add(s.sinks)
	return s
}

// Run implements feature.Feature. All the work is done when an entry falls due.
func (*Service) Run(context.Context) error { return nil }

// SaveRule creates or replaces a rule. A rule whose condition stays the same does not raise again what it has raised.
func (s *Service) SaveRule(ctx context.Context, rule *model.AlertRule) error {
	violations := append(validate.AlertRule(rule), validate.AlertSink(rule, validate.Options{Grants: s.host.Catalog.Grants()})...)
	if err := violations.Err(); err != nil {
		return err
	}
	return s.edit(ctx, rule.Name, func(e *evaluation, row *ruleRow) error {
		if row.Rule == nil {
			if err := s.checkRoom(ctx); err != nil {
				return err
			}
		}
		if row.Rule == nil || !sameCondition(row.Rule, rule) {
			row.conditionState = conditionState{Since: e.now}
		}
		row.Rule, row.CheckAt = rule.WithDefaults(), e.now
		if rule.Type == model.AlertRunFailed || rule.Type == model.AlertCompensationFailed {
			return e.wantFailures()
		}
		return nil
	})
}

func (s *Service) checkRoom(ctx context.Context) error {
	page, err := s.table.Find(ctx, store.EntryFilter{Labels: state.Labels{Status: live}, Count: true})
	if err == nil && page.Total >= maxRules {
		return fault.Invalid("there are %d alert rules, which is the limit", maxRules)
	}
	return err
}

// DeleteRule deletes one. What the rule has grouped and not sent is dropped.
func (s *Service) DeleteRule(ctx context.Context, name string) error {
	err := s.edit(ctx, name, func(e *evaluation, row *ruleRow) error {
		if row.Rule == nil {
			return noSuchRule(name)
		}
		*row = ruleRow{Row: row.Row, CheckAt: e.now + tombstoneLife.Milliseconds()}
		return nil
	})
	return s.table.DeleteIfDamaged(err)
}

// edit changes a rule's row, and begins again whenever it has lost a race.
func (s *Service) edit(ctx context.Context, name string, change func(*evaluation, *ruleRow) error) error {
	return s.table.Edit(ctx, s.table.Ref(name), func(row *ruleRow) error {
		if err := etag.Check(ctx, "alert rule", name, row.etag()); err != nil {
			return err
		}
		e := s.begin(ctx)
		if err := change(e, row); err != nil {
			return err
		}
		return e.commit(row)
	})
}

// Rule returns the one with a name.
func (s *Service) Rule(ctx context.Context, name string) (*model.AlertRule, error) {
	row, err := s.table.Load(ctx, s.table.Ref(name))
	if err != nil {
		return nil, err
	}
	if row.Rule == nil {
		return nil, noSuchRule(name)
	}
	return row.Rule, nil
}

func (row *ruleRow) etag() string {
	if row.Rule == nil {
		return etag.Absent
	}
	return etag.Of(row.Rule)
}

// Rules lists them by name.
func (s *Service) Rules(ctx context.Context) ([]*model.AlertRule, error) {
	rows, err := s.find(ctx, state.Labels{Status: live})
	return slice.Map(rows, func(row *ruleRow) *model.AlertRule { return row.Rule }), err
}

func noSuchRule(name string) error { return fault.NotFound("no such alert rule: %.200s", name) }

// checks holds, for each type of rule that watches the time, what raises its alerts and says when to check next.
var checks = map[model.AlertType]func(*evaluation, *ruleRow) (next int64, err error){
	model.AlertRunLate:        (*evaluation).checkRuns,
	model.AlertQueueOld:       (*evaluation).checkQueue,
	model.AlertNoPoller:       (*evaluation).checkPolls,
	model.AlertScheduleMissed: (*evaluation).checkSchedule,
	model.AlertPartitionLate:  (*evaluation).checkPartitions,
}

// check does what is due for a rule. If it loses a race, the winner has left the entry due for whatever remains.
func (s *Service) check(ctx context.Context, row *ruleRow) (err error) {
	e := s.begin(ctx)
	switch {
	case row.CheckAt == 0 || row.CheckAt > e.now:
	case row.Rule == nil:
		return s.host.CommitEntries(row.Deletion())
	case checks[row.Rule.Type] == nil:
		row.CheckAt = 0
	default:
		if row.CheckAt, err = checks[row.Rule.Type](e, row); err != nil {
			return err
		}
	}
	return e.commit(row)
}
