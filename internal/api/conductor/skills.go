package conductor

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) skillRoutes() []route.Route {
	return []route.Route{
		route.TakesAndReturns("POST /api/workflow/{workflowId}/skills", route.Operator, "Add, replace or remove skills of a run", s.addSkills),
		route.Returns("GET /api/workflow/{workflowId}/skills", route.Viewer, "List a run's skills", route.OfPath(s.view.Skills)),
	}
}

// addSkills hands on each skill as JSON, so that one that does not decode is INVALID alone.
func (s *runs) addSkills(r *route.Request, body *route.Raw[route.Either[model.Skill, []model.Skill]]) ([]model.SkillAnswer, error) {
	skills := []model.Raw{model.Raw(*body)}
	if bytes.HasPrefix(*body, []byte("[")) {
		if err := wire.Decode(*body, &skills); err != nil {
			return nil, err
		}
	} else if !bytes.HasPrefix(*body, []byte("{")) {
		return nil, fault.Invalid("the body must be a skill or a list of skills")
	}
	if err := wire.CheckParts[model.Skill](skills); err != nil {
		return nil, err
	}
	if err := r.Guard.CheckSkills(skills...); err != nil {
		return nil, err
	}
	return s.engine.AddSkills(r.Ctx, r.RunID(), skills, r.KeyName())
}
