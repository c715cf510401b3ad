package catalog

import (
	"context"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/validate"
	"github.com/attacca-engine/attacca/internal/wire"
	"github.com/attacca-engine/attacca/model"
)

// ReviewWorkflow lists the errors and likely mistakes in a definition's JSON. It fails only if it cannot tell.
func (c *Catalog) ReviewWorkflow(ctx context.Context, written []byte) (model.Review, error) {
	var review model.Review
	var def model.WorkflowDef
	if unreadable := wire.Decode(written, &def); unreadable != nil {
		review.Errors = []model.ValidationError{{Message: unreadable.Error()}}
		return review, nil //nolint:nilerr // that it cannot be read is the finding
	}
	err := c.check(ctx, func(options validate.Options) fault.Violations {
		for _, violation := range validate.Workflow(&def, options) {
			review.Errors = append(review.Errors, model.ValidationError(violation))
		}
		for _, warning := range append(validate.IgnoredFields(written), validate.Warnings(&def, options)...) {
			review.Warnings = append(review.Warnings, model.ValidationError{Path: warning.Path, Message: warning.Message})
		}
		return nil
	})
	return review, err
}
