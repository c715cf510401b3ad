package api

import (
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// checkBody inspects every JSON body that a key sends, once it is decoded. It puts the key's name in a start,
// and asks for an admin if the body brings code or a destination.
func (g *guard) checkBody(decoded any, body []byte) error {
	g.decoded = decoded
	key := g.call.Key
	if key == nil || g.call.Route.Has(route.ReadOnly) {
		return nil
	}
	var brings string
	switch request := decoded.(type) {
	case *model.TaskResult:
		if request.TaskID != "" {
			if err := g.CheckTask(request.TaskID); err != nil {
				return err
			}
		}
	case *model.TaskHeartbeat:
		if err := g.CheckTask(request.TaskID); err != nil {
			return err
		}
	case *model.BulkStart:
		return g.checkBody(&request.Request, body)
	case *model.StartWorkflowRequest:
		request.CreatedBy = key.Name
		brings = g.adminOnlyInStart(request)
	case *model.WorkflowTestRequest:
		request.CreatedBy = key.Name
	case *model.Schedule:
		// Left empty it claims nothing, and the stored schedule still equals its file.
		if start := request.StartWorkflowRequest; start != nil && start.CreatedBy != "" {
			start.CreatedBy = key.Name
		}
		brings = g.adminOnlyInStart(request.StartWorkflowRequest)
	}
	if brings == "" && key.Role != model.RoleAdmin {
		brings = auth.InData(body)
	}
	return g.requireAdminFor(brings)
}

func (g *guard) CheckStart(request *model.StartWorkflowRequest) error {
	if g.call.Key == nil || request == nil {
		return nil
	}
	request.CreatedBy = g.call.Key.Name
	return g.requireAdminFor(g.adminOnlyInStart(request))
}

func (g *guard) CheckSkills(skills ...model.Raw) error {
	if g.call.Key == nil {
		return nil
	}
	for _, skill := range skills {
		if err := g.requireAdminFor(auth.InSkill(skill)); err != nil {
			return err
		}
	}
	return nil
}

func (*guard) AdminOnlyIn(action model.EventAction) string { return auth.InAction(action) }

func (g *guard) adminOnlyInStart(request *model.StartWorkflowRequest) string {
	return auth.InStart(request, g.call.Access.Outbound.Lists)
}

func (g *guard) requireAdminFor(brings string) error {
	if brings == "" {
		return nil
	}
	return g.RequireAdmin("a request that brings " + brings)
}
