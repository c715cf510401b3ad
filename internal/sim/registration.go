package sim

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

const describedJob = "nightly"

// describeJob is a library that sends one of a job's several descriptions. Its schedule has no slot within a simulation.
func (w *world) describeJob() {
	w.sleep(w.between(100, 2500))
	job := model.Job{Name: describedJob, Size: w.between(1, 2), Attempts: w.between(1, 3)}
	if w.chance(0.7) {
		job.Schedule = &model.JobSchedule{CronExpression: fmt.Sprintf("0 0 0 1 %d *", w.between(6, 7))}
	}
	intent := oneOf(w.random, model.JobDeploy, model.JobDeploy, model.JobWork, model.JobStart)
	if w.ask(fmt.Sprintf("%s %s", intent, encode(job)), registering(job, intent)) == nil {
		w.tally["job described"]++
	}
}

func registering(job model.Job, intent model.JobIntent) func(context.Context, *node) error {
	return func(ctx context.Context, n *node) error {
		_, err := n.jobs.Register(ctx, job, intent, func(string) error { return nil })
		return err
	}
}

// jobMatchesDescription holds that, whatever was left half done, the definitions agree with the current description once a worker repeats it.
func jobMatchesDescription(w *world, atRest bool) error {
	rows := w.entries.of("job")
	if !atRest || len(rows) == 0 {
		return nil
	}
	job := parse[struct{ Job model.Job }](rows[0].Body).Job
	w.mustAsk("hear the job again", registering(job, model.JobWork))
	var mismatch error
	w.mustAsk("show the job", func(ctx context.Context, n *node) error {
		got, err := n.definedJob(ctx)
		want := jobFacts{size: job.Size, attempts: [3]int{job.Attempts, job.Attempts, job.Attempts}, cron: model.Value(job.Schedule).CronExpression}
		if err == nil && got != want {
			mismatch = fmt.Errorf("the job is defined with %+v, and described with %+v", got, want)
		}
		return err
	})
	return mismatch
}

// jobFacts is what the descriptions differ in.
type jobFacts struct {
	size     int
	attempts [3]int
	cron     string
}

func (n *node) definedJob(ctx context.Context) (facts jobFacts, err error) {
	view, err := n.catalog.Fresh(ctx)
	if err != nil {
		return facts, err
	}
	def, err := view.Workflow(ctx, describedJob, nil)
	if err != nil {
		return facts, err
	}
	facts.size = numberIn(def.Tasks[1].InputParameters, "batchSize")
	for i, step := range []string{model.JobSplit, model.JobProcess, model.JobReduce} {
		taskDef, err := view.TaskDef(ctx, describedJob+step)
		if err != nil || taskDef == nil {
			return facts, err
		}
		facts.attempts[i] = taskDef.RetryCount + 1
	}
	schedule, err := n.scheduler.Get(ctx, describedJob)
	if errors.Is(err, fault.ErrNotFound) {
		return facts, nil
	}
	facts.cron = model.Value(schedule).CronExpression
	return facts, err
}
