package shard

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

// Yesterday is the day before [ScheduledDate].
const Yesterday = "${scheduledDate-1d}"

// Upstream names a workflow that runs on its own, such as a job in any language, and says how to wait for it.
type Upstream = model.JobUpstream

// Partitioned gives each run of the job's [Job.Schedule] a partition, such as [Yesterday], and returns the job.
// A slot then does not wait for the previous one's run.
func (j *Job[P, R]) Partitioned(partition string) *Job[P, R] {
	j.job.partition = partition
	return j
}

// After has each run wait until the upstream runs of its partition have completed, and returns the job. [ResultOf] reads their results.
func (j *Job[P, R]) After(upstream ...Upstream) *Job[P, R] {
	j.job.upstream = append(j.job.upstream, upstream...)
	return j
}

// Partition returns that of the run which a function works for.
func Partition(ctx context.Context) string { return worker.Task(ctx).Partition }

// ResultOf fetches the result of the upstream run that the current run has waited for, or its whole output if it is no job's.
// It is for the three functions of a job that runs [Job.After] that one.
func ResultOf[R any](ctx context.Context, upstream Upstream) (result R, err error) {
	o := othersIn(ctx)
	for _, awaited := range o.Upstream {
		if awaited.Name != upstream.Name || awaited.OffsetDays != upstream.OffsetDays {
			continue
		}
		task, err := o.client.JobResult(ctx, worker.Task(ctx), awaited.TaskID)
		if err != nil {
			return result, err
		}
		if err := json.Unmarshal(resultIn(task.OutputData), &result); err != nil {
			return result, worker.Terminal(fmt.Errorf("read the result of %s: %w", upstream.Name, err))
		}
		return result, nil
	}
	return result, worker.Terminal(fmt.Errorf("this run has not waited for %s with an offset of %d days: it is not upstream, or was not when the run began",
		upstream.Name, upstream.OffsetDays))
}

// resultIn takes the output of AWAIT_WORKFLOW. For any other it returns nil, which does not decode.
func resultIn(awaited model.Object) json.RawMessage {
	var task struct{ Output json.RawMessage }
	var run map[string]json.RawMessage
	if json.Unmarshal(awaited, &task) == nil && json.Unmarshal(task.Output, &run) == nil && run["result"] != nil {
		return run["result"]
	}
	return task.Output
}
