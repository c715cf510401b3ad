package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type skillCommands struct {
	Add    addSkillsCommand   `cmd:"" help:"Give a run the skills in files, in one transaction."`
	Remove removeSkillCommand `cmd:"" help:"Take a skill that has not started out of a run."`
	List   listSkillsCommand  `cmd:"" help:"List a run's skills."`
}

type addSkillsCommand struct {
	ID    string   `arg:"" help:"The run's id."`
	Files []string `arg:"" name:"file" predictor:"file" help:"JSON or YAML files, each with a skill or several; - is standard input."`
	target
}

func (c *addSkillsCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	var skills []model.Raw
	for _, file := range c.Files {
		more, err := readSkills(file, stdin)
		if err != nil {
			return err
		}
		skills = append(skills, more...)
	}
	return c.addSkills(ctx, out, c.ID, skills)
}

func readSkills(file string, stdin io.Reader) (skills []model.Raw, err error) {
	documents, err := document.Read(file, stdin)
	for _, whole := range documents {
		for _, item := range whole.Items() {
			skill, err := item.JSON()
			if err != nil {
				return nil, err
			}
			skills = append(skills, skill)
		}
	}
	if err == nil && skills == nil {
		err = fmt.Errorf("%s holds no skill", file)
	}
	return skills, err
}

func (t *target) addSkills(ctx context.Context, out *terminal.Output, id string, skills any) error {
	var answers []model.SkillAnswer
	if err := t.Server.Ask(ctx, &answers, connect.Request{Method: http.MethodPost, Path: []string{"workflow", id, "skills"}, Body: skills}); err != nil {
		return err
	}
	if t.JSON {
		out.JSON(answers)
	}
	var refusals []error
	for _, answer := range answers {
		if refusal := refusalOf(answer); refusal != nil {
			refusals = append(refusals, refusal)
		} else if !t.JSON {
			out.Line("%s %s version %d", answer.Verdict, answer.ID, answer.Version)
		}
	}
	return errors.Join(refusals...)
}

// refusalOf is nil if the run has what was sent.
func refusalOf(answer model.SkillAnswer) error {
	if answer.Verdict.Accepted() || answer.Verdict == model.SkillDuplicate {
		return nil
	}
	return fmt.Errorf("%s %s version %d: %s", answer.Verdict, answer.ID, answer.Version, answer.Reason)
}

type removeSkillCommand struct {
	ID      string `arg:"" help:"The run's id."`
	Skill   string `arg:"" help:"The skill's id."`
	Version int    `required:"" placeholder:"N" help:"The removal's version, higher than the skill's."`
	target
}

func (c *removeSkillCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.addSkills(ctx, out, c.ID, model.Skill{ID: c.Skill, Version: c.Version, Remove: true})
}

type listSkillsCommand struct {
	ID string `arg:"" help:"The run's id."`
	target
}

func (c *listSkillsCommand) Run(ctx context.Context, out *terminal.Output) error {
	skills, err := c.Server.Skills(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(skills)
		return nil
	}
	rows := [][]string{{"SKILL", "VERSION", "STATE", "PLACE", "SENT", "BY"}}
	for _, skill := range skills {
		anchor := ""
		if skill.Before != "" {
			anchor = "before " + skill.Before
		} else if skill.After != "" {
			anchor = "after " + skill.After
		}
		rows = append(rows, []string{skill.ID, strconv.Itoa(skill.Version), string(skill.State), anchor, terminal.Time(skill.Time), skill.Sender})
	}
	out.Table(rows)
	return nil
}
