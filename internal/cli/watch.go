package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type watchCommand struct {
	ID      string        `arg:"" help:"The run's id."`
	Timeout time.Duration `type:"duration" placeholder:"TIME" help:"Stop watching after this long. The run goes on."`
	target
}

func (c *watchCommand) Run(ctx context.Context, out *terminal.Output) error {
	return watch(ctx, &c.Server, out, c.ID, c.Timeout, c.JSON)
}

var reads = backoff.Policy{First: 10 * time.Millisecond, Longest: 500 * time.Millisecond}

type watcher struct {
	server *connect.Server
	out    *terminal.Output
	step   func(format string, args ...any)
	shown  map[ending]bool
	waits  []string // at the latest look
	// cursors has one for each run of the latest look. It is nil if the server cannot wait for a change, as Conductor cannot.
	cursors map[string]string
}

// ending identifies one end of a task: a retried or rerun task may end again.
type ending struct {
	taskID  string
	status  model.TaskStatus
	endTime int64
}

// watch shows a run's steps as they end and what it waits for, and then its status and output. It returns an error unless the run completed.
// A timeout above 0 ends the watching, not the run. With asJSON it prints the ended run whole, and the steps go to standard error.
func watch(ctx context.Context, server *connect.Server, out *terminal.Output, id string, timeout time.Duration, asJSON bool) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	w := &watcher{server: server, out: out, step: out.Line, shown: map[ending]bool{}, cursors: map[string]string{}}
	if asJSON {
		w.step = out.Note
	}
	run, err := w.untilEnd(ctx, id)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the run has not ended after %s (--timeout)", timeout)
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted before the run ended")
	case err != nil:
		return err
	case asJSON:
		out.JSON(run)
	default:
		out.Line("%s %s in %s", run.WorkflowName, run.Status, terminal.Took(run.StartTime, run.EndTime))
		out.JSON(run.Output)
	}
	if run.Status != model.WorkflowCompleted {
		return errors.New(strings.TrimSuffix(fmt.Sprintf("the run ended %s: %s", run.Status, run.ReasonForIncompletion), ": "))
	}
	return nil
}

func (w *watcher) untilEnd(ctx context.Context, id string) (*model.Workflow, error) {
	answered, unreachable := false, false
	for n := 0; ; n++ {
		began := time.Now()
		run, err := readRun(ctx, w.server, id)
		switch {
		case err == nil:
			answered, unreachable = true, false
			w.showEnded(run)
			if run.Status.Terminal() {
				return run, nil
			}
			w.follow(w.showWaits(ctx, run))
		case !answered || !errors.Is(err, client.ErrUnavailable):
			return nil, err
		case !unreachable: // runs outlive a server's restart
			unreachable = true
			w.out.Note("%s; trying again", err)
		}
		backoff.Sleep(ctx, max(reads.First, 2*time.Since(began))) // a large run is read less often
		if err != nil || !w.awaitChange(ctx) {
			backoff.Sleep(ctx, reads.Delay(n))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

// follow keeps the cursors of the runs that are shown.
func (w *watcher) follow(runs []*model.Workflow) {
	if w.cursors == nil {
		return
	}
	cursors := map[string]string{}
	for _, run := range runs {
		cursors[run.WorkflowID] = w.cursors[run.WorkflowID]
	}
	w.cursors = cursors
}

// awaitChange returns true once one of those runs has changed, and false if the server cannot say.
func (w *watcher) awaitChange(ctx context.Context) bool {
	for w.cursors != nil {
		began := time.Now()
		changed, err := w.server.Watch(ctx, w.cursors)
		switch {
		case len(changed) > 0:
			maps.Copy(w.cursors, changed)
			return true
		case err != nil && !errors.Is(err, client.ErrUnavailable):
			w.cursors = nil
		case err != nil || time.Since(began) < reads.Longest: // it is away, or is stopping
			return false
		}
	}
	return false
}

func (w *watcher) showEnded(run *model.Workflow) {
	var ended []*model.Task
	for _, task := range run.Tasks {
		if end := (ending{task.TaskID, task.Status, task.EndTime}); task.Status.Terminal() && !w.shown[end] {
			w.shown[end] = true
			ended = append(ended, task)
		}
	}
	sortByEnd(ended)
	for _, task := range ended {
		line := fmt.Sprintf("%-9s %7s  %s (%s)", task.Status, terminal.Took(task.ScheduledTime, task.EndTime), task.ReferenceTaskName, task.TaskType)
		if task.RetryCount > 0 {
			line += fmt.Sprintf(", attempt %d", task.RetryCount+1)
		}
		if task.ReasonForIncompletion != "" {
			line += ": " + task.ReasonForIncompletion
		}
		w.step("%s", line)
	}
}
