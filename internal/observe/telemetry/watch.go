package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Watch returns a store that reports what is written through it.
func (t *Namespace) Watch(s store.Store) store.Store { return watched{s, t} }

type watched struct {
	store.Store
	t *Namespace
}

func (w watched) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	began := time.Now()
	outcome, err := w.Store.Commit(ctx, batch)
	if err != nil {
		w.t.commitFailures.Inc()
		return nil, err
	}
	w.t.committed(batch, outcome, time.Since(began))
	return outcome, nil
}

func (w watched) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	due, err := w.Store.TakeDue(ctx, now, limit)
	if err == nil && len(due.Deadlines) > 0 {
		w.t.deadlineLag.WithLabelValues().Observe(seconds(now - due.Deadlines[0].Time))
	}
	return due, err
}

func (t *Namespace) committed(batch *store.Batch, outcome *store.Outcome, took time.Duration) {
	size := 0
	for i, change := range batch.Changes {
		if refusal := outcome.Refusals[i]; refusal == nil {
			size++
			t.changed(change)
		} else if errors.Is(refusal, store.ErrStale) {
			t.commitConflicts.Inc()
		}
	}
	for _, claimed := range outcome.Claims {
		size += len(claimed.Tasks)
		for _, task := range claimed.Tasks {
			t.taskClaimed(task)
		}
	}
	if size > 0 { // a claim that finds nothing does not touch the disk
		t.commitSize.WithLabelValues().Observe(float64(size))
		t.commitDuration.WithLabelValues().Observe(took.Seconds())
	}
}

func (t *Namespace) changed(change *state.Change) {
	for _, write := range change.Entries {
		if write.Kind != state.EventLog || write.Delete {
			continue
		}
		if counter, known := t.handlers.of(write.Labels.Subject)[model.EventStatus(write.Labels.Status)]; known {
			counter.Inc()
		}
	}
	before, run := change.Before, change.After
	if run == nil {
		return
	}
	if before == nil {
		t.runStarted(run)
	}
	for _, write := range change.Tasks {
		before, task := write.Before, write.After
		if task == nil {
			continue
		}
		if before == nil && task.Previous != 0 {
			t.tasks.of(task.Type).retries.Inc()
		}
		if before != nil && decider.WasTakenFrom(task, before.WorkerID) && task.WorkerID == "" {
			t.tasks.of(task.Type).released.Inc()
		}
		if before != nil && task.Rounds > before.Rounds {
			t.rounds.WithLabelValues(task.Type).Inc()
		}
		if task.Overdue != "" && before != nil && before.Overdue == "" {
			t.tasks.of(task.Type).overdue.Inc()
			t.logger.Warn("a task is overdue, and goes on under ALERT_ONLY", append(task.LogAttrs(), "timeout", task.Overdue)...)
		}
		if !task.Open() && (before == nil || before.Open() || before.Resets != task.Resets) {
			t.taskEnded(task)
			t.agentTaskEnded(run, task)
		}
	}
	if before != nil && run.Upgrades.Count > before.Upgrades.Count {
		t.upgraded.WithLabelValues().Add(float64(run.Upgrades.Count - before.Upgrades.Count))
		t.logger.Debug("a workflow was upgraded", append(run.LogAttrs(), "from", before.Version, "to", run.Version)...)
	}
	if run.Overdue && before != nil && !before.Overdue {
		t.workflows.of(run.Name).overdue.Inc()
		t.logger.Warn("a workflow is overdue, and goes on under ALERT_ONLY", run.LogAttrs()...)
	}
	if used := run.Tokens.Own; before != nil && used.TotalTokens > before.Tokens.Own.TotalTokens {
		tokens := t.workflows.of(run.Name).tokens()
		tokens["prompt"].Add(float64(used.PromptTokens - before.Tokens.Own.PromptTokens))
		tokens["completion"].Add(float64(used.CompletionTokens - before.Tokens.Own.CompletionTokens))
	}
	if run.Undo.Possible {
		t.undoChanged(model.Value(before).Undo, run)
	}
	if run.Status.Terminal() && (before == nil || !before.Status.Terminal() || before.Generation != run.Generation) {
		t.runEnded(run)
	}
}

// undoChanged counts a compensation's end. It is told of earlier steps too, so that the series are there before the first failure.
func (t *Namespace) undoChanged(before state.RunUndo, run *state.Run) {
	counter := t.workflows.of(run.Name).compensated()[run.Undo.Status]
	if counter == nil || !before.Active() && before.Round == run.Undo.Round {
		return
	}
	counter.Inc()
	if run.Undo.Status == model.CompensationFailed {
		t.logger.Warn("a workflow could not be undone", append(run.LogAttrs(), "reason", shorten(run.Undo.Flaw))...)
	}
}

func (t *Namespace) runStarted(run *state.Run) {
	t.workflows.of(run.Name).started.Inc()
	t.conductor.runStarted(run)
	if run.Origin.Redo {
		t.redone.WithLabelValues().Inc()
	}
	if t.logs(slog.LevelDebug) {
		t.logger.Debug("a workflow started", run.LogAttrs()...)
	}
}

func (t *Namespace) runEnded(run *state.Run) {
	series := t.workflows.of(run.Name)
	series.ended[run.Status].Inc()
	t.conductor.runEnded(run)
	series.duration.Observe(seconds(run.EndTime - run.StartTime))
	if t.spans != nil {
		t.spans.ofRun(t.name, run)
	}
	level := slog.LevelDebug
	if runFailed(run) {
		level = slog.LevelInfo
	}
	if t.logs(level) {
		t.logger.Log(context.Background(), level, "a workflow ended", withEnding(run.LogAttrs(), string(run.Status), run.Reason)...)
	}
}

func runFailed(run *state.Run) bool {
	return run.Status == model.WorkflowFailed || run.Status == model.WorkflowTimedOut
}

func (t *Namespace) taskClaimed(task *state.Task) {
	if task.PollCount == 1 {
		waited := seconds(task.UpdateTime - max(task.ScheduledTime, task.ReadyAt))
		t.tasks.of(task.Type).wait.Observe(waited)
		t.conductor.taskWaited(task, waited)
	}
	if t.logs(slog.LevelDebug) {
		t.logger.Debug("a task was handed out", append(task.LogAttrs(), "workerId", task.WorkerID)...)
	}
}

func (t *Namespace) taskEnded(task *state.Task) {
	series := t.tasks.of(task.Type)
	series.ended[task.Status].Inc()
	t.conductor.taskEnded(task)
	if task.Status == model.TaskTimedOut {
		series.timeouts.Inc()
	}
	if task.StartTime != 0 {
		series.run.Observe(seconds(task.EndTime - task.StartTime))
	}
	if t.spans != nil {
		t.spans.ofTask(t.name, task)
	}
	if t.logs(slog.LevelDebug) {
		t.logger.Debug("a task ended", withEnding(task.LogAttrs(), string(task.Status), task.Reason)...)
	}
}

// logs spares the building of a line's attributes.
func (t *Namespace) logs(level slog.Level) bool { return t.logger.Enabled(context.Background(), level) }

func withEnding(attrs []any, status, reason string) []any {
	attrs = append(attrs, "status", status)
	if reason != "" {
		attrs = append(attrs, "reason", shorten(reason))
	}
	return attrs
}

func shorten(reason string) string { return fmt.Sprintf("%.500s", reason) }
