package model

import "slices"

// WorkflowStatus is the state of a run.
type WorkflowStatus string

// The states of a run.
const (
	WorkflowRunning    WorkflowStatus = "RUNNING"
	WorkflowPaused     WorkflowStatus = "PAUSED"
	WorkflowCompleted  WorkflowStatus = "COMPLETED"
	WorkflowFailed     WorkflowStatus = "FAILED"
	WorkflowTimedOut   WorkflowStatus = "TIMED_OUT"
	WorkflowTerminated WorkflowStatus = "TERMINATED"
)

// Values lists every state of a run.
func (WorkflowStatus) Values() []WorkflowStatus {
	return []WorkflowStatus{WorkflowRunning, WorkflowPaused, WorkflowCompleted, WorkflowFailed, WorkflowTimedOut, WorkflowTerminated}
}

// Terminal reports whether the run has ended.
func (s WorkflowStatus) Terminal() bool {
	return s == WorkflowCompleted || s == WorkflowFailed || s == WorkflowTimedOut || s == WorkflowTerminated
}

// TaskStatus is the state of one attempt at a task.
type TaskStatus string

// The states of a task.
const (
	TaskScheduled               TaskStatus = "SCHEDULED"
	TaskInProgress              TaskStatus = "IN_PROGRESS"
	TaskCompleted               TaskStatus = "COMPLETED"
	TaskCompletedWithErrors     TaskStatus = "COMPLETED_WITH_ERRORS"
	TaskFailed                  TaskStatus = "FAILED"
	TaskFailedWithTerminalError TaskStatus = "FAILED_WITH_TERMINAL_ERROR"
	TaskTimedOut                TaskStatus = "TIMED_OUT"
	TaskCanceled                TaskStatus = "CANCELED"
	TaskSkipped                 TaskStatus = "SKIPPED"
)

// Values lists every state of a task.
func (TaskStatus) Values() []TaskStatus {
	return []TaskStatus{
		TaskScheduled, TaskInProgress, TaskCompleted, TaskCompletedWithErrors, TaskFailed,
		TaskFailedWithTerminalError, TaskTimedOut, TaskCanceled, TaskSkipped,
	}
}

// Terminal reports whether the attempt has ended.
func (s TaskStatus) Terminal() bool {
	return s.Successful() || s.Retriable() || s == TaskFailedWithTerminalError || s == TaskCanceled
}

// Successful reports whether the attempt has ended in a way that lets the flow go on.
func (s TaskStatus) Successful() bool {
	return s == TaskCompleted || s == TaskCompletedWithErrors || s == TaskSkipped
}

// Retriable reports whether the attempt has ended in a way that is retried automatically.
func (s TaskStatus) Retriable() bool { return s == TaskFailed || s == TaskTimedOut }

// Reportable reports whether a worker may send this status in a TaskResult.
func (s TaskStatus) Reportable() bool {
	return s == TaskInProgress || s == TaskCompleted || s == TaskFailed || s == TaskFailedWithTerminalError || s == TaskCanceled
}

// Enum is a string type with a fixed set of values.
type Enum[T any] interface {
	~string
	Values() []T
}

// Known reports whether value is one of its type's values. Case matters.
func Known[T Enum[T]](value T) bool { return slices.Contains(value.Values(), value) }
