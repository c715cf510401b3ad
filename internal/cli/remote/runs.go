package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/console"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/follow"
	"github.com/attacca-engine/attacca/model"
)

type startCommand struct {
	Name                string                    `arg:"" help:"The workflow's name."`
	Version             *int                      `placeholder:"N" help:"Its version, if not the latest."`
	Input               string                    `placeholder:"JSON|@FILE" help:"The run's input."`
	CorrelationID       string                    `placeholder:"ID" help:"An id of your own to find the run by."`
	Priority            int                       `placeholder:"N" help:"From 0 to 99; higher goes first."`
	Domain              map[string]string         `mapsep:"none" placeholder:"TASK=DOMAIN" help:"Queue a task type, or *, in a domain."`
	Label               map[string]string         `mapsep:"none" placeholder:"KEY=VALUE" help:"Give the run a label."`
	IdempotencyKey      string                    `placeholder:"KEY" help:"Start no second run with this key."`
	IdempotencyStrategy model.IdempotencyStrategy `enum:"FAIL,RETURN_EXISTING,FAIL_ON_RUNNING" default:"FAIL" help:"What a used key does: ${enum}."`
	Watch               bool                      `help:"Show the run's steps until it ends."`
	Timeout             time.Duration             `type:"duration" placeholder:"TIME" help:"With --watch, stop watching after this long."`
	Target
}

func (c *startCommand) Validate() error {
	if c.Timeout > 0 && !c.Watch {
		return errors.New("--timeout needs --watch")
	}
	return nil
}

func (c *startCommand) Run(ctx context.Context, stdin io.Reader, out *console.Console) error {
	input, err := document.Payload("--input", c.Input, stdin)
	if err != nil {
		return err
	}
	id, err := c.Server.Start(ctx, model.StartWorkflowRequest{
		Name: c.Name, Version: c.Version, Input: input, CorrelationID: optional(c.CorrelationID), Priority: c.Priority,
		TaskToDomain: c.Domain, IdempotencyKey: c.IdempotencyKey, IdempotencyStrategy: c.IdempotencyStrategy, Labels: c.Label,
	})
	switch {
	case err != nil:
		return err
	case c.Watch:
		out.Note("started %s", id)
		return follow.Run(ctx, &c.Server, out, id, follow.Options{Timeout: c.Timeout, JSON: c.JSON})
	case c.JSON:
		out.JSON(map[string]string{"workflowId": id})
	default:
		out.Line("%s", id)
	}
	return nil
}

type watchCommand struct {
	ID      string        `arg:"" help:"The run's id."`
	Timeout time.Duration `type:"duration" placeholder:"TIME" help:"Stop watching after this long. The run goes on."`
	Target
}

func (c *watchCommand) Run(ctx context.Context, out *console.Console) error {
	return follow.Run(ctx, &c.Server, out, c.ID, follow.Options{Timeout: c.Timeout, JSON: c.JSON})
}

type getCommand struct {
	ID string `arg:"" help:"The run's id."`
	Target
}

func (c *getCommand) Run(ctx context.Context, out *console.Console) error {
	run, err := c.Server.Run(ctx, c.ID)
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
		{"Reason", run.ReasonForIncompletion},
		{"Started", console.Time(run.StartTime)},
		{"Took", console.Took(run.StartTime, run.EndTime)},
		{"Correlation id", model.Value(run.CorrelationID)},
		{"Parent", run.ParentWorkflowID},
		{"Labels", labelText(run.Labels)},
		{"Input", preview(run.Input)},
		{"Output", preview(run.Output)},
		{"Variables", preview(run.Variables)},
	}, func(row []string) bool { return row[1] == "" }))

	rows := [][]string{{"TASK", "TYPE", "STATUS", "ATTEMPT", "TOOK", "DETAIL"}}
	for _, task := range run.Tasks {
		rows = append(rows, []string{
			task.ReferenceTaskName, task.TaskType, string(task.Status), strconv.Itoa(task.RetryCount + 1),
			console.Took(task.ScheduledTime, task.EndTime), detail(task),
		})
	}
	out.Line("")
	out.Table(rows)
	for _, wait := range follow.Waits(run, c.Server.Address()) {
		out.Note("%s", wait)
	}
	return nil
}

func labelText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ", ")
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

func detail(task *model.Task) string {
	switch {
	case task.SubWorkflowID != "":
		return "run " + task.SubWorkflowID
	case task.Status.Terminal() && task.Status != model.TaskCompleted:
		return task.ReasonForIncompletion
	case task.Status == model.TaskInProgress && task.WorkerID != "":
		return "worker " + task.WorkerID
	default:
		return ""
	}
}
