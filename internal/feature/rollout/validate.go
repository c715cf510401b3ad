package rollout

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

func (s *Service) check(ctx context.Context, request *model.RolloutRequest) error {
	found := validate.PathName("name", request.Name)
	refuse := func(path, message string) { found = append(found, fault.Violation{Path: path, Message: message}) }
	for _, field := range [][2]string{{"name", request.Name}, {"workflowName", request.WorkflowName}} {
		if err := plan.CheckName("it", field[1]); err != nil {
			refuse(field[0], err.Error())
		} else if field[1] == "" || !utf8.ValidString(field[1]) {
			refuse(field[0], "is required, as UTF-8")
		}
	}
	percent := model.Value(request.Percent)
	found.Need(percent >= 0 && percent <= 100, "percent", "must be from 0 to 100")
	found.Need(request.HaltAfterFailures >= 0, "haltAfterFailures", "must not be negative")
	if _, err := query.Parse(query.Workflows, request.Query); err != nil {
		refuse("query", err.Error())
	}
	if request.Version != nil {
		return s.checkVersion(ctx, request, found)
	}
	if request.Skill == nil {
		refuse("skill", "is required, or else a version")
		return found
	}
	violations, err := s.host.Catalog.ValidateSkills(ctx, []*model.Skill{request.Skill})
	if err != nil {
		return err
	}
	if found = append(found, validate.Prefix("skill", violations[0])...); len(found) > 0 {
		return found
	}
	skill, err := s.prepare(ctx, request)
	if err == nil && skill.Invalid != "" { // it does not compile
		refuse("skill", skill.Invalid)
		return found
	}
	return err
}

// checkVersion ends the check of a rollout of a version.
func (s *Service) checkVersion(ctx context.Context, request *model.RolloutRequest, found fault.Violations) error {
	found.Need(request.Skill == nil, "version", "cannot go with a skill: a rollout gives one or the other")
	found.Need(!request.IncludeFuture, "includeFuture", "cannot go with a version: a new run takes the version that its start names")
	found.Need(request.HaltAfterFailures == 0, "haltAfterFailures", "cannot go with a version: it counts the failures of a skill")
	if len(found) > 0 {
		return found
	}
	_, err := s.host.Version(ctx, request.WorkflowName, *request.Version)
	return err
}

// Review lists what Create would refuse, and the likely mistakes that it would let through.
func (s *Service) Review(ctx context.Context, request *model.RolloutRequest) (review model.Review, err error) {
	err = s.check(ctx, request)
	if violations, refused := errors.AsType[fault.Violations](err); refused {
		for _, violation := range violations {
			review.Errors = append(review.Errors, model.ValidationError(violation))
		}
		return review, nil
	} else if request.Version != nil && errors.Is(err, fault.ErrNotFound) {
		return model.Review{Errors: []model.ValidationError{{Path: "version", Message: err.Error()}}}, nil
	} else if err != nil || request.Version != nil {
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
