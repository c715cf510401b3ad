package job

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// write stores one definition. It fails with fault.ErrChanged if that has changed since it was read.
type write func() error

// writes lists what would make the definitions agree with a row, in an order in which no run lacks one. It has validated them.
func (r registration) writes(ctx context.Context, row *jobRow, withSchedule bool) (writes []write, err error) {
	add := func(w write, failure error) {
		if w != nil {
			writes = append(writes, w)
		}
		if err == nil {
			err = failure
		}
	}
	for _, member := range members(row.Job) {
		var changed changes
		if member.Name == row.Job.Name { // an included job's own description changes its tasks
			changed = model.Value(row.Pending)
		}
		for _, name := range taskTypes(member) {
			add(r.writeTaskDef(ctx, name, member, changed))
		}
	}
	add(r.writeWorkflow(ctx, row))
	if withSchedule {
		add(r.writeSchedule(ctx, row))
	}
	return writes, err
}

func taskTypes(job model.Job) []string {
	return []string{job.Name + model.JobSplit, job.Name + model.JobProcess, job.Name + model.JobReduce}
}

// writeTaskDef and the two below return nil if there is nothing to write.
func (j *Jobs) writeTaskDef(ctx context.Context, name string, job model.Job, changed changes) (write, error) {
	var unchanged etag.Condition
	if changed.Attempts || changed.Lease {
		tag, err := j.host.Catalog.ETag(ctx, store.TaskDefs, name)
		if err != nil {
			return nil, err
		}
		if tag == etag.Absent {
			unchanged.NoneMatch = "*"
		}
		unchanged.Match = tag
	}
	view, err := j.host.Catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := view.TaskDef(ctx, name)
	if err != nil {
		return nil, err
	}
	def := model.NewLeasedTaskDef(name)
	if stored == nil {
		unchanged, changed = etag.Condition{NoneMatch: "*"}, changes{Attempts: true, Lease: true}
	} else {
		*def = *stored
	}
	if changed.Attempts {
		def.RetryCount = job.Attempts - 1
	}
	if changed.Lease {
		def.ResponseTimeoutSeconds = job.LeaseSeconds
	}
	// Even one that agrees is written if an earlier description's write may be on its way, since that then fails.
	fences := changed.Overtaken && (changed.Attempts || changed.Lease)
	if stored != nil && !fences && def.RetryCount == stored.RetryCount && def.ResponseTimeoutSeconds == stored.ResponseTimeoutSeconds {
		return nil, nil
	}
	return func() error { return j.host.Catalog.SaveTaskDefs(etag.With(ctx, unchanged), []*model.TaskDef{def}) },
		validate.Prefix(name, validate.TaskDef(def, validate.Options{})).Err()
}

func (r registration) writeWorkflow(ctx context.Context, row *jobRow) (write, error) {
	if stored, err := r.workflow(ctx, &row.Version); stored != nil || err != nil {
		return nil, err
	}
	last, err := r.workflow(ctx, nil)
	if err != nil {
		return nil, err
	}
	def := workflowOf(row.Job, row.Version, last)
	return func() error {
		if err := r.host.Catalog.SaveWorkflow(ctx, def, false); !errors.Is(err, fault.ErrConflict) {
			return err
		}
		return nil
	}, r.host.Catalog.ValidateWorkflow(ctx, def)
}

// writeSchedule has the row guard the write, which so fails once another description is the current one.
func (j *Jobs) writeSchedule(ctx context.Context, row *jobRow) (write, error) {
	job, changed, current := row.Job, model.Value(row.Pending), row.Guard()
	if job.Schedule == nil && !changed.Unschedule {
		return nil, nil
	}
	stored, unchanged, err := j.scheduler.Stored(ctx, job.Name)
	ours := stored != nil && stored.StartWorkflowRequest.Name == job.Name
	switch {
	case err != nil, job.Schedule == nil && !ours:
		return nil, err
	case job.Schedule == nil:
		return func() error { return j.scheduler.Delete(etag.With(ctx, unchanged), job.Name, current) }, nil
	case stored != nil && !ours:
		return nil, fault.Conflict("the schedule %s exists and starts another workflow: give the job another name, or delete the schedule", job.Name)
	}
	schedule := scheduleOf(job, stored, changed)
	if ours && slices.Equal(entries.Encode(schedule), entries.Encode(stored)) {
		return nil, nil
	}
	return func() error {
		_, err := j.scheduler.Save(etag.With(ctx, unchanged), schedule, current)
		return err
	}, inTermsOfJob(j.host.Catalog.ValidateSchedule(ctx, schedule))
}

// scheduleOf returns the stored schedule with the changes, or a new one for nil.
func scheduleOf(job model.Job, stored *model.Schedule, changed changes) *model.Schedule {
	schedule, request := model.Schedule{Name: job.Name}, model.StartWorkflowRequest{Name: job.Name}
	if stored == nil {
		changed = changes{Cron: true, Param: true, Partition: true, Overlap: true}
	} else {
		schedule, request = *stored, *stored.StartWorkflowRequest
	}
	if changed.Cron {
		schedule.CronExpression, schedule.ZoneID, schedule.CronSchedules = job.Schedule.CronExpression, job.Schedule.ZoneID, nil
	}
	if changed.Param {
		request.Input, schedule.ExpandRequest = entries.Encode(map[string]model.Raw{"param": job.Schedule.Param}), true
	}
	if changed.Partition {
		request.Partition, schedule.ExpandRequest = job.Schedule.Partition, true
	}
	if changed.Overlap {
		schedule.OverlapPolicy = job.Schedule.OverlapPolicy
	}
	schedule.StartWorkflowRequest = &request
	return &schedule
}

// inTermsOfJob gives the violations of a schedule the paths that they have in a description.
func inTermsOfJob(err error) error {
	broken, ok := errors.AsType[fault.Violations](err)
	if !ok {
		return err
	}
	for i := range broken {
		broken[i].Path = strings.TrimPrefix(strings.TrimPrefix(broken[i].Path, "startWorkflowRequest."), "input.")
	}
	return validate.Prefix("schedule", broken)
}
