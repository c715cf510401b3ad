package api

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// fakeSkills notes its calls among the engine's.
type fakeSkills struct{ engine *fakeEngine }

func (f fakeSkills) AddSkills(_ context.Context, id string, skills []model.Raw, _ string) (answers []model.SkillAnswer, err error) {
	for _, skill := range skills {
		answers, err = append(answers, model.SkillAnswer{ID: "s", Version: 1, Verdict: model.SkillAdded}), f.engine.note("AddSkills", id, string(skill))
	}
	return answers, err
}

func (f fakeSkills) Skills(_ context.Context, id string) ([]model.SkillState, error) {
	return nil, f.engine.note("Skills", id)
}
