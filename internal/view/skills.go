package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Skills lists a run's skills by first arrival.
func (v *Reader) Skills(ctx context.Context, id string) ([]model.SkillState, error) {
	run, err := v.runs.Header(ctx, id)
	if err != nil || run.Skills.Total == 0 {
		return nil, err
	}
	items, err := v.store.Items(ctx, run.Key, state.RunItemSelect{Kind: state.SkillItems})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(items, func(a, b state.RunItem) int { return cmp.Compare(a.Seq, b.Seq) })
	rows := make([]model.SkillState, len(items))
	for i, item := range items {
		if rows[i], err = v.showSkill(ctx, item, run.Status); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (v *Reader) showSkill(ctx context.Context, item state.RunItem, run model.WorkflowStatus) (row model.SkillState, err error) {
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
	own, err := v.engine.Plans.ByHash(ctx, skill.Plan)
	if err != nil {
		return row, err
	}
	row.Optional = own.First.Task.Optional
	row.Tasks, err = own.SkillTasks()
	return row, err
}
