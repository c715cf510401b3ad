package model

// Job describes a batch job of three functions. The server makes its workflow, its task definitions and its schedule.
// A zero value means the default.
type Job struct {
	Name string `json:"name"`
	// Size is the number of items in a shard, and Concurrency how many shards of a run are open at once.
	Size              int `json:"size,omitzero"`
	Concurrency       int `json:"concurrency,omitzero"`
	ToleratedFailures int `json:"toleratedFailures,omitzero"`
	// Attempts is how often each function is tried, and LeaseSeconds how long a task outlives its worker.
	Attempts     int           `json:"attempts,omitzero"`
	LeaseSeconds int64         `json:"leaseSeconds,omitzero"`
	Schedule     *JobSchedule  `json:"schedule,omitzero"`
	Upstream     []JobUpstream `json:"upstream,omitempty"`
	MinVersion   int           `json:"minVersion,omitzero"`
	// Needs names the jobs that run inside each run of this one. Includes describes all of them, at any depth.
	Needs    []string `json:"needs,omitempty"`
	Includes []Job    `json:"includes,omitempty"`
}

// JobSchedule says when a job runs. Partition and Param may hold variables such as [ScheduledDate].
type JobSchedule struct {
	CronExpression string `json:"cronExpression"`
	ZoneID         string `json:"zoneId,omitzero"`
	Partition      string `json:"partition,omitzero"`
	Param          Raw    `json:"param,omitzero"`
	// OverlapPolicy is by default OverlapAllow if there is a partition, and otherwise OverlapQueue.
	OverlapPolicy OverlapPolicy `json:"overlapPolicy,omitzero"`
}

// JobUpstream is a workflow whose run of the same partition a job waits for. Its fields are the inputs of AWAIT_WORKFLOW.
type JobUpstream struct {
	Name           string `json:"name"`
	OffsetDays     int    `json:"offsetDays,omitzero"`
	StartIfMissing bool   `json:"startIfMissing,omitzero"`
	TimeoutSeconds int64  `json:"timeoutSeconds,omitzero"`
	Namespace      string `json:"namespace,omitzero"`
}

// JobIntent says who sends a job's description.
type JobIntent string

// A worker's earlier description does not displace the current one, and a deploy's does. A start's leaves the schedule alone.
const (
	JobWork   JobIntent = "work"
	JobStart  JobIntent = "start"
	JobDeploy JobIntent = "deploy"
)

// Values lists the intents.
func (JobIntent) Values() []JobIntent { return []JobIntent{JobWork, JobStart, JobDeploy} }

// JobVersion is the version of the workflow that a description stands for.
type JobVersion struct {
	Version int `json:"version"`
	// Current is false if another description has replaced this one.
	Current bool `json:"current"`
	// Warnings are likely mistakes, such as an upstream that no workflow is named.
	Warnings []string `json:"warnings,omitempty"`
}

// PlainTask describes a task type that is no job's. Its settings are those of a [Job], and a zero value changes nothing.
type PlainTask struct {
	Name         string `json:"name"`
	Attempts     int    `json:"attempts,omitzero"`
	LeaseSeconds int64  `json:"leaseSeconds,omitzero"`
}

// The ends of the names of a job's tasks, which begin with its own.
const (
	JobSplit   = "_split"
	JobShards  = "_shards"
	JobProcess = "_process"
	JobReduce  = "_reduce"
)

// NewLeasedTaskDef returns the definition of a task whose worker sends heartbeats:
// a lease of 30 seconds, and three retries after 1, 2 and 4 seconds.
func NewLeasedTaskDef(name string) *TaskDef {
	def := NewTaskDef()
	def.Name, def.ResponseTimeoutSeconds, def.TimeoutPolicy = name, 30, TimeoutRetry
	def.RetryLogic, def.RetryDelaySeconds, def.MaxRetryDelaySeconds = RetryExponentialBackoff, 1, 60
	return def
}
