package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/decider"
)

// Misfit says why the runs of a workflow's latest version would find a skill INVALID, or "".
func (e *Engine) Misfit(ctx context.Context, skill *decider.Skill, workflow string) (string, error) {
	view, err := e.Catalog.Fresh(ctx)
	if err != nil {
		return "", err
	}
	latest, err := e.registeredPlan(ctx, view, workflow, nil)
	if err != nil {
		return "", err
	}
	return skill.WhyInvalid(latest.Plan), nil
}
