package decider

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Skill is a skill that is ready to be given to any number of runs. Engine.PrepareSkills makes it.
type Skill struct {
	*model.Skill
	// Invalid, if set, is why every run answers INVALID.
	Invalid string

	plan   *plan.Plan
	digest string
}

// PrepareSkill freezes and compiles a skill that has passed validate.Skill.
func PrepareSkill(skill *model.Skill, registry plan.Registry, compile func(source []byte) (*plan.Plan, error)) (*Skill, error) {
	prepared := &Skill{Skill: skill, digest: "removal"}
	if skill.Remove {
		return prepared, nil
	}
	content, err := wire.Encode(skill)
	if err != nil {
		return nil, err
	}
	// Senders that keep JSON in hash maps may order one content's keys differently each time.
	sorted := jsontext.Value(content)
	if err := sorted.Format(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	prepared.digest = plan.Hash(sorted)
	source, err := plan.FreezeSkill(skill, registry)
	if err == nil {
		prepared.plan, err = compile(source)
	}
	if errors.Is(err, fault.ErrInvalid) {
		prepared.Invalid, err = err.Error(), nil
	}
	return prepared, err
}

func (s *Skill) place() state.SkillAnchor {
	if s.Remove {
		return state.SkillAnchor{}
	}
	return state.SkillAnchor{Before: s.Before, After: s.After}
}
