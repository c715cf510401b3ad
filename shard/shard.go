// Package shard runs a batch job that is written as three typed functions: split lists the items,
// process works one shard of them on any machine, and reduce combines the shards' results.
//
// Each call is a task of package worker, whose Checkpoint, Logger and Terminal work inside it.
// Parameters, items and results travel as JSON.
package shard

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

// ScheduledDate in a string of the parameter of [Job.Schedule] becomes each slot's date as yyyy-MM-dd, in the schedule's zone.
const ScheduledDate = "${scheduledDate}"

// Options are a job's settings. A zero value means the default.
type Options struct {
	// Size is the number of items in a shard: 1 by default.
	Size int
	// Concurrency is how many shards are open at once, over all workers: 1,000 by default.
	Concurrency int
	// ToleratedFailures is how many shards may fail for good without failing the job. Reduce does not see them.
	ToleratedFailures int

	// Attempts is how often each function is tried: 4 by default. Lease is how long a task outlives
	// its worker: 30 seconds by default. Both count only until the server has the job's task definitions.
	Attempts int
	Lease    time.Duration
	// Version is that of the job's workflow: 1 by default. Raise it when the jobs that it needs change.
	Version int
}

// Job is a batch job with a parameter P and a result R. Set it up from one goroutine; after that it is safe for concurrent use.
type Job[P, R any] struct{ job *job }

// job is what does not depend on a Job's types.
type job struct {
	client   *client.Client
	name     string
	options  Options
	handle   func(*worker.Worker)
	needs    []*job
	schedule *schedule
	workers  []*worker.Worker
}

type schedule struct {
	cron, zone string
	param      any
}

// New returns a job. Its name is that of its workflow, and holds letters, digits, - and _.
//
// Reduce gets the shards' results in order, a page at a time, so they need not fit in memory together.
// If a page cannot be read, the iterator ends with an error and the attempt fails.
func New[P, Item, Part, R any](c *client.Client, name string,
	split func(ctx context.Context, param P) ([]Item, error),
	process func(ctx context.Context, param P, shard []Item) (Part, error),
	reduce func(ctx context.Context, param P, parts iter.Seq2[Part, error]) (R, error),
	options Options,
) *Job[P, R] {
	j := &job{client: c, name: name, options: options}
	j.handle = func(w *worker.Worker) {
		worker.Handle(w, j.splitRef(), func(ctx context.Context, in input[P, Item]) (plan[Item], error) {
			items, err := split(in.into(ctx), in.Param)
			return plan[Item]{items, max(options.Size, 1), options.Concurrency, options.ToleratedFailures}, err
		})
		worker.Handle(w, j.processRef(), func(ctx context.Context, in input[P, Item]) (output[Part], error) {
			part, err := process(in.into(ctx), in.Param, in.Items)
			return output[Part]{part}, err
		})
		worker.Handle(w, j.reduceRef(), func(ctx context.Context, in input[P, Item]) (output[R], error) {
			parts := &reader[Part]{job: j, run: worker.Task(ctx).WorkflowInstanceID}
			result, err := reduce(in.into(ctx), in.Param, parts.all(ctx))
			if err == nil {
				err = parts.err
			}
			return output[R]{result}, err
		})
	}
	return &Job[P, R]{j}
}

// Need is a [Job] with the parameter P, whatever its result.
type Need[P any] interface{ neededWith(P) *job }

func (j *Job[P, R]) neededWith(P) *job { return j.job } //nolint:unused // it is called through Need

// Needs makes other jobs part of each run of this one, with the same parameter, and returns this one.
// A job starts when those that it needs have ended, and runs once however many need it. [Job.Result] reads their results.
func (j *Job[P, R]) Needs(jobs ...Need[P]) *Job[P, R] {
	var param P
	for _, need := range jobs {
		if other := need.neededWith(param); !slices.Contains(j.job.needs, other) {
			j.job.needs = append(j.job.needs, other)
		}
	}
	return j
}

// Schedule has the job run at the slots of a cron expression, in a zone such as "Europe/Paris", and returns it.
// A slot waits while the previous one's run is open. The schedule has the job's name, and is not overwritten once the server has it.
func (j *Job[P, R]) Schedule(cron, zone string, param P) *Job[P, R] {
	j.job.schedule = &schedule{cron, zone, param}
	return j
}

// Register has a worker do this job and those that it needs, and keep their definitions and schedules on the server.
func (j *Job[P, R]) Register(w *worker.Worker) error {
	jobs, err := j.job.graph()
	if err != nil {
		return err
	}
	for _, member := range jobs {
		if slices.Contains(member.workers, w) {
			continue
		}
		workflow, err := member.workflow()
		if err != nil {
			return err
		}
		schedules, err := member.schedules()
		if err != nil {
			return err
		}
		w.Define(client.Definitions{Tasks: member.taskDefs(), Workflows: []*model.WorkflowDef{workflow}, Schedules: schedules})
		member.handle(w)
		member.workers = append(member.workers, w)
	}
	return nil
}

// Run is [Job.Start] and then [Job.Await].
func (j *Job[P, R]) Run(ctx context.Context, param P) (result R, err error) {
	id, err := j.Start(ctx, param)
	if err != nil {
		return result, err
	}
	return j.Await(ctx, id)
}

// Start starts a run and returns its id. It registers the definitions that the server lacks, but no schedule.
func (j *Job[P, R]) Start(ctx context.Context, param P) (string, error) {
	workflow, err := j.job.workflow()
	if err != nil {
		return "", err
	}
	request, err := j.job.request(param)
	if err != nil {
		return "", err
	}
	wanted := client.Definitions{Workflows: []*model.WorkflowDef{workflow}}
	jobs, _ := j.job.graph() // the workflow was built from it
	for _, member := range jobs {
		wanted.Tasks = append(wanted.Tasks, member.taskDefs()...)
	}
	if err := j.job.client.Ensure(ctx, wanted); err != nil {
		return "", err
	}
	request.Version = &workflow.Version
	return j.job.client.StartWith(ctx, *request)
}

// Await waits for a run's result. A run that fails is a [*client.RunError]; [client.Client.Retry] then redoes
// only what did not succeed, and Await can be called again.
func (j *Job[P, R]) Await(ctx context.Context, id string) (R, error) {
	var out output[R]
	err := j.job.client.Await(ctx, id, &out)
	return out.Result, err
}

// Result fetches this job's result in the current run. It is for the three functions of a job that [Job.Needs] this one.
func (j *Job[P, R]) Result(ctx context.Context) (result R, err error) {
	needs, _ := ctx.Value(needsKey{}).(map[string]string)
	if needs[j.job.name] == "" {
		return result, worker.Terminal(fmt.Errorf("the result of job %s is only for a job that Needs it; if that is new, raise that job's Version", j.job.name))
	}
	task, err := j.job.client.Task(ctx, needs[j.job.name])
	if err != nil {
		return result, err
	}
	var out output[R]
	if err := json.Unmarshal(task.OutputData, &out); err != nil {
		return result, fmt.Errorf("read the result of job %s: %w", j.job.name, err)
	}
	return out.Result, nil
}
