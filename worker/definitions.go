package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

const taskTypesPerRequest = 1000

// NewTaskDef returns the definition that a worker registers for a task type that has none:
// a lease of 30 seconds, and three retries after 1, 2 and 4 seconds.
func NewTaskDef(name string) *model.TaskDef { return model.NewLeasedTaskDef(name) }

// Define adds definitions that the worker registers if the server lacks them, at its start and whenever
// the server has lost them. It overwrites none. A task definition given here replaces that of [NewTaskDef].
func (w *Worker) Define(definitions client.Definitions) {
	w.definitions.Tasks = append(w.definitions.Tasks, definitions.Tasks...)
	w.definitions.Workflows = append(w.definitions.Workflows, definitions.Workflows...)
	w.definitions.Schedules = append(w.definitions.Schedules, definitions.Schedules...)
}

// DefineJob adds the description of a job, which the worker sends at the same times. Package shard calls it.
func (w *Worker) DefineJob(job *model.Job) { w.jobs = append(w.jobs, job) }

// register goes on past what the key may not do, since the server must hear of every job that has a worker.
func (w *Worker) register(ctx context.Context) (forbidden error) {
	calls := []func() error{func() error { return w.client.Ensure(ctx, w.definitions) }}
	for _, job := range w.jobs {
		calls = append(calls, func() error {
			version, err := w.client.RegisterJob(ctx, job, model.JobWork)
			if err == nil && !version.Current {
				w.options.Logger.Warn("the server has a later description of this job", "job", job.Name)
			}
			for _, warning := range version.Warnings {
				w.options.Logger.Warn("this job may have a mistake", "job", job.Name, "warning", warning)
			}
			return err
		})
	}
	plain := maps.Clone(w.handlers)
	for _, def := range w.definitions.Tasks {
		delete(plain, def.Name)
	}
	for taskTypes := range slices.Chunk(slices.Sorted(maps.Keys(plain)), taskTypesPerRequest) {
		calls = append(calls, func() error { return w.client.RegisterTaskTypes(ctx, taskTypes...) })
	}
	for _, call := range calls {
		if err := call(); errors.Is(err, client.ErrForbidden) {
			forbidden = err
		} else if err != nil {
			return err
		}
	}
	return forbidden
}

// keepDefinitions registers the definitions that the server loses, until the worker is told to stop.
func (s *session) keepDefinitions() {
	for {
		select {
		case <-s.claiming.Done():
			return
		case <-s.recovered:
		case <-time.After(s.recheck):
		}
		if err := s.register(s.claiming); err != nil && s.claiming.Err() == nil && !errors.Is(err, client.ErrForbidden) {
			s.options.Logger.Warn("could not check the definitions", "error", err)
		}
	}
}
