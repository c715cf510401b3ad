package catalog

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// MaskedFields returns those of the workflow that a request would start. One that is not registered has none.
func (v *View) MaskedFields(ctx context.Context, request *model.StartWorkflowRequest) ([]string, error) {
	if request.WorkflowDef != nil {
		return request.WorkflowDef.MaskedFields, nil
	}
	def, err := v.Workflow(ctx, request.Name, request.Version)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return def.MaskedFields, nil
}
