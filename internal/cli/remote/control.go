package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/cli/api"
	"github.com/attacca-engine/attacca/internal/cli/console"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/model"
)

// Several is the arguments of a command that does the same to each of some runs.
type Several struct {
	IDs []string `arg:"" name:"id" help:"The ids of runs."`
	Target
}

// each goes on past a run that refuses, and fails if any did. Past is the verb for the report.
func (t *Target) each(ids []string, out *console.Console, past string, act func(id string) error) error {
	result := model.BulkResponse{BulkErrorResults: map[string]string{}}
	var failures []error
	for _, id := range ids {
		if err := act(id); err != nil {
			result.BulkErrorResults[id] = err.Error()
			failures = append(failures, fmt.Errorf("%s: %w", id, err))
			continue
		}
		result.BulkSuccessfulResults = append(result.BulkSuccessfulResults, id)
		if !t.JSON {
			out.Line("%s %s", past, id)
		}
	}
	if t.JSON {
		out.JSON(result)
	}
	return errors.Join(failures...)
}

// call makes the same request of each run, at /workflow/ID and then the rest of the path.
func (s *Several) call(ctx context.Context, out *console.Console, past, method string, query url.Values, rest ...string) error {
	return s.each(s.IDs, out, past, func(id string) error {
		_, err := s.Server.Do(ctx, api.Request{Method: method, Path: append([]string{"workflow", id}, rest...), Query: query})
		return err
	})
}

func switchParameter(name string, on bool) url.Values {
	return url.Values{name: {strconv.FormatBool(on)}}
}

type pauseCommand struct{ Several }

func (c *pauseCommand) Run(ctx context.Context, out *console.Console) error {
	return c.call(ctx, out, "paused", http.MethodPut, nil, "pause")
}

type resumeCommand struct{ Several }

func (c *resumeCommand) Run(ctx context.Context, out *console.Console) error {
	return c.call(ctx, out, "resumed", http.MethodPut, nil, "resume")
}

type terminateCommand struct {
	Reason          string `help:"Why; it is kept with the run."`
	FailureWorkflow bool   `help:"Also start the workflow's failure workflow."`
	Several
}

func (c *terminateCommand) Run(ctx context.Context, out *console.Console) error {
	query := switchParameter("triggerFailureWorkflow", c.FailureWorkflow)
	query.Set("reason", c.Reason)
	return c.call(ctx, out, "terminated", http.MethodDelete, query)
}

type retryCommand struct {
	ResumeSubworkflows bool `help:"Retry inside a failed sub-workflow, in place of starting a new one."`
	Several
}

func (c *retryCommand) Run(ctx context.Context, out *console.Console) error {
	return c.call(ctx, out, "retried", http.MethodPost, switchParameter("resumeSubworkflowTasks", c.ResumeSubworkflows), "retry")
}

type restartCommand struct {
	Latest bool `help:"Use the latest definitions, not those that the run started with."`
	Several
}

func (c *restartCommand) Run(ctx context.Context, out *console.Console) error {
	return c.call(ctx, out, "restarted", http.MethodPost, switchParameter("useLatestDefinitions", c.Latest), "restart")
}

type resetCallbacksCommand struct{ Several }

func (c *resetCallbacksCommand) Run(ctx context.Context, out *console.Console) error {
	return c.call(ctx, out, "reset the callbacks of", http.MethodPost, nil, "resetcallbacks")
}

type removeCommand struct {
	Force       bool `help:"Terminate and remove a run that has not ended."`
	KeepSummary bool `help:"Leave the run's summary in lists and searches."`
	Several
}

func (c *removeCommand) Run(ctx context.Context, out *console.Console) error {
	return c.each(c.IDs, out, "removed", func(id string) error {
		var run model.RunState
		if err := c.Server.Get(ctx, &run, nil, "workflow", id, "status"); err != nil {
			return err
		}
		route := "remove"
		if !run.Status.Terminal() {
			if !c.Force {
				return fmt.Errorf("the run is %s; terminate it first, or add --force", run.Status)
			}
			route = "terminate-remove"
		}
		_, err := c.Server.Do(ctx, api.Request{
			Method: http.MethodDelete, Path: []string{"workflow", id, route}, Query: switchParameter("archiveWorkflow", c.KeepSummary),
		})
		return err
	})
}

type rerunCommand struct {
	ID            string `arg:"" help:"The run's id."`
	From          string `placeholder:"TASK" help:"A task's reference name or id. Without it, from the start."`
	Input         string `placeholder:"JSON|@FILE" help:"A new input for the run."`
	TaskInput     string `placeholder:"JSON|@FILE" help:"A new input for that task."`
	CorrelationID string `placeholder:"ID" help:"A new correlation id."`
	Target
}

func (c *rerunCommand) Validate() error {
	if c.TaskInput != "" && c.From == "" {
		return errors.New("--task-input needs --from")
	}
	return nil
}

func (c *rerunCommand) Run(ctx context.Context, stdin io.Reader, out *console.Console) error {
	input, badInput := document.Payload("--input", c.Input, stdin)
	taskInput, badTaskInput := document.Payload("--task-input", c.TaskInput, stdin)
	if err := errors.Join(badInput, badTaskInput); err != nil {
		return err
	}
	return c.each([]string{c.ID}, out, "reran", func(id string) error {
		taskID, err := c.findTask(ctx)
		if err != nil {
			return err
		}
		_, err = c.Server.Do(ctx, api.Request{Method: http.MethodPost, Path: []string{"workflow", id, "rerun"}, Body: model.RerunRequest{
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
	run, err := c.Server.Run(ctx, c.ID)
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

type skipCommand struct {
	ID     string `arg:"" help:"The run's id."`
	Task   string `arg:"" help:"The task's reference name."`
	Input  string `placeholder:"JSON|@FILE" help:"The input that later tasks read from it."`
	Output string `placeholder:"JSON|@FILE" help:"The output that later tasks read from it."`
	Target
}

func (c *skipCommand) Run(ctx context.Context, stdin io.Reader, out *console.Console) error {
	input, badInput := document.Payload("--input", c.Input, stdin)
	output, badOutput := document.Payload("--output", c.Output, stdin)
	if err := errors.Join(badInput, badOutput); err != nil {
		return err
	}
	return c.each([]string{c.ID}, out, "skipped "+c.Task+" in", func(id string) error {
		_, err := c.Server.Do(ctx, api.Request{
			Method: http.MethodPut, Path: []string{"workflow", id, "skiptask", c.Task},
			Body: model.SkipTaskRequest{TaskInput: input, TaskOutput: output},
		})
		return err
	})
}

type signalCommand struct {
	ID     string `arg:"" help:"The run's id."`
	Task   string `placeholder:"REF" help:"The open task to end, of any type. Without it, the first open WAIT, also in a sub-workflow."`
	Status string `enum:"COMPLETED,FAILED,FAILED_WITH_TERMINAL_ERROR" default:"COMPLETED" help:"How it ends: ${enum}."`
	Output string `placeholder:"JSON|@FILE" help:"The task's output."`
	Target
}

func (c *signalCommand) Run(ctx context.Context, stdin io.Reader, out *console.Console) error {
	output, err := document.Payload("--output", c.Output, stdin)
	if err != nil {
		return err
	}
	return c.each([]string{c.ID}, out, "signalled", func(id string) error {
		request := api.Request{Method: http.MethodPost, Path: []string{"tasks", id, c.Task, c.Status}, Body: output}
		if c.Task == "" { // of the two signal routes, only the one that waits says when there is no WAIT
			request.Path, request.Query = []string{"tasks", id, c.Status, "signal", "sync"}, url.Values{"timeoutMillis": {"1"}}
		}
		reply, err := c.Server.Do(ctx, request)
		if err == nil && len(reply) == 0 {
			return fmt.Errorf("no open task has the reference name %q", c.Task)
		}
		return err
	})
}
