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
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// batchSize runs share a few transactions. With fewer, a busy store would keep the job waiting for its turn most of the time.
	batchSize = 1024
	// maxRest keeps a rest well within the job's lease.
	maxRest = 2 * time.Second
	// racingMillis is how long before or after a notice a start that has not read it can have its start time.
	racingMillis = 30_000
)

var errOvertaken = errors.New("another node has taken the job further")

// drive works on a rollout until it has nothing to do for now, or another node does it.
func (s *Service) drive(ctx context.Context, ref state.EntryRef) error {
	for {
		k, err := s.load(ctx, ref)
		switch {
		case err != nil:
		case k.Posted != k.Epoch:
			err = s.post(ctx, ref)
		case k.busy(s.now()):
			err = s.inTurn(ctx, func() error { return s.step(ctx, k) })
		case k.entry.Due != k.nextSweep(): // it is still under a lease
			return s.edit(ctx, ref, func(k *kept) error { k.wake = true; return nil })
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

// inTurn does some work and then rests for as long, which leaves at least half of the store's time to others.
func (s *Service) inTurn(ctx context.Context, work func() error) error {
	if !s.host.Wait(ctx, s.turn, 0) {
		return ctx.Err()
	}
	defer func() { s.turn <- struct{}{} }()
	began := s.now()
	err := work()
	s.host.Wait(ctx, nil, min(time.Duration(max(s.now()-began, 1))*time.Millisecond, maxRest))
	return err
}

// step works through the batch in hand, and stores its counts together with the next batch.
func (s *Service) step(ctx context.Context, seen *kept) error {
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
	return s.edit(ctx, seen.entry.EntryRef, func(k *kept) error {
		if k.ID != seen.ID || k.Batch.Number != seen.Batch.Number {
			return errOvertaken
		}
		for _, mark := range marks {
			if mark.Batch != k.Batch.Number || mark.Verdict == "" || k.Request.DryRun && k.Batch.Epoch != k.Epoch {
				continue
			}
			if k.judged(mark.Verdict, mark.Reason); mark.Was != "" {
				k.count(mark.Was, -1)
			}
		}
		k.Batch = batch{Number: k.Batch.Number + 1}
		switch {
		case k.Epoch != seen.Epoch:
		case ends:
			k.Sweeps, k.Cursor = k.Sweeps+1, cursor{}
		default:
			k.Batch.Epoch, k.Batch.Runs, k.Batch.Last, k.Cursor = k.Epoch, next.Runs, next.Last, reached
		}
		return nil
	})
}

// work returns the marks of the batch's runs. Once its epoch is over, it only reads them.
func (s *Service) work(ctx context.Context, k *kept) ([]state.RolloutMark, error) {
	if len(k.Batch.Runs) == 0 {
		return nil, nil
	}
	if _, err := s.host.Catalog.Fresh(ctx); err != nil { // another node may have posted the notice
		return nil, err
	}
	skill, err := s.prepare(ctx, k.Request)
	if err != nil {
		return nil, err
	}
	marks := make([]state.RolloutMark, len(k.Batch.Runs))
	return marks, s.host.EachOf(len(marks), batchSize, func(i int) error {
		var give *decider.RollOut
		err := s.host.ApplyUnder(k.Batch.Runs[i], func(view *catalog.View) (decider.Command, error) {
			b, err := s.boardOf(ctx, view)
			if err != nil {
				return nil, err
			}
			give = &decider.RollOut{Sender: state.Sender{Name: k.Request.Name, Rollout: k.ID}, Batch: k.Batch.Number, DryRun: k.Request.DryRun, Exists: b.has}
			switch {
			case !b.has(k.ID) || b.byID[k.ID].Epoch != k.Batch.Epoch:
			case k.Mode == halted:
				return decider.RollBack{Rollout: k.ID, SkillID: skill.ID}, nil
			default:
				give.Skill = skill
			}
			return give, nil
		})
		switch {
		case err == nil:
			marks[i] = give.Mark
		case errors.Is(err, fault.ErrUnavailable) || ctx.Err() != nil:
			return err
		case !errors.Is(err, fault.ErrNotFound): // one damaged run must not hold up the rest
			s.host.Logger.Error("a rollout passes over a workflow", "rollout", k.Request.Name, "run", int64(k.Batch.Runs[i]), "error", err)
		}
		return nil
	})
}

// list finds the next batch of a sweep.
func (s *Service) list(ctx context.Context, k *kept) (next batch, reached cursor, err error) {
	search := store.Search[state.Run]{Order: []query.Order{{Field: query.StartTime}}, SkipCount: true}
	if search.Where, err = k.condition(); err != nil {
		return next, reached, err
	}
	// The page starts within the cursor's millisecond, which may hold more runs than it does.
	for search.Size, reached = batchSize, k.Cursor; reached == k.Cursor && !next.Last; search.Size *= 2 {
		page, err := s.host.Store.SearchRuns(ctx, search)
		if err != nil {
			return next, reached, err
		}
		next.Last = len(page.Hits) < search.Size
		for _, run := range page.Hits {
			if run.StartTime == k.Cursor.StartTime && run.Key <= k.Cursor.Key {
				continue
			}
			if reached = (cursor{run.StartTime, run.Key}); run.Removal == state.Present && k.concerns(run) {
				next.Runs = append(next.Runs, run.Key)
			}
		}
	}
	return next, reached, nil
}

func (k *kept) concerns(run *state.Run) bool {
	mark := run.MarkOf(k.ID)
	if k.Mode == halted {
		return mark.InForce() && mark.Verdict.Accepted()
	}
	return !mark.InForce() && picks(k.Request, run.ID)
}

var (
	openStatuses   = []string{string(model.WorkflowRunning), string(model.WorkflowPaused)}
	failedStatuses = []string{string(model.WorkflowFailed), string(model.WorkflowTimedOut)}
)

// condition selects what is left of the present sweep.
func (k *kept) condition() (*query.Expr, error) {
	where, err := query.Parse(query.Workflows, k.Request.Query)
	from, until, statuses := k.Cursor.StartTime, k.Created, openStatuses
	if k.Mode == halted || where.Any(namesFailedRuns) {
		statuses = slices.Concat(openStatuses, failedStatuses)
	}
	switch {
	case k.Mode == halted: // a restart moves a run's start time
		where, until = nil, math.MaxInt64
	case k.standing() && k.Sweeps > 0:
		from, until = max(from, k.Since-racingMillis), k.Since+racingMillis
	case k.standing():
		until = k.Since
	}
	terms := []*query.Expr{
		{Field: query.WorkflowType, Op: query.OpEqual, Values: []string{k.Request.WorkflowName}},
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
