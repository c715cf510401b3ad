package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

type runCommand struct {
	File    string        `arg:"" predictor:"file" help:"A JSON or YAML file, or - for standard input. Its first workflow is run."`
	Input   string        `placeholder:"JSON|@FILE" help:"The workflow's input."`
	Name    string        `help:"The workflow to run, if not the first."`
	With    []string      `placeholder:"PATH" sep:"none" predictor:"file" help:"More files or folders to register: task definitions, sub-workflows and event handlers."`
	Timeout time.Duration `type:"duration" default:"5m" help:"Give up after this long; 0 is never."`
	JSON    bool          `help:"Print the whole run as JSON; the steps go to standard error."`
	settings.Databases
	settings.Scripts
}

func (c *runCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	input, err := document.Payload("--input", c.Input, stdin)
	if err != nil {
		return err
	}
	definitions, err := definition.Load(append([]string{c.File}, c.With...), stdin)
	if err != nil {
		return err
	}
	workflow, err := c.choose(definitions)
	if err != nil {
		return err
	}
	return c.withPrivateServer(ctx, out, func(private *connect.Server) error {
		if err := register(ctx, private, definition.WithoutTriggers(definitions), out); err != nil {
			return err
		}
		id, err := startRun(ctx, private, model.StartWorkflowRequest{Name: workflow.Name, Version: &workflow.Version, Input: input})
		if err != nil {
			return err
		}
		return watch(ctx, private, out, id, c.Timeout, c.JSON)
	})
}

func register(ctx context.Context, private *connect.Server, definitions []*definition.Definition, out *terminal.Output) error {
	plan, err := definition.NewPlan(ctx, private, definitions)
	if err != nil {
		return err
	}
	noteFindings(plan.Findings, out)
	if refused := plan.Count(definition.Refused); refused > 0 {
		return fmt.Errorf("nothing was run: %s refused", terminal.Count(refused, "definition"))
	}
	return plan.Apply(ctx, private, func(definition.Change) {})
}

func (c *runCommand) choose(definitions []*definition.Definition) (*model.WorkflowDef, error) {
	for _, d := range definitions {
		if workflow, ok := d.Value.(*model.WorkflowDef); ok && (c.Name == "" || c.Name == workflow.Name) {
			return workflow, nil
		}
	}
	if c.Name != "" {
		return nil, fmt.Errorf("%s: no workflow is named %q", c.File, c.Name)
	}
	return nil, fmt.Errorf("%s: there is no workflow to run in it", c.File)
}

// withPrivateServer calls use with a server that leaves nothing behind.
func (c *runCommand) withPrivateServer(ctx context.Context, out *terminal.Output, use func(*connect.Server) error) error {
	data, err := os.MkdirTemp("", "attacca-run-")
	if err != nil {
		return fmt.Errorf("make a temporary data folder: %w", err)
	}
	defer os.RemoveAll(data)

	node, err := server.Open(ctx, server.Config{
		Listen: "127.0.0.1:0", Data: data, Logger: settings.Server{LogLevel: "error"}.NewLogger(out.Stderr()),
		Connections: c.Connections, AllowEnv: c.AllowEnv, Python: c.Python, ScriptTimeout: c.ScriptTimeout, ScriptMemory: c.ScriptMemory,
	})
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- node.Run(serving) }()

	private, err := connect.To(node.URL())
	if err == nil {
		err = use(private)
		private.Close()
	}
	stop()
	return errors.Join(err, <-stopped)
}
