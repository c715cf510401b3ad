package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type getCommand struct {
	ID string `arg:"" help:"The run's id."`
	target
}

func (c *getCommand) Run(ctx context.Context, out *terminal.Output) error {
	run, err := readRun(ctx, &c.Server, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(run)
		return nil
	}
	out.Table(slices.DeleteFunc([][]string{
		{"Run", run.WorkflowID},
		{"Workflow", fmt.Sprintf("%s version %d", run.WorkflowName, run.WorkflowVersion)},
		{"Status", string(run.Status)},
		{"Compensation", string(run.Compensation)},
		{"Reason", run.ReasonForIncompletion},
		{"Started", terminal.Time(run.StartTime)},
		{"Took", terminal.Took(run.StartTime, run.EndTime)},
		{"Correlation id", model.Value(run.CorrelationID)},
		{"Partition", run.Partition},
		{"Parent", run.ParentWorkflowID + inNamespace(run.ParentNamespace)},
		{"Labels", labelText(run.Labels)},
		{"Tokens", tokenText(run)},
		{"Input", preview(run.Input)},
		{"Output", preview(run.Output)},
		{"Variables", preview(run.Variables)},
	}, func(row []string) bool { return row[1] == "" }))

	rows := [][]string{{"TASK", "TYPE", "STATUS", "ATTEMPT", "TOOK", "DETAIL"}}
	for _, task := range run.Tasks {
		rows = append(rows, []string{
			task.ReferenceTaskName, task.TaskType, string(task.Status), strconv.Itoa(task.RetryCount + 1),
			terminal.Took(task.ScheduledTime, task.EndTime), detail(task),
		})
	}
	out.Line("")
	out.Table(rows)
	for _, wait := range waitsOf(run, c.Server.Address) {
		out.Note("%s", wait)
	}
	return nil
}

// readRun returns a run with its tasks.
func readRun(ctx context.Context, server *connect.Server, id string) (*model.Workflow, error) {
	run, err := server.Workflow(ctx, id)
	if errors.Is(err, client.ErrNotFound) && !errors.As(err, new(*client.Error)) { // the id was the name of another route, such as "search"
		return nil, fmt.Errorf("no run has the id %q", id)
	}
	return run, server.Reword(ctx, err)
}

func tokenText(run *model.Workflow) string {
	used := run.TokenUsage
	if used.TotalTokens == 0 {
		return ""
	}
	text := fmt.Sprintf("%d (%d prompt, %d completion)", used.TotalTokens, used.PromptTokens, used.CompletionTokens)
	if def := run.WorkflowDefinition; def != nil && def.MaxTokens > 0 {
		text += fmt.Sprintf(", with a budget of %d", def.MaxTokens)
	}
	return text
}

func labelText(labels map[string]string) string {
	return strings.Join(slice.Map(slices.Sorted(maps.Keys(labels)), func(key string) string { return key + "=" + labels[key] }), ", ")
}

// previewLength is in characters. --json has the whole of everything.
const previewLength = 200

func preview(object model.Object) string {
	if object.Empty() {
		return ""
	}
	text := fmt.Sprintf("%.*s", previewLength, object)
	if len(text) < len(object) {
		text += "... (--json shows all)"
	}
	return text
}

func inNamespace(name string) string {
	if name == "" {
		return ""
	}
	return " in " + name
}

func detail(task *model.Task) string {
	switch {
	case task.Undone && task.Status == model.TaskCompleted && task.SubWorkflowID == "":
		return "undone"
	case task.SubWorkflowID != "":
		return "run " + task.SubWorkflowID + inNamespace(task.SubWorkflowNamespace)
	case task.Status.Terminal() && task.Status != model.TaskCompleted:
		return task.ReasonForIncompletion
	case task.Status == model.TaskInProgress && task.WorkerID != "":
		return "worker " + task.WorkerID
	default:
		return ""
	}
}
