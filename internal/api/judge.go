package api

import (
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/model"
)

// judge looks at every JSON body that a key sends, once it is decoded. It signs the body with the key's name,
// and asks for an admin if it brings code or a destination.
func (c *call) judge(decoded any, body []byte) error {
	if c.key == nil || c.route.need.role == model.RoleViewer {
		return nil
	}
	var brings string
	switch request := decoded.(type) {
	case *model.TaskResult:
		if request.TaskID != "" {
			if err := c.admitTask(request.TaskID); err != nil {
				return err
			}
		}
	case *model.StartWorkflowRequest:
		request.CreatedBy = c.key.Name
		brings = c.inStart(request)
	case *model.WorkflowTestRequest:
		request.CreatedBy = c.key.Name
	case *model.Schedule:
		// Left empty it claims nothing, and the stored schedule still equals its file.
		if start := request.StartWorkflowRequest; start != nil && start.CreatedBy != "" {
			start.CreatedBy = c.key.Name
		}
		brings = c.inStart(request.StartWorkflowRequest)
	}
	if brings == "" && c.key.Role != model.RoleAdmin {
		brings = auth.InData(body)
	}
	return c.requireAdminFor(brings)
}

func (c *call) judgeSignal(signal *model.Signal) error {
	if c.key == nil {
		return nil
	}
	if signal.Name == model.SignalAddSkill {
		if err := c.judgeSkills(model.Raw(signal.Payload)); err != nil {
			return err
		}
	}
	if signal.Start != nil {
		signal.Start.CreatedBy = c.key.Name
	}
	return c.requireAdminFor(c.inStart(signal.Start))
}

func (c *call) judgeSkills(skills ...model.Raw) error {
	if c.key == nil {
		return nil
	}
	for _, skill := range skills {
		if err := c.requireAdminFor(auth.InSkill(skill)); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) inStart(request *model.StartWorkflowRequest) string {
	return auth.InStart(request, c.Access.Outbound.Lists)
}

// requireAdminFor also puts the call in the audit log, whatever its route.
func (c *call) requireAdminFor(what string) error {
	if what == "" {
		return nil
	}
	if err := c.require(model.RoleAdmin, "a request that brings "+what); err != nil {
		return err
	}
	return c.beginAudit()
}
