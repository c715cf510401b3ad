package shard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

// input is that of all three tasks.
type input[P, Item any] struct {
	Param P      `json:"param"`
	Items []Item `json:"items"`
	// Needs maps a job's name to the id of its reduce task, so that its result is not copied into every shard.
	Needs map[string]string `json:"needs"`
}

type needsKey struct{}

func (in input[P, Item]) into(ctx context.Context) context.Context {
	return context.WithValue(ctx, needsKey{}, in.Needs)
}

// plan is split's output. It carries the settings, so that they can change without a new definition.
type plan[Item any] struct {
	Items             []Item `json:"items"`
	BatchSize         int    `json:"batchSize"`
	MaxConcurrency    int    `json:"maxConcurrency,omitzero"`
	ToleratedFailures int    `json:"toleratedFailures"`
}

// output is that of process, of reduce and of the run.
type output[T any] struct {
	Result T `json:"result"`
}

func (j *job) splitRef() string   { return j.name + "_split" }
func (j *job) shardsRef() string  { return j.name + "_shards" }
func (j *job) processRef() string { return j.name + "_process" }
func (j *job) reduceRef() string  { return j.name + "_reduce" }

var plainName = regexp.MustCompile(`^[\w-]+$`)

func (j *job) check() error {
	if !plainName.MatchString(j.name) {
		return fmt.Errorf("%w: the job name %q must be of letters, digits, - and _", client.ErrInvalid, j.name)
	}
	if o := j.options; min(o.Size, o.Concurrency, o.ToleratedFailures, o.Attempts, o.Version) < 0 || o.Lease < 0 {
		return fmt.Errorf("%w: job %s has a negative option", client.ErrInvalid, j.name)
	}
	return nil
}

// graph lists the job and all that it needs, each once and after its own needs.
func (j *job) graph() (jobs []*job, err error) {
	seen, listed := map[string]*job{}, map[*job]bool{}
	var visit func(*job) error
	visit = func(member *job) error {
		switch other := seen[member.name]; {
		case listed[member]:
			return nil
		case other == member:
			return fmt.Errorf("%w: job %s needs itself", client.ErrInvalid, member.name)
		case other != nil:
			return fmt.Errorf("%w: two jobs have the name %s", client.ErrInvalid, member.name)
		}
		seen[member.name] = member
		for _, need := range member.needs {
			if err := visit(need); err != nil {
				return err
			}
		}
		jobs, listed[member] = append(jobs, member), true
		return member.check()
	}
	err = visit(j)
	return jobs, err
}

func (j *job) workflow() (*model.WorkflowDef, error) {
	jobs, err := j.graph()
	if err != nil {
		return nil, err
	}
	split, shards, reduce := j.steps()
	steps := []client.Step{split, shards, reduce}
	if len(jobs) > 1 {
		var members []client.Step
		for _, member := range jobs {
			split, shards, reduce := member.steps()
			for _, need := range member.needs {
				split = split.After(need.reduceRef())
			}
			members = append(members, split, shards.After(member.splitRef()), reduce.After(member.shardsRef()))
		}
		steps = []client.Step{client.DAG("jobs", members...)}
	}
	return client.Workflow{
		Name: j.name, Version: j.options.Version, Steps: steps,
		Output: map[string]any{"result": client.Output(j.reduceRef(), "result")},
	}.Build()
}

func (j *job) steps() (split, shards, reduce client.Step) {
	needs := map[string]string{}
	for _, need := range j.needs {
		needs[need.name] = "${" + need.reduceRef() + ".taskId}"
	}
	task := func(name string) client.Step {
		return client.Task(name).With("param", client.Input("param")).With("needs", needs)
	}
	process := task(j.processRef()).With("items", client.Output(j.shardsRef(), "loopItem"))
	shards = client.ForEach(j.shardsRef(), client.Output(j.splitRef(), "items"), process)
	for _, setting := range []string{"batchSize", "maxConcurrency", "toleratedFailures"} {
		shards = shards.With(setting, client.Output(j.splitRef(), setting))
	}
	return task(j.splitRef()), shards, task(j.reduceRef())
}

func (j *job) taskDefs() (defs []*model.TaskDef) {
	for _, name := range []string{j.splitRef(), j.processRef(), j.reduceRef()} {
		def := worker.NewTaskDef(name)
		def.RetryCount = cmp.Or(j.options.Attempts, def.RetryCount+1) - 1
		def.ResponseTimeoutSeconds = cmp.Or(int64((j.options.Lease+time.Second-1)/time.Second), def.ResponseTimeoutSeconds)
		defs = append(defs, def)
	}
	return defs
}

func (j *job) request(param any) (*model.StartWorkflowRequest, error) {
	encoded, err := json.Marshal(map[string]any{"param": param})
	if err != nil {
		return nil, fmt.Errorf("%w: the parameter of job %s: %w", client.ErrInvalid, j.name, err)
	}
	return &model.StartWorkflowRequest{Name: j.name, Input: encoded}, nil
}

// schedules lists the job's schedule, if it has one. That starts the highest version, so it outlives a raised one.
func (j *job) schedules() ([]*model.Schedule, error) {
	if j.schedule == nil {
		return nil, nil
	}
	request, err := j.request(j.schedule.param)
	return []*model.Schedule{{
		Name: j.name, CronExpression: j.schedule.cron, ZoneID: cmp.Or(j.schedule.zone, "UTC"),
		StartWorkflowRequest: request, ExpandRequest: true, OverlapPolicy: model.OverlapQueue,
	}}, err
}
