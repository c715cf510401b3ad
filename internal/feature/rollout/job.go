package rollout

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// batchSize runs share a few transactions. With fewer, a busy store would keep the job waiting most of the time.
	batchSize = 1024
	// maxRest keeps a rest well within the job's lease.
	maxRest = 2 * time.Second
	// racingMillis is how long before or after a publication a start that has not read it can have its start time.
	racingMillis = 30_000
)

var errOvertaken = errors.New("another node has taken the job further")

// drive works on a rollout until it has nothing to do for now, or another node does it.
func (s *Service) drive(ctx context.Context, ref state.EntryRef) error {
	for {
		row, err := s.table.Load(ctx, ref)
		switch {
		case err != nil:
		case row.Published != row.Epoch:
			err = s.publish(ctx, ref)
		case row.busy(s.host.Now()):
			err = s.throttled(ctx, func() error { return s.step(ctx, row) })
		case row.Entry.Due != row.nextSweep(): // it is still under a lease
			return s.edit(ctx, ref, func(row *rolloutRow) error { row.wake = true; return nil })
		default:
			return nil
		}
		if errors.Is(err, errOvertaken) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// throttled does some work and then rests for as long, which leaves at least half of the store's time to others.
func (s *Service) throttled(ctx context.Context, work func() error) error {
	if !s.host.Wait(ctx, s.throttle, 0) {
		return ctx.Err()
	}
	defer func() { s.throttle <- struct{}{} }()
	began := s.host.Now()
	err := work()
	s.host.Wait(ctx, nil, min(time.Duration(max(s.host.Now()-began, 1))*time.Millisecond, maxRest))
	return err
}

// step works through the stored batch, and stores its counts together with the next batch.
func (s *Service) step(ctx context.Context, seen *rolloutRow) error {
	marks, err := s.work(ctx, seen)
	if err != nil {
		return err
	}
	ends := seen.Batch.Epoch == seen.Epoch && seen.Batch.Last
	next, reached := batch{}, cursor{}
	if sweeps := seen.nextSweep() != 0; sweeps && !ends {
		if next, reached, err = s.list(ctx, seen); err != nil {
			return err
		}
		ends = next.Last && len(next.Runs) == 0
	}
	return s.edit(ctx, seen.Entry.EntryRef, func(row *rolloutRow) error {
		if row.ID != seen.ID || row.Batch.Number != seen.Batch.Number {
			return errOvertaken
		}
		for _, mark := range marks {
			if mark.Batch != row.Batch.Number || mark.Verdict == "" || row.Request.DryRun && row.Batch.Epoch != row.Epoch {
				continue
			}
			row.countVerdict(mark.Verdict, mark.Reason)
			if mark.Was != "" {
				row.count(mark.Was, -1)
			}
		}
		row.Batch = batch{Number: row.Batch.Number + 1}
		switch {
		case row.Epoch != seen.Epoch:
		case ends:
			row.Sweeps, row.Cursor = row.Sweeps+1, cursor{}
		default:
			row.Batch.Epoch, row.Batch.Runs, row.Batch.Last, row.Cursor = row.Epoch, next.Runs, next.Last, reached
		}
		return nil
	})
}

// work returns the marks of the batch's runs. Once its epoch is over, it only reads them.
func (s *Service) work(ctx context.Context, row *rolloutRow) ([]state.RolloutMark, error) {
	if len(row.Batch.Runs) == 0 {
		return nil, nil
	}
	if _, err := s.host.Catalog.Fresh(ctx); err != nil { // another node may have stored the publication
		return nil, err
	}
	skill, version, err := s.gift(ctx, row.Request)
	if err != nil {
		return nil, err
	}
	marks := make([]state.RolloutMark, len(row.Batch.Runs))
	return marks, s.host.EachOf(len(marks), batchSize, func(i int) error {
		var give *decider.RollOut
		err := s.host.ApplyUnder(row.Batch.Runs[i], func(view *catalog.View) (decider.Command, error) {
			all, err := s.publishedIn(ctx, view)
			if err != nil {
				return nil, err
			}
			give = &decider.RollOut{Sender: state.Sender{Name: row.Request.Name, Rollout: row.ID}, Batch: row.Batch.Number, DryRun: row.Request.DryRun, Exists: all.has}
			switch {
			case !all.has(row.ID) || all.byID[row.ID].Epoch != row.Batch.Epoch:
			case row.Mode == halted:
				return decider.RollBack{Rollout: row.ID, SkillID: skill.ID}, nil
			default:
				give.Skill, give.Version, give.VersionGone = skill, version, skill == nil && version == nil
			}
			return give, nil
		})
		switch {
		case err == nil:
			marks[i] = give.Mark
		case errors.Is(err, fault.ErrUnavailable) || ctx.Err() != nil:
			return err
		case !errors.Is(err, fault.ErrNotFound): // one damaged run must not hold up the rest
			s.host.Logger.Error("a rollout passes over a workflow", "rollout", row.Request.Name, "run", int64(row.Batch.Runs[i]), "error", err)
		}
		return nil
	})
}

// gift returns what a rollout gives. It is neither if that is a version which has been deleted.
func (s *Service) gift(ctx context.Context, request *model.RolloutRequest) (skill *decider.Skill, version *plan.Plan, err error) {
	if request.Version == nil {
		skill, err = s.prepare(ctx, request)
		return skill, nil, err
	}
	if version, err = s.host.Version(ctx, request.WorkflowName, *request.Version); fault.IsRefusal(err) {
		return nil, nil, nil
	}
	return nil, version, err
}

// list finds the next batch of a sweep.
func (s *Service) list(ctx context.Context, row *rolloutRow) (next batch, reached cursor, err error) {
	search := store.Search[state.Run]{Order: []query.Order{{Field: query.StartTime}}, SkipCount: true}
	if search.Where, err = row.condition(); err != nil {
		return next, reached, err
	}
	// The page starts within the cursor's millisecond, which may hold more runs than it does.
	for search.Size, reached = batchSize, row.Cursor; reached == row.Cursor && !next.Last; search.Size *= 2 {
		page, err := s.host.Store.SearchRuns(ctx, search)
		if err != nil {
			return next, reached, err
		}
		next.Last = len(page.Hits) < search.Size
		for _, run := range page.Hits {
			if run.StartTime == row.Cursor.StartTime && run.Key <= row.Cursor.Key {
				continue
			}
			reached = cursor{run.StartTime, run.Key}
			if run.Removal == state.Present && row.appliesTo(run) {
				next.Runs = append(next.Runs, run.Key)
			}
		}
	}
	return next, reached, nil
}

func (row *rolloutRow) appliesTo(run *state.Run) bool {
	mark := run.MarkOf(row.ID)
	if row.Mode == halted {
		return mark.InForce() && mark.Verdict.Accepted()
	}
	return !mark.InForce() && picks(row.Request, run.ID)
}

var (
	openStatuses   = []string{string(model.WorkflowRunning), string(model.WorkflowPaused)}
	failedStatuses = []string{string(model.WorkflowFailed), string(model.WorkflowTimedOut)}
)

// condition selects what is left of the present sweep.
func (row *rolloutRow) condition() (*query.Expr, error) {
	where, err := query.Parse(query.Workflows, row.Request.Query)
	from, until, statuses := row.Cursor.StartTime, row.Created, openStatuses
	if row.Mode == halted || where.Any(namesFailedRuns) {
		statuses = slices.Concat(openStatuses, failedStatuses)
	}
	switch {
	case row.Mode == halted: // a restart moves a run's start time
		where, until = nil, math.MaxInt64
	case row.forNewRuns() && row.Sweeps > 0:
		from, until = max(from, row.Since-racingMillis), row.Since+racingMillis
	case row.forNewRuns():
		until = row.Since
	}
	terms := []*query.Expr{
		{Field: query.WorkflowType, Op: query.OpEqual, Values: []string{row.Request.WorkflowName}},
		{Field: query.Status, Op: query.OpIn, Values: statuses},
		{Field: query.StartTime, Op: query.OpBetween, Numbers: []int64{from, until}},
	}
	if where != nil {
		terms = append(terms, where)
	}
	return &query.Expr{And: terms}, err
}

// namesFailedRuns reports whether a comparison takes over the choice of statuses, or asks for a failed skill.
func namesFailedRuns(e *query.Expr) bool {
	return e.Field == query.Status || strings.HasPrefix(string(e.Field), query.SkillPrefix) && e.Op != query.OpNotEqual &&
		slices.Contains(e.Values, string(model.SkillStateFailed))
}
