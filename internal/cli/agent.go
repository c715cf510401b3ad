package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

type agentCommands struct {
	Deploy  deployAgentCommand  `cmd:"" help:"Register the agent in a file, or replace the one of its name."`
	Compile compileAgentCommand `cmd:"" help:"Print the workflow definition that an agent's file stands for."`
	List    listAgentsCommand   `cmd:"" help:"List the deployed agents."`
	Get     getAgentCommand     `cmd:"" help:"Print an agent's config."`
	Delete  deleteAgentCommand  `cmd:"" help:"Remove agents. Their runs go on."`
	Start   startAgentCommand   `cmd:"" help:"Start a deployed agent, and print the id of its run."`
	Status  agentStatusCommand  `cmd:"" help:"Show how an agent's run stands, and what it waits for."`
	Watch   watchAgentCommand   `cmd:"" help:"Show the events of an agent's run until it ends."`
	Respond respondCommand      `cmd:"" help:"Answer the approval or the question that a run waits at."`
	Signal  signalAgentCommand  `cmd:"" help:"Show the model a message in its next turn."`
	Stop    stopAgentCommand    `cmd:"" help:"End the loops of runs after their present turn."`
}

type agentFile struct {
	File string `arg:"" predictor:"file" help:"The agent's config, as JSON or YAML, or - for standard input."`
}

func (f agentFile) read(stdin io.Reader) (model.Object, error) {
	return document.Payload("an agent's file", "@"+f.File, stdin)
}

type agentRun struct {
	ID string `arg:"" help:"The id of the agent's run."`
	target
}

type deployAgentCommand struct {
	agentFile
	target
}

func (c *deployAgentCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	config, err := c.read(stdin)
	if err != nil {
		return err
	}
	receipt, err := c.Server.DeployAgent(ctx, config)
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(receipt)
	default:
		out.Line("deployed %s", receipt.AgentName)
		noteWorkers(out, receipt)
	}
	return nil
}

func noteWorkers(out *terminal.Output, receipt model.AgentReceipt) {
	if len(receipt.RequiredWorkers) > 0 {
		out.Note("it needs workers for %s", strings.Join(receipt.RequiredWorkers, ", "))
	}
}

type compileAgentCommand struct {
	agentFile
	target
}

func (c *compileAgentCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	config, err := c.read(stdin)
	if err != nil {
		return err
	}
	compiled, err := c.Server.CompileAgent(ctx, config)
	if err == nil {
		out.JSON(compiled.WorkflowDef)
	}
	return err
}

type listAgentsCommand struct{ target }

func (c *listAgentsCommand) Run(ctx context.Context, out *terminal.Output) error {
	agents, err := c.Server.Agents(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(agents)
		return nil
	}
	rows := [][]string{{"NAME", "VERSION", "DEPLOYED", "DESCRIPTION"}}
	for _, a := range agents {
		rows = append(rows, []string{a.Name, strconv.Itoa(a.Version), terminal.Time(cmp.Or(a.UpdateTime, a.CreateTime)), fmt.Sprintf("%.100s", a.Description)})
	}
	out.Table(rows)
	return nil
}

type getAgentCommand struct {
	Name string `arg:"" help:"The agent's name."`
	target
}

func (c *getAgentCommand) Run(ctx context.Context, out *terminal.Output) error {
	config, err := c.Server.Agent(ctx, c.Name)
	if err == nil {
		out.JSON(config)
	}
	return err
}

type deleteAgentCommand struct {
	Names []string `arg:"" name:"name" help:"The agents' names."`
	target
}

func (c *deleteAgentCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.Names, out, "deleted", c.Server.DeleteAgent)
}

type startAgentCommand struct {
	Name           string `arg:"" help:"The agent's name."`
	Prompt         string `arg:"" help:"What it is asked."`
	Context        string `placeholder:"JSON|@FILE" help:"The state that its tools start with. The model sees it too."`
	Model          string `placeholder:"PROVIDER/MODEL" help:"A model in place of the config's."`
	IdempotencyKey string `placeholder:"KEY" help:"Start no second run with this key."`
	Watch          bool   `help:"Show the run's events until it ends."`
	target
}

func (c *startAgentCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	state, err := document.Payload("--context", c.Context, stdin)
	if err != nil {
		return err
	}
	receipt, err := c.Server.StartAgent(ctx, model.AgentRequest{Name: c.Name, Prompt: c.Prompt, Context: state, Model: c.Model, IdempotencyKey: c.IdempotencyKey})
	switch {
	case err != nil:
		return err
	case c.Watch:
		out.Note("started %s", receipt.ExecutionID)
		return c.watchAgent(ctx, out, receipt.ExecutionID)
	case c.JSON:
		out.JSON(receipt)
	default:
		out.Line("%s", receipt.ExecutionID)
	}
	return nil
}

type agentStatusCommand struct{ agentRun }

func (c *agentStatusCommand) Run(ctx context.Context, out *terminal.Output) error {
	status, err := c.Server.AgentStatus(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(status)
	case status.IsWaiting:
		out.Line("%s waits: %s", status.AgentName, describePending(status.PendingTool))
	default:
		out.Line("%s", strings.TrimSpace(fmt.Sprintf("%s is %s. %s", status.AgentName, status.Status, cmp.Or(resultIn(status.Output), status.ReasonForIncompletion))))
	}
	return nil
}

func resultIn(output model.Object) string {
	result, _ := jsonv.Member(jsonv.NewDoc(output), "result")
	return step.Text(result)
}

func describePending(pending *model.PendingTool) string {
	parts := []string{cmp.Or(pending.Title, pending.TaskRefName)}
	for _, call := range pending.ToolCalls {
		parts = append(parts, call.Name+string(call.Args))
	}
	if pending.Content != nil {
		parts = append(parts, string(pending.Content))
	}
	return strings.Join(append(parts, "(task "+pending.TaskID+")"), " ")
}

type watchAgentCommand struct{ agentRun }

func (c *watchAgentCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.watchAgent(ctx, out, c.ID)
}

// watchAgent fails if the run does.
func (t *target) watchAgent(ctx context.Context, out *terminal.Output, id string) error {
	for event, err := range t.Server.AgentEvents(ctx, id, 0) {
		switch {
		case err != nil:
			return err
		case t.JSON:
			out.JSON(event)
		case event.Type != model.AgentError:
			out.Line("%-14s %s", event.Type, describeEvent(event))
		}
		if event.Type == model.AgentError {
			return errors.New(event.Content)
		}
	}
	return nil
}

func describeEvent(event model.AgentEvent) string {
	switch event.Type {
	case model.AgentWaiting:
		return describePending(event.PendingTool)
	case model.AgentDone:
		return cmp.Or(resultIn(event.Output), string(event.Output))
	}
	return strings.TrimSpace(fmt.Sprintf("%s %.500s", event.ToolName+event.Target+event.GuardrailName, event.Content+string(event.Args)+string(event.Result)))
}

type respondCommand struct {
	agentRun
	Approve bool   `xor:"answer" required:"" help:"Let the agent go on."`
	Reject  bool   `xor:"answer" required:"" help:"End the run without what it has asked for."`
	Message string `xor:"answer" required:"" placeholder:"TEXT" help:"The answer to a question."`
	Reason  string `help:"Why, with --approve or --reject."`
	Task    string `placeholder:"ID" nonempty:"" help:"Answer only this task, as status shows it."`
}

func (c *respondCommand) Run(ctx context.Context, out *terminal.Output) error {
	answer := map[string]any{"approved": c.Approve, "reason": c.Reason}
	if !c.Approve && !c.Reject {
		answer = map[string]any{"message": c.Message}
	}
	return c.each(ctx, []string{c.ID}, out, "answered", func(ctx context.Context, id string) error { return c.Server.RespondToAgent(ctx, id, c.Task, answer) })
}

type signalAgentCommand struct {
	agentRun
	Message string `arg:"" help:"What the model is told."`
}

func (c *signalAgentCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.ID}, out, "signalled", func(ctx context.Context, id string) error { return c.Server.SignalAgent(ctx, id, c.Message) })
}

type stopAgentCommand struct {
	IDs []string `arg:"" name:"id" help:"The ids of the runs."`
	target
}

func (c *stopAgentCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.IDs, out, "stopping", c.Server.StopAgent)
}
