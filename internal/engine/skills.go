package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

var _ service.Skills = (*Engine)(nil)

const maxSkillsPerList = 10_000

// PrepareSkills decodes, validates and compiles skills for decider.AddSkills, with today's task definitions.
// A bad one is returned with its Invalid set: the error is the store's.
func (e *Engine) PrepareSkills(ctx context.Context, documents ...model.Raw) ([]*decider.Skill, error) {
	skills, prepared := make([]*model.Skill, len(documents)), make([]*decider.Skill, len(documents))
	for i, document := range documents {
		skills[i] = new(model.Skill)
		if err := wire.Decode(document, skills[i]); err != nil {
			skills[i] = identify(document)
			prepared[i] = &decider.Skill{Skill: skills[i], Invalid: err.Error()}
		}
	}
	violations, err := e.Catalog.ValidateSkills(ctx, skills)
	if err != nil {
		return nil, err
	}
	view, err := e.Catalog.Fresh(ctx)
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

// StorePlan implements decider.World.
func (w *world) StorePlan(p *plan.Plan) (*plan.Plan, error) {
	return w.introduce(w.e.remembered(p)), nil
}

// AddSkills implements service.Skills.
func (e *Engine) AddSkills(ctx context.Context, id string, documents []model.Raw, sender string) ([]model.SkillAnswer, error) {
	if len(documents) == 0 || len(documents) > maxSkillsPerList {
		return nil, fault.Invalid("a list holds from 1 to %d skills, not %d", maxSkillsPerList, len(documents))
	}
	skills, err := e.PrepareSkills(ctx, documents...)
	if err != nil {
		return nil, err
	}
	command := &decider.AddSkills{Skills: skills, Sender: state.Sender{Name: sender}, Strict: true}
	if err := e.command(ctx, id, command); err != nil {
		return nil, err
	}
	return command.Answers, nil
}

// Skills implements service.Skills.
func (e *Engine) Skills(ctx context.Context, id string) ([]model.SkillState, error) {
	run, err := e.header(ctx, id)
	if err != nil || run.Skills.Total == 0 {
		return nil, err
	}
	items, err := e.Store.Items(ctx, run.Key, state.RunItemSelect{Kind: state.SkillItems})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(items, func(a, b state.RunItem) int { return cmp.Compare(a.Seq, b.Seq) })
	rows := make([]model.SkillState, len(items))
	for i, item := range items {
		if rows[i], err = e.showSkill(ctx, item, run.Status); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (e *Engine) showSkill(ctx context.Context, item state.RunItem, run model.WorkflowStatus) (row model.SkillState, err error) {
	skill, err := state.SkillIn(item)
	if err != nil {
		return row, err
	}
	row = model.SkillState{
		ID: skill.ID, Version: skill.Version, State: skill.Shown(run), Sender: skill.Sender.Name, Time: skill.Time,
		Before: skill.Anchor.Before, After: skill.Anchor.After, Order: int(skill.Order),
	}
	if skill.Removed() {
		return row, nil
	}
	own, err := e.plan(ctx, skill.Plan)
	if err != nil {
		return row, err
	}
	row.Optional = own.First.Task.Optional
	row.Tasks, err = own.SkillTasks()
	return row, err
}
