package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Skills adds tasks to runs that are under way.
type Skills interface {
	// AddSkills takes each skill as JSON, so that one that does not decode is INVALID alone.
	AddSkills(ctx context.Context, id string, skills []model.Raw, sender string) ([]model.SkillAnswer, error)
	// Skills lists a run's skills by first arrival.
	Skills(ctx context.Context, id string) ([]model.SkillState, error)
}
