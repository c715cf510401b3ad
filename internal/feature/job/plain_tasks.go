package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// plainTasks is the kind of entry. Its name, and the JSON of a plainRow, are a storage format.
const plainTasks state.EntryKind = "plain_task"

const maxTaskTypes = 1000

// plainRow has the settings that were last sent for a task type, which tells a change of them from an operator's edit.
type plainRow struct {
	entries.Row
	Attempts     int   `json:"attempts,omitzero"`
	LeaseSeconds int64 `json:"leaseSeconds,omitzero"`
}

// RegisterTasks gives each task type that has no definition one like a job's, and writes the settings that have changed.
func (j *Jobs) RegisterTasks(ctx context.Context, tasks []model.PlainTask, permit Permit) error {
	if len(tasks) > maxTaskTypes {
		return fault.Invalid("the request lists %d task types, and the limit is %d", len(tasks), maxTaskTypes)
	}
	var broken fault.Violations
	for _, task := range tasks {
		broken = append(broken, validate.Prefix(fmt.Sprintf("%.200s", task.Name), checkRetries(task.Attempts, task.LeaseSeconds))...)
	}
	err := broken.Err()
	for i := 0; err == nil && i < len(tasks); i++ {
		if err = j.registerTask(ctx, tasks[i], permit); errors.Is(err, fault.ErrChanged) {
			i, err = i-1, ctx.Err()
		}
	}
	return err
}

func (j *Jobs) registerTask(ctx context.Context, task model.PlainTask, permit Permit) error {
	define := func(changed changes) error {
		write, err := j.writeTaskDef(ctx, task.Name, normal(model.Job{Attempts: task.Attempts, LeaseSeconds: task.LeaseSeconds}), changed)
		if write == nil || err != nil {
			return err
		}
		if err := permit(fmt.Sprintf("making or changing the task definition %.200s", task.Name)); err != nil {
			return err
		}
		return write()
	}
	if task.Attempts == 0 && task.LeaseSeconds == 0 {
		return define(changes{})
	}
	// The definition is written first, so whoever loses the race for the row writes both again.
	return j.plain.Edit(ctx, j.plain.Ref(task.Name), func(row *plainRow) error {
		attempts, lease := cmp.Or(task.Attempts, row.Attempts), cmp.Or(task.LeaseSeconds, row.LeaseSeconds)
		changed := changes{Attempts: attempts != row.Attempts, Lease: lease != row.LeaseSeconds}
		if err := define(changed); err != nil || changed == (changes{}) {
			return err
		}
		row.Attempts, row.LeaseSeconds = attempts, lease
		write := state.EntryWrite{Entry: row.Entry}
		write.Body = entries.Encode(row)
		return j.host.CommitEntries(write)
	})
}
