package job

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// workflowOf returns a version of a job's workflow. All but the tasks and the output come from the last version, which may be nil.
func workflowOf(job model.Job, version int, last *model.WorkflowDef) *model.WorkflowDef {
	def := model.NewWorkflowDef()
	if last != nil {
		*def = *last
	}
	def.Name, def.Version = job.Name, version
	def.Tasks = append(awaits(job), steps(job)...)
	def.OutputParameters = entries.Encode(map[string]string{"result": "${" + job.Name + model.JobReduce + ".output.result}"})
	return def
}

// Made reports whether a workflow is one that a job has generated.
func Made(def *model.WorkflowDef) bool {
	for task := range def.AllTasks() {
		if task.Name == def.Name+model.JobReduce {
			return true
		}
	}
	return false
}

func newTask(taskType, name string, input any) *model.WorkflowTask {
	task := model.NewWorkflowTask()
	task.Type, task.Name, task.TaskReferenceName = taskType, name, name
	if input != nil {
		task.InputParameters = entries.Encode(input)
	}
	return task
}

func awaitRef(job model.Job, index int) string {
	return job.Name + "_upstream_" + strconv.Itoa(index+1)
}

// awaits waits for all upstream runs at once. Unlike a DAG, a fork fails as soon as one wait has timed out.
func awaits(job model.Job) (tasks []*model.WorkflowTask) {
	for _, member := range members(job) {
		for i, upstream := range member.Upstream {
			tasks = append(tasks, newTask(model.TypeAwaitWorkflow, awaitRef(member, i), upstream))
		}
	}
	if len(tasks) < 2 {
		return tasks
	}
	fork, join := newTask(model.TypeForkJoin, "upstream", nil), newTask(model.TypeJoin, "upstream_ready", nil)
	for _, task := range tasks {
		fork.ForkTasks, join.JoinOn = append(fork.ForkTasks, []*model.WorkflowTask{task}), append(join.JoinOn, task.TaskReferenceName)
	}
	return []*model.WorkflowTask{fork, join}
}

func steps(job model.Job) []*model.WorkflowTask {
	if len(job.Includes) == 0 {
		split, shards, reduce := ownSteps(job)
		return []*model.WorkflowTask{split, shards, reduce}
	}
	dag := newTask(model.TypeDAG, "jobs", nil)
	for _, member := range members(job) {
		split, shards, reduce := ownSteps(member)
		split.DependsOn = slice.Map(member.Needs, func(name string) string { return name + model.JobReduce })
		shards.DependsOn, reduce.DependsOn = []string{split.TaskReferenceName}, []string{shards.TaskReferenceName}
		dag.Tasks = append(dag.Tasks, split, shards, reduce)
	}
	return []*model.WorkflowTask{dag}
}

// input is that of a job's three tasks. It names the tasks that have other jobs' results, so that none is copied into every shard.
type input struct {
	Param    string            `json:"param"`
	Needs    map[string]string `json:"needs,omitempty"`
	Upstream []upstreamTask    `json:"upstream,omitempty"`
	Items    string            `json:"items,omitzero"`
}

type upstreamTask struct {
	Name       string `json:"name"`
	OffsetDays int    `json:"offsetDays"`
	TaskID     string `json:"taskId"`
}

func ownSteps(job model.Job) (split, shards, reduce *model.WorkflowTask) {
	in := input{Param: "${workflow.input.param}", Needs: map[string]string{}}
	for _, name := range job.Needs {
		in.Needs[name] = "${" + name + model.JobReduce + ".taskId}"
	}
	for i, upstream := range job.Upstream {
		in.Upstream = append(in.Upstream, upstreamTask{upstream.Name, upstream.OffsetDays, "${" + awaitRef(job, i) + ".taskId}"})
	}
	split, reduce = newTask(model.TypeSimple, job.Name+model.JobSplit, in), newTask(model.TypeSimple, job.Name+model.JobReduce, in)
	shards = newTask(model.TypeForEach, job.Name+model.JobShards, struct {
		Items             string `json:"items"`
		BatchSize         int    `json:"batchSize"`
		MaxConcurrency    int    `json:"maxConcurrency"`
		ToleratedFailures int    `json:"toleratedFailures"`
	}{"${" + split.Name + ".output.items}", job.Size, job.Concurrency, job.ToleratedFailures})
	in.Items = "${" + shards.Name + ".output.loopItem}"
	shards.LoopOver = []*model.WorkflowTask{newTask(model.TypeSimple, job.Name+model.JobProcess, in)}
	return split, shards, reduce
}
