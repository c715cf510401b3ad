package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

const maxSkillsPerList = 10_000

// PrepareSkills decodes, validates and compiles skills for decider.AddSkills, with today's task definitions.
// A bad one is returned with its Invalid set: the error is the store's.
func (ps *Plans) PrepareSkills(ctx context.Context, documents ...model.Raw) ([]*decider.Skill, error) {
	skills, prepared := make([]*model.Skill, len(documents)), make([]*decider.Skill, len(documents))
	for i, document := range documents {
		skills[i] = new(model.Skill)
		if err := wire.Decode(document, skills[i]); err != nil {
			skills[i] = identify(document)
			prepared[i] = &decider.Skill{Skill: skills[i], Invalid: err.Error()}
		}
	}
	violations, err := ps.catalog.ValidateSkills(ctx, skills)
	if err != nil {
		return nil, err
	}
	view, err := ps.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	for i, skill := range skills {
		switch {
		case prepared[i] != nil:
		case len(violations[i]) > 0:
			prepared[i] = &decider.Skill{Skill: skill, Invalid: violations[i].Error()}
		default:
			if prepared[i], err = decider.PrepareSkill(skill, registry{ctx, view}, plan.Compile); err != nil {
				return nil, err
			}
		}
	}
	return prepared, nil
}

// identify reads as much of a malformed skill's id and version as it can, for its answer.
func identify(document model.Raw) *model.Skill {
	var name struct {
		ID string `json:"id"`
	}
	var number struct {
		Version int `json:"version"`
	}
	_, _ = wire.Decode(document, &name), wire.Decode(document, &number)
	return &model.Skill{ID: name.ID, Version: number.Version}
}

// AddSkills takes each skill as JSON, so that one that does not decode is INVALID alone.
func (e *Engine) AddSkills(ctx context.Context, id string, documents []model.Raw, sender string) ([]model.SkillAnswer, error) {
	if len(documents) == 0 || len(documents) > maxSkillsPerList {
		return nil, fault.Invalid("a list holds from 1 to %d skills, not %d", maxSkillsPerList, len(documents))
	}
	skills, err := e.Plans.PrepareSkills(ctx, documents...)
	if err != nil {
		return nil, err
	}
	command := &decider.AddSkills{Skills: skills, Sender: state.Sender{Name: sender}, Strict: true}
	if err := e.mailboxes.command(ctx, id, command); err != nil {
		return nil, err
	}
	return command.Answers, nil
}

// Misfit says why the runs of a workflow's latest version would find a skill INVALID, or "".
func (ps *Plans) Misfit(ctx context.Context, skill *decider.Skill, workflow string) (string, error) {
	latest, err := ps.latest(ctx, workflow)
	if err != nil {
		return "", err
	}
	return skill.WhyInvalid(latest.Plan), nil
}
