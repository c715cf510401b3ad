package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// Review implements service.Rollouts.
func (s *Service) Review(ctx context.Context, request *model.RolloutRequest) (review model.Review, err error) {
	err = s.check(ctx, request)
	if violations, refused := errors.AsType[fault.Violations](err); refused {
		for _, violation := range violations {
			review.Errors = append(review.Errors, model.ValidationError(violation))
		}
		return review, nil
	} else if err != nil {
		return review, err
	}
	warn := func(path, message string) {
		review.Warnings = append(review.Warnings, model.ValidationError{Path: path, Message: message})
	}
	skill, err := s.prepare(ctx, request)
	if err != nil {
		return review, err
	}
	switch misfit, err := s.host.Misfit(ctx, skill, request.WorkflowName); {
	case errors.Is(err, fault.ErrNotFound):
		warn("workflowName", fmt.Sprintf("no workflow named %.200q is registered", request.WorkflowName))
	case err != nil:
		return review, err
	case misfit != "":
		warn("skill", "runs of the latest version will refuse it: "+misfit)
	}
	inTasks, err := s.host.Catalog.SkillWarnings(ctx, request.Skill)
	for _, warning := range inTasks {
		warn("skill."+warning.Path, warning.Message)
	}
	return review, err
}
