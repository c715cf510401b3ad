package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type retryCommand struct {
	ResumeSubworkflows bool `help:"Retry inside a failed sub-workflow, in place of starting a new one."`
	severalRuns
}

func (c *retryCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.call(ctx, out, "retried", http.MethodPost, switchParameter("resumeSubworkflowTasks", c.ResumeSubworkflows), "retry")
}

type restartCommand struct {
	Latest bool `help:"Use the latest definitions, not those that the run started with."`
	severalRuns
}

func (c *restartCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.call(ctx, out, "restarted", http.MethodPost, switchParameter("useLatestDefinitions", c.Latest), "restart")
}

type rerunCommand struct {
	ID            string `arg:"" help:"The run's id."`
	From          string `placeholder:"TASK" nonempty:"" help:"A task's reference name or id. Without it, from the start."`
	Input         string `placeholder:"JSON|@FILE" help:"A new input for the run."`
	TaskInput     string `placeholder:"JSON|@FILE" help:"A new input for that task."`
	CorrelationID string `placeholder:"ID" help:"A new correlation id."`
	target
}

func (c *rerunCommand) Validate() error {
	if c.TaskInput != "" && c.From == "" {
		return errors.New("--task-input needs --from")
	}
	return nil
}

func (c *rerunCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	input, badInput := document.Payload("--input", c.Input, stdin)
	taskInput, badTaskInput := document.Payload("--task-input", c.TaskInput, stdin)
	if err := errors.Join(badInput, badTaskInput); err != nil {
		return err
	}
	return c.each(ctx, []string{c.ID}, out, "reran", func(ctx context.Context, id string) error {
		taskID, err := c.findTask(ctx)
		if err != nil {
			return err
		}
		_, err = c.Server.Send(ctx, connect.Request{Method: http.MethodPost, Path: []string{"workflow", id, "rerun"}, Body: model.RerunRequest{
			ReRunFromTaskID: taskID, WorkflowInput: input, TaskInput: taskInput, CorrelationID: optional(c.CorrelationID),
		}})
		return err
	})
}

// findTask turns a reference name into the id of its newest attempt.
func (c *rerunCommand) findTask(ctx context.Context) (string, error) {
	if c.From == "" {
		return "", nil
	}
	run, err := readRun(ctx, &c.Server, c.ID)
	if err != nil {
		return "", err
	}
	for _, task := range slices.Backward(run.Tasks) {
		if task.ReferenceTaskName == c.From {
			return task.TaskID, nil
		}
	}
	return c.From, nil // an id, which may be that of a task in a sub-workflow
}
