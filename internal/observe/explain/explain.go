// Package explain says why a run is not moving: what each of its open tasks waits for, down into its sub-workflows.
//
// It only reads, and not as of one instant: a run that moves meanwhile may show a task and its successor, or neither.
package explain

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// MaxEntries bounds an answer, and with it the attempts and the runs that are read for it.
	MaxEntries = 1000
	pageSize   = 100
)

// Explainer says why runs are not moving.
type Explainer struct {
	Engine *engine.Engine
	Store  store.Store
	// OnlyDrained, unless nil, lists the workers that poll a queue if all of them are drained.
	OnlyDrained func(ctx context.Context, taskType, domain string) ([]string, error)
	// WebhooksOf, unless nil, names the webhooks whose deliveries reach a workflow's tasks.
	WebhooksOf func(ctx context.Context, workflow string) ([]string, error)
}

// errFull ends a walk that has met one more wait than it may list.
var errFull = errors.New("the explanation is full")

// Explain lists what a run and its sub-workflows wait for, which is nothing once it has ended and undoes nothing.
// A sub-workflow's entries follow that of the task that started it.
func (x Explainer) Explain(ctx context.Context, id string) ([]model.Explanation, error) {
	run, err := x.Engine.Runs.Header(ctx, id)
	if err != nil {
		return nil, err
	}
	s := &walk{queues: newQueues(ctx, x), entries: []model.Explanation{}}
	s.overQuota = sync.OnceValue(func() string {
		if err := x.Engine.CheckQuota(ctx, 1, 0); engine.IsOverQuota(err) {
			return err.Error()
		}
		return ""
	})
	if err = s.visit(run); errors.Is(err, errFull) {
		return append(s.entries, model.Explanation{
			WorkflowID: id, Cause: model.CauseChild, Truncated: true,
			Detail: fmt.Sprintf("more tasks are open than the %d that are listed", MaxEntries),
		}), nil
	}
	return s.entries, err
}

// walk is one pass through a run and its sub-workflows.
type walk struct {
	*queues
	entries []model.Explanation
	// overQuota returns the refusal that a start would meet now, or "".
	overQuota func() string
}

// wait is an entry without its subject.
type wait struct {
	cause  model.Cause
	detail string
	until  int64
	// upstream belongs to model.CauseUpstream.
	upstream *model.Upstream
}

func because(cause model.Cause, format string, args ...any) wait {
	return wait{cause: cause, detail: fmt.Sprintf(format, args...)}
}

func (w wait) ending(until int64) wait {
	w.until = until
	return w
}

// add takes a nil task for what holds up the run as a whole.
func (s *walk) add(run *state.Run, t *state.Task, w wait) error {
	if len(s.entries) == MaxEntries {
		return errFull
	}
	entry := model.Explanation{WorkflowID: run.ID, Cause: w.cause, Detail: w.detail, Until: w.until, Upstream: w.upstream}
	if t != nil {
		entry.Ref, entry.TaskID, entry.TaskType = t.Name(), t.ID(), t.Type
	}
	s.entries = append(s.entries, entry)
	return nil
}

func (s *walk) visit(run *state.Run) (err error) {
	if run.Status.Terminal() && !run.Undo.Active() {
		return nil
	}
	failure := s.Engine.Runs.Read(s.ctx, run.Key, func(source graph.Source) {
		for _, w := range s.waitsOfRun(source, run) {
			if err = s.add(run, nil, w); err != nil {
				return
			}
		}
		for t := range graph.Paged(source, state.Select{Open: true}, pageSize, pageSize) {
			if err = s.visitTask(source, run, t); err != nil {
				return
			}
		}
	})
	if errors.Is(failure, fault.ErrNotFound) { // a payload has gone, because the run has moved on or was removed
		failure = nil
	}
	if err = errors.Join(failure, err); err != nil {
		return err
	}
	return s.visitUndoneChildren(run)
}

func (s *walk) visitTask(source graph.Source, run *state.Run, t *state.Task) error {
	w, err := s.waitOf(source, run, t)
	if err == nil {
		w.detail += earlierVersion(source, run, t)
		err = s.add(run, t, w)
	}
	if err != nil || t.Child.Key == 0 {
		return err
	}
	child, err := s.Store.Run(s.ctx, t.Child.Key)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return s.visit(child)
}
