package api

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

func rolloutRoutes() []*route {
	return []*route{
		{"POST /api/rollouts", admin, "Give a skill to the runs of a workflow, in the background", createRollout,
			nil, model.RolloutRequest{}, model.Rollout{}},
		{"POST /api/rollouts/review", viewer, "List the errors and likely mistakes in a rollout", reviewRollout,
			nil, model.RolloutRequest{}, model.Review{}},
		{"POST /api/rollouts/{name}/apply", admin, "Make a dry run real", applyRollout, nil, nil, model.Rollout{}},
		{"GET /api/rollouts", viewer, "List the rollouts", listRollouts, nil, nil, []model.Rollout{}},
		{"GET /api/rollouts/{name}", viewer, "Get a rollout's state and counts", getRollout, nil, nil, model.Rollout{}},
		{"PUT /api/rollouts/{name}", admin, "Raise a rollout's percent", raiseRollout, nil, model.RolloutPercent{}, void{}},
		{"PUT /api/rollouts/{name}/pause", admin, "Pause a rollout", pauseRollout, nil, nil, void{}},
		{"PUT /api/rollouts/{name}/resume", admin, "Resume a paused or halted rollout", resumeRollout, nil, nil, void{}},
		{"DELETE /api/rollouts/{name}", admin, "Delete a rollout; the skills that it gave stay", deleteRollout, nil, nil, void{}},
	}
}

func createRollout(c *call) error {
	var request model.RolloutRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendJSON(c.Rollouts.Create(c.ctx, &request))
}

func reviewRollout(c *call) error {
	var request model.RolloutRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendJSON(c.Rollouts.Review(c.ctx, &request))
}

func raiseRollout(c *call) error {
	var request model.RolloutPercent
	if err := c.decode(&request); err != nil {
		return err
	}
	if request.Percent == nil {
		return fault.Invalid("percent: is required")
	}
	return c.sendVoid(c.Rollouts.Raise(c.ctx, c.text("name"), *request.Percent))
}

func applyRollout(c *call) error  { return c.sendJSON(c.Rollouts.Apply(c.ctx, c.text("name"))) }
func listRollouts(c *call) error  { return c.sendJSON(c.Rollouts.List(c.ctx)) }
func getRollout(c *call) error    { return c.sendJSON(c.Rollouts.Get(c.ctx, c.text("name"))) }
func pauseRollout(c *call) error  { return c.sendVoid(c.Rollouts.Pause(c.ctx, c.text("name"))) }
func resumeRollout(c *call) error { return c.sendVoid(c.Rollouts.Resume(c.ctx, c.text("name"))) }
func deleteRollout(c *call) error { return c.sendVoid(c.Rollouts.Delete(c.ctx, c.text("name"))) }
