package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// A wide fork is not listed whole.
const (
	maxWaits    = 20
	maxChildren = 20
)

// showWaits prints the waits that are new since the last look, also those inside sub-workflows. It returns the runs that it has looked at.
func (w *watcher) showWaits(ctx context.Context, run *model.Workflow) (runs []*model.Workflow) {
	var waits []string
	runs = []*model.Workflow{run}
	for i := 0; i < len(runs); i++ {
		waits = append(waits, waitsOf(runs[i], w.server.Address)...)
		for _, task := range runs[i].Tasks {
			if task.SubWorkflowID == "" || task.SubWorkflowNamespace != "" || task.Status.Terminal() || len(runs) > maxChildren {
				continue
			}
			if child, err := readRun(ctx, w.server, task.SubWorkflowID); err == nil { // else at the next look
				runs = append(runs, child)
			}
		}
	}
	for _, wait := range waits {
		if !slices.Contains(w.waits, wait) {
			w.out.Note("%s", wait)
		}
	}
	w.waits = waits
	return runs
}

// waitsOf says what a run on the server at address needs from outside, and how to give it.
func waitsOf(run *model.Workflow, address string) []string {
	var waits []string
	if run.Status == model.WorkflowPaused {
		waits = append(waits, fmt.Sprintf("the run is paused: attacca resume %s --server %s", terminal.ShellWord(run.WorkflowID), terminal.ShellWord(address)))
	}
	if run.RateLimited && !run.Status.Terminal() {
		waits = append(waits, "the run waits for a place under its workflow's rateLimitConfig")
	}
	for _, task := range run.Tasks {
		if wait := waitOf(task, address); wait != "" && len(waits) < maxWaits && !slices.Contains(waits, wait) {
			waits = append(waits, wait)
		}
	}
	return waits
}

func waitOf(task *model.Task, address string) string {
	if task.Status.Terminal() {
		return ""
	}
	ref, input := task.ReferenceTaskName, jsonv.NewDoc(task.InputData)
	if task.TaskType == model.TypeWait {
		if duration := jsonv.Text(input, "duration"); duration != "" {
			return fmt.Sprintf("%s waits for %s", ref, duration)
		}
		if until := jsonv.Text(input, "until"); until != "" {
			return fmt.Sprintf("%s waits until %s", ref, until)
		}
	}
	endsFromOutside := task.Status == model.TaskInProgress && task.WorkflowTask != nil && task.WorkflowTask.AsyncComplete
	switch {
	case task.TaskType == model.TypeHuman:
		return fmt.Sprintf("%s waits for an answer: attacca approve %s --server %s", ref, terminal.ShellWord(task.TaskID), terminal.ShellWord(address))
	case task.TaskType == model.TypeWait, endsFromOutside:
		return fmt.Sprintf("%s waits for a signal: attacca signal %s --task=%s --server %s",
			ref, terminal.ShellWord(task.WorkflowInstanceID), terminal.ShellWord(ref), terminal.ShellWord(address))
	case task.TaskType == model.TypePull && task.Status == model.TaskInProgress:
		return fmt.Sprintf("%s waits for a signal: attacca send %s --to %s --server %s",
			ref, terminal.ShellWord(cmp.Or(jsonv.Text(input, "name"), "NAME")), terminal.ShellWord(task.WorkflowInstanceID), terminal.ShellWord(address))
	case task.TaskType == model.TypeAwaitWorkflow && task.Status == model.TaskInProgress:
		return fmt.Sprintf("%s waits for the workflow %s: attacca explain %s --server %s",
			ref, jsonv.Text(input, "name"), terminal.ShellWord(task.WorkflowInstanceID), terminal.ShellWord(address))
	case task.TaskType == model.TypeWaitForWebhook && task.Status == model.TaskInProgress:
		return fmt.Sprintf("%s waits for a delivery to a webhook: attacca explain %s --server %s",
			ref, terminal.ShellWord(task.WorkflowInstanceID), terminal.ShellWord(address))
	case task.Status != model.TaskScheduled:
		return ""
	case task.RetryCount > 0 && task.PollCount == 0 && task.CallbackAfterSeconds > 0:
		return fmt.Sprintf("%s makes attempt %d after %s", ref, task.RetryCount+1, time.Duration(task.CallbackAfterSeconds)*time.Second)
	case kind.Of(task.TaskType).Class != kind.Worker:
		return ""
	case task.Domain != "":
		return fmt.Sprintf("waiting for a worker to poll %s/api for the task type %q in the domain %q", address, task.TaskType, task.Domain)
	default:
		return fmt.Sprintf("waiting for a worker to poll %s/api for the task type %q", address, task.TaskType)
	}
}
