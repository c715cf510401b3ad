package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// HasWorkflow reports whether any version of a workflow is registered.
func (e *Engine) HasWorkflow(ctx context.Context, name string) (bool, error) {
	view, err := e.catalog.Fresh(ctx)
	if err == nil {
		_, err = view.Workflow(ctx, name, nil)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
