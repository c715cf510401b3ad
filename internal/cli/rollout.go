package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

type rolloutCommands struct {
	Create createRolloutCommand `cmd:"" help:"Give a skill to the open runs of a workflow, or upgrade them."`
	Get    getRolloutCommand    `cmd:"" help:"Show a rollout's state and counts."`
	List   listRolloutsCommand  `cmd:"" help:"List the rollouts."`
	Apply  applyRolloutCommand  `cmd:"" help:"Make a dry run real."`
	Raise  raiseRolloutCommand  `cmd:"" help:"Raise a rollout's percent."`
	Pause  pauseRolloutCommand  `cmd:"" help:"Keep a rollout from changing more runs."`
	Resume resumeRolloutCommand `cmd:"" help:"Let a paused or halted rollout catch up."`
	Delete deleteRolloutCommand `cmd:"" help:"Delete a rollout. What it gave stays."`
}

// oneRollout is the arguments of a command about one rollout.
type oneRollout struct {
	Name string `arg:"" help:"The rollout's name."`
	target
}

type createRolloutCommand struct {
	oneRollout
	Workflow          string `required:"" placeholder:"NAME" help:"The workflow whose runs get the skill or the version."`
	Version           *int   `required:"" xor:"gift" placeholder:"N" help:"The version to upgrade them to."`
	Skill             string `required:"" xor:"gift" placeholder:"FILE" predictor:"file" help:"A JSON or YAML file with the skill; - is standard input."`
	Query             string `help:"Only the runs that match this search."`
	Percent           int    `default:"100" help:"Only this share of them."`
	IncludeFuture     bool   `help:"Also each new run."`
	HaltAfterFailures int    `placeholder:"N" help:"Halt, and take back what has not started, once the skill has failed this often."`
	DryRun            bool   `help:"Only count what the runs would answer."`
	Wait              bool   `help:"Return when the rollout is no longer RUNNING."`
}

func (c *createRolloutCommand) Validate() error {
	if c.Wait && c.IncludeFuture && !c.DryRun {
		return errors.New("--wait would never end with --include-future")
	}
	return nil
}

func (c *createRolloutCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	skill, err := c.readSkill(stdin)
	if err != nil {
		return err
	}
	request := model.RolloutRequest{
		Name: c.Name, WorkflowName: c.Workflow, Skill: skill, Version: c.Version, Query: c.Query, Percent: &c.Percent,
		IncludeFuture: c.IncludeFuture, HaltAfterFailures: c.HaltAfterFailures, DryRun: c.DryRun,
	}

	rollout := new(model.Rollout)
	err = c.Server.Ask(ctx, rollout, connect.Request{Method: http.MethodPost, Path: []string{"rollouts"}, Body: request})
	if err == nil && c.Wait {
		rollout, err = c.await(ctx, out)
	}
	if err != nil {
		return err
	}
	c.show(out, rollout, rollout)
	if rollout.State == model.RolloutHalted {
		return fmt.Errorf("the rollout has halted after %s", terminal.Count(rollout.Failures, "failure"))
	}
	return nil
}

// readSkill returns nil for a rollout of a version.
func (c *createRolloutCommand) readSkill(stdin io.Reader) (skill *model.Skill, err error) {
	if c.Version != nil {
		return nil, nil
	}
	skills, err := readSkills(c.Skill, stdin)
	if err != nil {
		return nil, err
	} else if len(skills) > 1 {
		return nil, fmt.Errorf("%s holds %d skills, and a rollout gives one", c.Skill, len(skills))
	}
	if err := wire.Decode(skills[0], &skill); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Skill, err)
	}
	return skill, nil
}

// await returns the rollout once it has stopped running. It outlasts a restart of the server, as the rollout does.
func (o *oneRollout) await(ctx context.Context, out *terminal.Output) (*model.Rollout, error) {
	for unreachable := false; ; {
		rollout, err := connect.NotEmpty(o.Server.Rollout(ctx, o.Name))
		switch {
		case err == nil && rollout.State != model.RolloutRunning:
			return rollout, nil
		case err != nil && !errors.Is(err, client.ErrUnavailable):
			return nil, err
		case err != nil && !unreachable:
			out.Note("%s; trying again", o.Server.Reword(ctx, err))
		}
		unreachable = err != nil
		if !backoff.Sleep(ctx, 100*time.Millisecond) {
			return nil, errors.New("interrupted before the rollout ended; it goes on")
		}
	}
}

// show prints asJSON, or else a table of rollouts.
func (t *target) show(out *terminal.Output, asJSON any, rollouts ...*model.Rollout) {
	if t.JSON {
		out.JSON(asJSON)
		return
	}
	rows := [][]string{{"ROLLOUT", "WORKFLOW", "GIVES", "PERCENT", "STATE", "FAILURES", "COUNTS"}}
	for _, r := range rollouts {
		counts := slice.Map(slices.Sorted(maps.Keys(r.Counts)), func(verdict model.SkillVerdict) string { return fmt.Sprintf("%s=%d", verdict, r.Counts[verdict]) })
		if r.DryRun {
			counts = append(counts, "(dry run)")
		}
		gives := fmt.Sprintf("version %d", model.Value(r.Version))
		if r.Skill != nil {
			gives = fmt.Sprintf("%s version %d", r.Skill.ID, r.Skill.Version)
		}
		rows = append(rows, []string{
			r.Name, r.WorkflowName, gives, strconv.Itoa(model.Value(r.Percent)),
			string(r.State), strconv.Itoa(r.Failures), strings.Join(counts, " "),
		})
	}
	out.Table(rows)
	for _, r := range rollouts {
		for _, why := range r.Reasons {
			out.Line("%s: %d %s: %s", r.Name, why.Count, why.Verdict, why.Reason)
		}
	}
}

type getRolloutCommand struct{ oneRollout }

func (c *getRolloutCommand) Run(ctx context.Context, out *terminal.Output) error {
	rollout, err := connect.NotEmpty(c.Server.Rollout(ctx, c.Name))
	if err == nil {
		c.show(out, rollout, rollout)
	}
	return err
}

type listRolloutsCommand struct{ target }

func (c *listRolloutsCommand) Run(ctx context.Context, out *terminal.Output) error {
	rollouts, err := c.Server.Rollouts(ctx)
	if err == nil {
		c.show(out, rollouts, rollouts...)
	}
	return err
}

type applyRolloutCommand struct{ oneRollout }

func (c *applyRolloutCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.Name}, out, "applied", func(ctx context.Context, name string) error {
		_, err := c.Server.ApplyRollout(ctx, name)
		return err
	})
}

type raiseRolloutCommand struct {
	oneRollout
	Percent int `arg:"" help:"The new percent."`
}

func (c *raiseRolloutCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.Name}, out, "raised", func(ctx context.Context, name string) error {
		return c.Server.RaiseRollout(ctx, name, c.Percent)
	})
}

type pauseRolloutCommand struct{ oneRollout }

func (c *pauseRolloutCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.Name}, out, "paused", c.Server.PauseRollout)
}

type resumeRolloutCommand struct{ oneRollout }

func (c *resumeRolloutCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.Name}, out, "resumed", c.Server.ResumeRollout)
}

type deleteRolloutCommand struct{ oneRollout }

func (c *deleteRolloutCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.Name}, out, "deleted", c.Server.DeleteRollout)
}
