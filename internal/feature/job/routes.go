package job

import (
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature. Every worker calls them, but only an operator's call may change a definition.
func (j *Jobs) Routes() []route.Route {
	return []route.Route{
		route.TakesAndReturns("POST /api/jobs", route.Registrar, "Make a job's definitions from its description", j.register,
			route.Enum("intent", model.JobWork, model.JobWork.Values())),
		route.Takes("POST /api/jobs/tasks", route.Registrar, "Make the definitions of plain task types", j.registerTasks),
	}
}

func (j *Jobs) register(r *route.Request, job *model.Job) (model.JobVersion, error) {
	if err := checkTaskTypes(r, taskTypes(*job)); err != nil {
		return model.JobVersion{}, err
	}
	return j.Register(r.Ctx, *job, model.JobIntent(r.Text("intent")), r.Guard.RequireOperator)
}

func (j *Jobs) registerTasks(r *route.Request, tasks *[]model.PlainTask) error {
	if err := checkTaskTypes(r, slice.Map(*tasks, func(task model.PlainTask) string { return task.Name })); err != nil {
		return err
	}
	return j.RegisterTasks(r.Ctx, *tasks, r.Guard.RequireOperator)
}

func checkTaskTypes(r *route.Request, names []string) error {
	for _, name := range names {
		if err := r.Guard.CheckTaskType(name); err != nil {
			return err
		}
	}
	return nil
}
