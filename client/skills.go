package client

import (
	"cmp"
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Skill describes steps to add to a run that is under way.
type Skill struct {
	ID string
	// Version defaults to 1.
	Version int
	// Before or After is a reference name of the run. With neither, the skill runs beside the flow.
	Before, After string
	// Order ranks the skills of one anchor, lowest first.
	Order    int
	Optional bool
	Steps    []Step
}

// Build returns the skill. It fails only on a value that is not JSON: the server checks the rest.
func (s Skill) Build() (*model.Skill, error) {
	tasks, err := build(s.Steps)
	if err != nil {
		return nil, err
	}
	return &model.Skill{ID: s.ID, Version: cmp.Or(s.Version, 1), Before: s.Before, After: s.After, Order: s.Order, Optional: s.Optional, Tasks: tasks}, nil
}

// AddSkills gives a run skills, or removals, in one transaction, and returns the verdict on each.
// After an outage, DUPLICATE may stand for a verdict that accepted the skill.
func (c *Client) AddSkills(ctx context.Context, workflowID string, skills ...*model.Skill) ([]model.SkillAnswer, error) {
	return fetch[[]model.SkillAnswer](ctx, c, call{method: http.MethodPost, path: path("workflow", workflowID, "skills"), body: skills})
}

// Skills lists a run's skills, by first arrival.
func (c *Client) Skills(ctx context.Context, workflowID string) ([]model.SkillState, error) {
	return get[[]model.SkillState](ctx, c, nil, "workflow", workflowID, "skills")
}

// CreateRollout begins to give a skill to the runs of a workflow. A name that is in use is an [ErrConflict].
func (c *Client) CreateRollout(ctx context.Context, request model.RolloutRequest) (*model.Rollout, error) {
	return fetch[*model.Rollout](ctx, c, call{method: http.MethodPost, path: path("rollouts"), body: request, repeat: ifUnsent})
}

// Rollout returns a rollout with its state and counts.
func (c *Client) Rollout(ctx context.Context, name string) (*model.Rollout, error) {
	return get[*model.Rollout](ctx, c, nil, "rollouts", name)
}

// Rollouts lists the rollouts, oldest first.
func (c *Client) Rollouts(ctx context.Context) ([]*model.Rollout, error) {
	return get[[]*model.Rollout](ctx, c, nil, "rollouts")
}

// ApplyRollout makes a dry run real. One that is real already is an [ErrConflict].
func (c *Client) ApplyRollout(ctx context.Context, name string) (*model.Rollout, error) {
	return fetch[*model.Rollout](ctx, c, call{method: http.MethodPost, path: path("rollouts", name, "apply"), repeat: ifUnsent})
}

// RaiseRollout sets a rollout's percent, which cannot be lowered.
func (c *Client) RaiseRollout(ctx context.Context, name string, percent int) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("rollouts", name), body: model.RolloutPercent{Percent: &percent}})
}

// PauseRollout keeps a rollout from giving its skill.
func (c *Client) PauseRollout(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("rollouts", name, "pause")})
}

// ResumeRollout lets a paused or halted rollout catch up, and sets its failures to 0.
func (c *Client) ResumeRollout(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("rollouts", name, "resume"), repeat: ifUnsent})
}

// DeleteRollout deletes a rollout. The skills that it gave stay.
func (c *Client) DeleteRollout(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("rollouts", name), repeat: ifUnsent})
}
