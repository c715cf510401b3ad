package validate

import (
	"regexp"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

const maxSkillIDBytes = 200

// An id is the root of expressions and part of a search field, so it holds nothing that either would split at.
var skillID = regexp.MustCompile(`^[\pL\pN_-]+$`)

// Skill lists the reasons for which any run would refuse a skill.
func Skill(skill *model.Skill, options Options) fault.Violations {
	var r report
	switch id := skill.ID; {
	case len(id) > maxSkillIDBytes || !skillID.MatchString(id):
		r.addValue(field("id"), id, "must be letters, digits, '-' and '_', from 1 to %d bytes", maxSkillIDBytes)
	case id == "workflow":
		r.addValue(field("id"), id, "is what expressions call the run itself")
	}
	if skill.Version < 1 {
		r.addValue(field("version"), strconv.Itoa(skill.Version), "must be a whole number from 1")
	}
	if skill.Remove {
		return r.found
	}
	r.need(skill.Before == "" || skill.After == "", field("after"), "a skill has one place: give before or after, not both")
	if len(skill.Tasks) == 0 {
		r.add(field("tasks"), "a skill needs at least one task")
		return r.found
	}
	o := outlineOfSkill(skill, options)
	o.refuse(&r)
	for _, s := range o.steps {
		o.checkJoining(&r, s)
	}
	return r.found
}

// SkillWarnings lists the likely mistakes in the tasks of a skill that Skill lets through.
func SkillWarnings(skill *model.Skill, options Options) []Warning {
	var r report
	outlineOfSkill(skill, options).warn(&r, false)
	return r.warnings()
}

func outlineOfSkill(skill *model.Skill, options Options) *outline {
	def := model.NewWorkflowDef()
	def.Name, def.Tasks = "skill", skill.Tasks
	o := outlineOf(def, nil, options)
	o.anyRoot = true
	return o
}

// checkJoining refuses what a definition is only warned of, since a skill that cannot end would strand a healthy run.
func (o *outline) checkJoining(r *report, s *step) {
	if s.kind.Is(kind.Fork) && s.neighbourType(1) != model.TypeJoin {
		r.add(s.at, "fork %.80q must be followed by a JOIN", s.task.TaskReferenceName)
	}
	if o.dynamic || !s.kind.Is(kind.Join) {
		return
	}
	for i, ref := range s.task.JoinOn {
		if o.byRef[ref] == nil {
			r.addValue(s.at.field("joinOn").index(i), ref, "%.80q is not a task of this skill", ref)
		}
	}
}
