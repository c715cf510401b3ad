// Package service lists what the engine offers to its callers, by resource.
//
// Errors are of the kinds in package fault. A method that changes something returns once that is on disk.
// Runs and tasks come as finished JSON, mostly through a Reply, because most of their bytes are spliced from stored ones.
package service

import (
	"context"

	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Engine is everything about runs, tasks and queues.
type Engine interface {
	Runs
	Controls
	Tasks
	Queues
	Searches
}

// Runs starts and reads runs.
type Runs interface {
	Start(ctx context.Context, request *model.StartWorkflowRequest) (id string, err error)
	// Await waits for a run to end or block, and writes a WorkflowRun or TaskRun.
	Await(ctx context.Context, out view.Reply, id string, wait view.Wait) error
	// Test runs a workflow on mocks and returns the Workflow.
	Test(ctx context.Context, request *model.WorkflowTestRequest) (model.Raw, error)
	WriteWorkflow(ctx context.Context, out view.Reply, id string, withTasks bool) error
	WriteRunState(ctx context.Context, out view.Reply, id string, withOutput, withVariables bool) error
	// TasksOf pages through a run's records; no statuses means all.
	TasksOf(ctx context.Context, out view.Reply, id string, statuses []model.TaskStatus, start, count int) error
	// Running lists the ids of a workflow's open runs or, if from and to are both set, of one version's runs started then.
	Running(ctx context.Context, name string, version int, from, to int64) ([]string, error)
	// Correlated lists ids, newest first.
	Correlated(ctx context.Context, name, correlationID string, includeClosed bool) ([]string, error)
}

// Controls steers runs.
type Controls interface {
	Decide(ctx context.Context, id string) error
	Pause(ctx context.Context, id string) error
	Resume(ctx context.Context, id string) error
	Terminate(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error
	// TerminateOpen refuses a run that has ended.
	TerminateOpen(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error
	Retry(ctx context.Context, id string, resumeSubworkflows bool) error
	// RetryAll returns each id's outcome. A run whose sub-workflow is listed too resumes its children, so that none is retried twice.
	RetryAll(ctx context.Context, ids []string, resumeSubworkflows bool) []error
	Restart(ctx context.Context, id string, useLatest bool) error
	Rerun(ctx context.Context, id string, request *model.RerunRequest) error
	Skip(ctx context.Context, id, ref string, request *model.SkipTaskRequest) error
	ResetCallbacks(ctx context.Context, id string) error
	Remove(ctx context.Context, id string, archive bool) error
	// UpdateState sets variables and applies a task's result in one step. Either may be absent.
	UpdateState(ctx context.Context, id string, update *model.StateUpdate) error
}

// Tasks is the workers' side.
type Tasks interface {
	// Poll claims up to Count tasks, waiting at most Timeout for the first. It stops waiting when ctx ends.
	Poll(ctx context.Context, poll queue.Poll) (*queue.Delivery, error)
	// Update applies a result, or extends a lease.
	Update(ctx context.Context, result *model.TaskResult) error
	// UpdateAndPoll is Update and then, if the task has ended, a poll for one more of its kind.
	UpdateAndPoll(ctx context.Context, result *model.TaskResult) (*queue.Delivery, error)
	// UpdateByRef merges output into the run's first open record with that ref, and returns its id, or "" if there is none.
	UpdateByRef(ctx context.Context, id, ref string, status model.TaskStatus, workerID string, output model.Object) (string, error)
	// RefuseResult and RefuseResultByRef fail an attempt that a worker holds, because its result is past a limit.
	RefuseResult(ctx context.Context, taskID, reason string) error
	RefuseResultByRef(ctx context.Context, id, ref, reason string) error
	// Signal updates the first open WAIT of the run or else of its running descendants, and reports whether there was one.
	Signal(ctx context.Context, id string, status model.TaskStatus, output model.Object) (bool, error)
	WriteTask(ctx context.Context, out view.Reply, taskID string) error
	Log(ctx context.Context, taskID, text string) error
	// Logs writes a list of TaskExecLog, unless there is none.
	Logs(ctx context.Context, out view.Reply, taskID string) (found bool, err error)
}

// Queues reports on and repairs waiting work. A queue's name is [domain:]type[@namespace][-group].
type Queues interface {
	// QueueSizes counts the named queues, or all if none is named. Empty ones are left out.
	QueueSizes(ctx context.Context, queues ...string) (map[string]queue.Size, error)
	// QueueSize counts one queue, also if another has the same name.
	QueueSize(ctx context.Context, taskType, domain string) (queue.Size, error)
	// PollData lists the last polls of one task type, or of all if it is empty.
	PollData(ctx context.Context, taskType string) ([]model.PollData, error)
	// OpenTasks pages through the open tasks of one type.
	OpenTasks(ctx context.Context, out view.Reply, taskType string, start, count int) (found bool, err error)
	// Requeue offers every open worker task of a type again, and counts them.
	Requeue(ctx context.Context, taskType string) (int, error)
	// SetQueuePaused stops or resumes the handing out of a type's tasks, in every domain and on every node.
	SetQueuePaused(ctx context.Context, taskType string, paused bool) error
	PausedQueues(ctx context.Context) ([]string, error)
	// Parked lists the deadlines and messages that keep failing.
	Parked(ctx context.Context) ([]view.Parked, error)
}

// Searches finds runs and tasks. Hits are summaries or, if Full is set, Workflows without tasks and Tasks.
type Searches interface {
	SearchWorkflows(ctx context.Context, out view.Reply, search view.Search) error
	SearchWorkflowsByTasks(ctx context.Context, out view.Reply, search view.Search) error
	SearchTasks(ctx context.Context, out view.Reply, search view.Search) error
}
