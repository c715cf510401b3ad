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
	// its worker: 30 seconds by default.
	Attempts int
	Lease    time.Duration
	// Version is the lowest that the job's workflow is given. It is never needed: a changed job becomes a new version by itself.
	Version int
}

// Job is a batch job with a parameter P and a result R. Set it up from one goroutine; after that it is safe for concurrent use.
type Job[P, R any] struct{ job *job }

// job is what does not depend on a Job's types.
type job struct {
	client    *client.Client
	name      string
	options   Options
	handle    func(*worker.Worker)
	needs     []*job
	upstream  []Upstream
	schedule  *schedule
	partition string
	workers   []*worker.Worker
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
		worker.Handle(w, name+model.JobSplit, func(ctx context.Context, in input[P, Item]) (plan[Item], error) {
			items, err := split(in.into(ctx, c), in.Param)
			return plan[Item]{items, max(options.Size, 1), options.Concurrency, options.ToleratedFailures}, err
		})
		worker.Handle(w, name+model.JobProcess, func(ctx context.Context, in input[P, Item]) (output[Part], error) {
			part, err := process(in.into(ctx, c), in.Param, in.Items)
			return output[Part]{part}, err
		})
		worker.Handle(w, name+model.JobReduce, func(ctx context.Context, in input[P, Item]) (output[R], error) {
			parts := &reader[Part]{job: j, reduce: worker.Task(ctx)}
			result, err := reduce(in.into(ctx, c), in.Param, parts.all(ctx))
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

// Needs runs other jobs inside each run of this one, with the same parameter, and returns this one.
// To wait for a job that runs on its own schedule instead, use [Job.After].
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
// A slot waits while the previous one's run is open. The schedule has the job's name. If someone pauses it, it stays paused.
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
		description, err := member.describe()
		if err != nil {
			return err
		}
		w.DefineJob(description)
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

// Deploy makes this description of the job and of those that it needs the current one, even if it is an earlier one.
// It is for a deploy whose workers have keys that may not change definitions.
func (j *Job[P, R]) Deploy(ctx context.Context) error {
	jobs, err := j.job.graph()
	for i := 0; err == nil && i < len(jobs); i++ {
		_, err = jobs[i].send(ctx, model.JobDeploy)
	}
	return err
}

func (j *job) send(ctx context.Context, intent model.JobIntent) (model.JobVersion, error) {
	description, err := j.describe()
	if err != nil {
		return model.JobVersion{}, err
	}
	return j.client.RegisterJob(ctx, description, intent)
}

// Start starts a run and returns its id. It registers the job, but not its schedule.
func (j *Job[P, R]) Start(ctx context.Context, param P) (string, error) {
	return j.StartPartition(ctx, "", param)
}

// StartPartition is [Job.Start] for a run of a partition, such as "2027-01-31".
func (j *Job[P, R]) StartPartition(ctx context.Context, partition string, param P) (string, error) {
	input, err := j.job.encode(map[string]any{"param": param})
	if err != nil {
		return "", err
	}
	registered, err := j.job.send(ctx, model.JobStart)
	if err != nil {
		return "", err
	}
	return j.job.client.StartWith(ctx, model.StartWorkflowRequest{Name: j.job.name, Version: &registered.Version, Partition: partition, Input: input})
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
	needs := othersIn(ctx).Needs
	if needs[j.job.name] == "" {
		return result, worker.Terminal(fmt.Errorf("the result of job %s is only for a job that Needs it, in a run that began since it does", j.job.name))
	}
	task, err := j.job.client.JobResult(ctx, worker.Task(ctx), needs[j.job.name])
	if err != nil {
		return result, err
	}
	var out output[R]
	if err := json.Unmarshal(task.OutputData, &out); err != nil {
		return result, fmt.Errorf("read the result of job %s: %w", j.job.name, err)
	}
	return out.Result, nil
}
