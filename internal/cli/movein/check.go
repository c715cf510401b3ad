package movein

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

// check says why a family cannot move, or returns when each of its worker tasks is due.
func (m *mover) check(ctx context.Context, f family, note *model.ImportNote) (due map[string]int64, _ error) {
	for _, run := range f {
		if err := m.checkRun(run, note); err != nil && run == f[0] {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("workflow %s: %w", run.WorkflowID, err)
		}
	}
	result, err := m.send(ctx, model.RunImport{Runs: f.asFound(note), DryRun: true})
	if err != nil {
		return nil, err
	}
	// A task that a worker claims just as it is postponed would look unclaimed.
	soon := time.Now().Add(time.Minute).UnixMilli()
	for t := range f.tasks() {
		if at, queued := result.WorkerTasks[t.TaskID]; !queued || at > soon || isPostponed(t) {
			continue
		}
		if live, err := m.pollers.live(ctx, queue{t.TaskType, t.Domain}); err != nil {
			return nil, err
		} else if live {
			return nil, fmt.Errorf("task %s is due, and workers still poll Conductor for %s: stop them first", t.ReferenceTaskName, t.TaskType)
		}
	}
	return result.WorkerTasks, nil
}

// send words a refusal for a line that already names the top run.
func (m *mover) send(ctx context.Context, request model.RunImport) (model.ImportResult, error) {
	result, err := m.To.ImportRuns(ctx, request)
	if refusal, refused := errors.AsType[*client.Error](err); refused && errors.Is(err, client.ErrInvalid) {
		return result, errors.New(strings.TrimPrefix(refusal.Error(), "workflow "+request.Runs[0].WorkflowID+": "))
	}
	return result, m.To.Reword(ctx, err)
}

// checkRun looks for the obstacles that the server which is to take a run cannot see.
func (m *mover) checkRun(run *model.Workflow, note *model.ImportNote) error {
	if namesFile(run) {
		return errors.New("it names a file that is stored on Conductor")
	}
	if run.Status.Terminal() {
		return nil
	}
	for _, t := range run.Tasks {
		switch before, noted := note.Postponed[t.TaskID]; {
		case !isPostponed(t):
		case !noted:
			return fmt.Errorf("an import to another server or namespace has postponed task %s", t.ReferenceTaskName)
		case t.PollCount != before.PollCount:
			return fmt.Errorf("a worker has task %s", t.ReferenceTaskName)
		}
	}
	def := run.WorkflowDefinition
	needed := []string{model.Value(def.FailureWorkflow)}
	for task := range def.AllTasks() {
		if task.Type == model.TypePull {
			return fmt.Errorf("task %s reads workflow messages, and Conductor does not show those that wait", task.TaskReferenceName)
		}
		if param := task.SubWorkflowParam; param != nil && param.WorkflowDefinition == nil {
			needed = append(needed, model.Value(param.Name))
		}
	}
	for _, name := range needed {
		if slices.Contains(m.Refused, name) {
			return fmt.Errorf("it may start the workflow %s, whose definition cannot be copied", name)
		}
	}
	if effect := timeoutEffect(def); effect != "" && !m.DespiteTimeouts {
		at := max(run.CreateTime, run.LastRetriedTime) + 1000*def.TimeoutSeconds
		return fmt.Errorf("its original would still time out at %s, and %s (see --despite-timeouts)", terminal.Time(at), effect)
	}
	return nil
}

func namesFile(run *model.Workflow) bool {
	payloads := []model.Object{run.Input, run.Output, run.Variables}
	for _, t := range run.Tasks {
		payloads = append(payloads, t.InputData, t.OutputData)
	}
	return slices.ContainsFunc(payloads, func(payload model.Object) bool { return bytes.Contains(payload, []byte(model.FileHandlePrefix)) })
}

// timeoutEffect says what a paused run does on Conductor when it times out, if anyone would notice.
func timeoutEffect(def *model.WorkflowDef) string {
	switch {
	case def.TimeoutSeconds <= 0 || def.TimeoutPolicy != model.TimeoutWorkflow:
	case model.Value(def.FailureWorkflow) != "":
		return "start its failure workflow on Conductor"
	case def.WorkflowStatusListenerEnabled:
		return "tell Conductor's listener so"
	}
	return ""
}
