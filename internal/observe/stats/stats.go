// Package stats sums up runs and queues from the store alone, so that every node gives the same answer.
package stats

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	defaultSpan   = time.Hour
	defaultPoints = 60
	maxPoints     = 5000
)

// Reader reads an engine's store.
type Reader struct {
	Engine *engine.Engine
	Store  store.Store
}

// Query asks about a span of time. A nil time, and a StepSeconds of 0, take their defaults.
type Query struct {
	From, To    *int64
	StepSeconds int
	// Workflow, unless empty, narrows all but the queues.
	Workflow string
}

// Stats sums up the runs of a span of time, and the queues.
func (r Reader) Stats(ctx context.Context, query Query) (*model.Stats, error) {
	t, err := newTally(query, r.Store.Now())
	if err != nil {
		return nil, err
	}
	if err := r.Store.Lifetimes(ctx, query.Workflow, t.From, t.To, t.add); err != nil {
		return nil, err
	}
	stats := t.finish()
	stats.Queues, err = r.Queues(ctx, t.From)
	return stats, err
}

// tally is a Stats in the making. Until finish, a point's Open is the change over its step.
type tally struct {
	model.Stats
	step      int64
	durations [][]int64 // by point
	workflows map[string]*model.WorkflowStats
}

func newTally(query Query, now int64) (*tally, error) {
	t := &tally{workflows: map[string]*model.WorkflowStats{}}
	t.To = *cmp.Or(query.To, &now)
	t.From = *cmp.Or(query.From, new(max(t.To-defaultSpan.Milliseconds(), 0)))
	span := t.To - t.From
	if span <= 0 {
		return nil, fault.Invalid("from must be before to, but they are %d and %d", t.From, t.To)
	}
	if t.StepSeconds = query.StepSeconds; t.StepSeconds == 0 {
		t.StepSeconds = int(divideUp(span, defaultPoints*1000))
	}
	t.step = int64(t.StepSeconds) * 1000
	count := divideUp(span, t.step)
	if count > maxPoints {
		return nil, fault.Invalid("a stepSeconds of %d makes %d points, and the limit is %d", t.StepSeconds, count, maxPoints)
	}
	t.Points, t.durations = make([]model.StatsPoint, count), make([][]int64, count)
	for i := range count {
		t.Points[i].Time = t.To - (count-1-i)*t.step
	}
	return t, nil
}

func divideUp(a, b int64) int64 { return (a-1)/b + 1 }

// pointAt returns the point whose step holds a time. Any earlier time falls to the first.
func (t *tally) pointAt(time int64) int { return max(len(t.Points)-1-int((t.To-time)/t.step), 0) }

func (t *tally) add(life store.Lifetime) {
	workflow := t.workflows[life.Workflow]
	if workflow == nil {
		workflow = &model.WorkflowStats{Name: life.Workflow}
		t.workflows[life.Workflow] = workflow
	}
	first := &t.Points[t.pointAt(life.Start)]
	first.Open++
	if life.Start >= t.From {
		first.Started++
		workflow.Started++
	}
	if !life.Status.Terminal() || life.End > t.To {
		workflow.Running++
		return
	}
	last := t.pointAt(life.End)
	t.Points[last].Open--
	t.durations[last] = append(t.durations[last], life.End-life.Start)
	countEnding(&t.Points[last].RunCounts, life.Status)
	countEnding(&workflow.RunCounts, life.Status)
}

func countEnding(counts *model.RunCounts, status model.WorkflowStatus) {
	switch status {
	case model.WorkflowCompleted:
		counts.Completed++
	case model.WorkflowFailed:
		counts.Failed++
	case model.WorkflowTimedOut:
		counts.TimedOut++
	case model.WorkflowTerminated:
		counts.Terminated++
	}
}

func (t *tally) finish() *model.Stats {
	open := 0
	for i, durations := range t.durations {
		point := &t.Points[i]
		open += point.Open
		point.Open = open
		if len(durations) > 0 {
			slices.Sort(durations)
			point.P50, point.P95, point.P99 = percentile(durations, 50), percentile(durations, 95), percentile(durations, 99)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.workflows)) {
		t.Workflows = append(t.Workflows, *t.workflows[name])
	}
	return &t.Stats
}

// percentile is by nearest rank.
func percentile(sorted []int64, percent int64) int64 {
	return sorted[divideUp(int64(len(sorted))*percent, 100)-1]
}
