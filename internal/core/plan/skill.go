package plan

import (
	"bytes"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// skillSource is the source of a skill's plan: a frozen definition that is named for the skill and holds its tasks.
type skillSource struct {
	Skill    *model.WorkflowDef `json:"skill"`
	Optional bool               `json:"optional"`
}

// skillSourceStart begins no definition.
const skillSourceStart = `{"skill":`

// FreezeSkill returns the source of a skill's plan. Its First is the SKILL task, and its other refs are <id>.<ref>.
func FreezeSkill(skill *model.Skill, registry Registry) ([]byte, error) {
	def := model.NewWorkflowDef()
	def.Name, def.Tasks = skill.ID, skill.Tasks
	frozen, err := freeze(def, registry, kind.Latest(), defaultTaskDef)
	if err != nil {
		return nil, err
	}
	return stamp(kind.Latest(), fmt.Appendf(nil, `%s%s,"optional":%t}`, skillSourceStart, frozen, skill.Optional)), nil
}

// SkillTasks returns the tasks of a skill's plan under the refs that they were sent with.
func (p *Plan) SkillTasks() ([]*model.WorkflowTask, error) {
	var source skillSource
	if err := wire.DecodeStored(p.Frozen, &source); err != nil {
		return nil, err
	}
	return source.Skill.Tasks, nil
}

// decode sets Def from Frozen.
func (p *Plan) decode() error {
	if p.IsSkill = bytes.HasPrefix(p.Frozen, []byte(skillSourceStart)); !p.IsSkill {
		return wire.DecodeStored(p.Frozen, p.Def)
	}
	source := skillSource{Skill: p.Def}
	if err := wire.DecodeStored(p.Frozen, &source); err != nil {
		return err
	}
	p.Def = source.Skill
	id := p.Def.Name
	Qualify(id+".", p.Def.Tasks)
	p.Def.Tasks = []*model.WorkflowTask{{Name: id, TaskReferenceName: id, Type: model.TypeSkill, Optional: source.Optional, Tasks: p.Def.Tasks}}
	return nil
}

// Qualify puts a prefix before the refs of tasks at every depth, and before those that they wait for.
func Qualify(prefix string, tasks []*model.WorkflowTask) {
	for task := range (&model.WorkflowDef{Tasks: tasks}).AllTasks() {
		task.TaskReferenceName = prefix + task.TaskReferenceName
		for _, refs := range [][]string{task.JoinOn, task.DefaultExclusiveJoinTask, task.DependsOn} {
			for i := range refs {
				refs[i] = prefix + refs[i]
			}
		}
	}
}
