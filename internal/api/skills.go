package api

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func addSkills(c *call) error {
	var body model.Raw
	if err := c.decode(&body); err != nil {
		return err
	}
	skills := []model.Raw{body}
	if bytes.HasPrefix(body, []byte("[")) {
		if err := wire.Decode(body, &skills); err != nil {
			return err
		}
	} else if !bytes.HasPrefix(body, []byte("{")) {
		return fault.Invalid("the body must be a skill or a list of skills")
	}
	if err := wire.CheckParts[model.Skill](skills); err != nil {
		return err
	}
	if err := c.judgeSkills(skills...); err != nil {
		return err
	}
	return c.sendJSON(c.Skills.AddSkills(c.ctx, c.workflowID(), skills, c.keyName()))
}

func listSkills(c *call) error { return c.sendJSON(c.Skills.Skills(c.ctx, c.workflowID())) }
