package shard

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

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
		return nil
	}
	err = visit(j)
	return jobs, err
}

// describe returns what the server makes the job's definitions of.
func (j *job) describe() (*model.Job, error) {
	jobs, err := j.graph()
	if err != nil {
		return nil, err
	}
	description := j.describeSteps()
	for _, member := range jobs[:len(jobs)-1] {
		description.Includes = append(description.Includes, member.describeSteps())
	}
	if s := j.schedule; s != nil {
		description.Schedule = &model.JobSchedule{CronExpression: s.cron, ZoneID: s.zone, Partition: j.partition}
		description.Schedule.Param, err = j.encode(s.param)
	}
	return &description, err
}

func (j *job) describeSteps() model.Job {
	o := j.options
	description := model.Job{
		Name: j.name, Size: o.Size, Concurrency: o.Concurrency, ToleratedFailures: o.ToleratedFailures,
		Attempts: o.Attempts, LeaseSeconds: int64((o.Lease + time.Second - 1) / time.Second), MinVersion: o.Version, Upstream: j.upstream,
	}
	for _, need := range j.needs {
		description.Needs = append(description.Needs, need.name)
	}
	return description
}

func (j *job) encode(param any) ([]byte, error) {
	encoded, err := json.Marshal(param)
	if err != nil {
		return nil, fmt.Errorf("%w: the parameter of job %s: %w", client.ErrInvalid, j.name, err)
	}
	return encoded, nil
}
