package cli

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type providersCommand struct{ target }

func (c *providersCommand) Run(ctx context.Context, out *terminal.Output) error {
	providers, err := c.Server.Providers(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(providers)
		return nil
	}
	rows := [][]string{{"PROVIDER", "PROTOCOL", "STATE", "ADDRESS"}}
	for _, p := range providers {
		state := "not configured"
		if p.Reachable != nil && !*p.Reachable {
			state = "unreachable"
		} else if p.Configured {
			state = "configured"
		}
		rows = append(rows, []string{p.Name, p.Protocol, state, p.BaseURL})
	}
	out.Table(rows)
	return nil
}

type tokensCommand struct {
	Workflow string        `arg:"" optional:"" help:"Only this workflow."`
	Since    time.Duration `type:"duration" default:"24h" placeholder:"AGE" help:"The runs started within this long, such as 2h or 7d."`
	target
}

func (c *tokensCommand) Run(ctx context.Context, out *terminal.Output) error {
	stats, err := connect.NotEmpty(c.Server.Tokens(ctx, time.Now().Add(-c.Since), c.Workflow))
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(stats)
		return nil
	}
	row := func(name string, runs int64, used model.TokenUsage) []string {
		count := func(n int64) string { return strconv.FormatInt(n, 10) }
		return []string{name, count(runs), count(used.PromptTokens), count(used.CompletionTokens), count(used.TotalTokens)}
	}
	rows, runs := [][]string{{"WORKFLOW", "RUNS", "PROMPT", "COMPLETION", "TOTAL"}}, int64(0)
	for _, workflow := range stats.Workflows {
		rows, runs = append(rows, row(workflow.Name, workflow.Runs, workflow.TokenUsage)), runs+workflow.Runs
	}
	out.Table(append(rows, row("(all)", runs, stats.TokenUsage)))
	return nil
}

type conversationCommand struct {
	ID  string `arg:"" help:"The run's id."`
	Ref string `arg:"" optional:"" help:"The reference name of a chat or text task, such as chat__3. By default, the run's last."`
	target
}

func (c *conversationCommand) Run(ctx context.Context, out *terminal.Output) error {
	run, err := readRun(ctx, &c.Server, c.ID)
	if err != nil {
		return err
	}
	var taskID string
	for _, task := range run.Tasks {
		asks := task.TaskType == model.TypeLLMChatComplete || task.TaskType == model.TypeLLMTextComplete
		if asks && (c.Ref == "" || task.ReferenceTaskName == c.Ref || task.WorkflowTask != nil && task.WorkflowTask.TaskReferenceName == c.Ref) {
			taskID = task.TaskID
		}
	}
	if taskID == "" {
		return fmt.Errorf("run %s has no such chat or text task", c.ID)
	}
	talk, err := connect.NotEmpty(c.Server.Conversation(ctx, taskID))
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(talk)
		return nil
	}
	if talk.Reply != nil {
		talk.Messages = append(talk.Messages, *talk.Reply)
	}
	for _, m := range talk.Messages {
		showMessage(out, m)
	}
	return nil
}

func showMessage(out *terminal.Output, m model.ConversationMessage) {
	speaker := m.Role
	if m.Name != "" {
		speaker += " " + m.Name
	}
	if m.Text != "" {
		out.Line("%s: %s", speaker, m.Text)
	} else if len(m.Media)+len(m.ToolCalls) == 0 { // or an empty reply would look like one that has not come
		out.Line("%s says nothing", speaker)
	}
	for _, entry := range m.Media {
		out.Line("%s attaches %.200s", speaker, entry)
	}
	for _, call := range m.ToolCalls {
		out.Line("%s calls %s %s", speaker, call.Name, call.Arguments)
	}
}
