package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

const maxTaskTypes = 1000

// RegisterTasks gives each task type that has no definition the default one of a job's tasks.
func (j *Jobs) RegisterTasks(ctx context.Context, names []string, permit Permit) error {
	if len(names) > maxTaskTypes {
		return fault.Invalid("the request lists %d task types, and the limit is %d", len(names), maxTaskTypes)
	}
	defaults := normal(model.Job{})
	for _, name := range names {
		write, err := j.writeTaskDef(ctx, name, defaults, changes{})
		if err != nil {
			return err
		}
		if write == nil {
			continue
		}
		if err := permit(fmt.Sprintf("making the task definition %.200s", name)); err != nil {
			return err
		}
		if err := write(); err != nil && !errors.Is(err, fault.ErrChanged) {
			return err
		}
	}
	return nil
}
