package model

import (
	"cmp"
	"slices"
)

// The variables that a Schedule with ExpandRequest replaces: the slot's date in its zone, and its epoch milliseconds.
const (
	ScheduledDate = "${scheduledDate}"
	ScheduledTime = "${scheduledTime}"
)

// Schedule starts a workflow at the slots of its cron expressions. Its times are epoch milliseconds, and 0 is unset.
type Schedule struct {
	Name           string `json:"name"`
	CronExpression string `json:"cronExpression,omitzero"`
	ZoneID         string `json:"zoneId"`
	// CronSchedules, unless it is empty, replaces CronExpression and ZoneID.
	CronSchedules        []CronSchedule        `json:"cronSchedules"`
	StartWorkflowRequest *StartWorkflowRequest `json:"startWorkflowRequest,omitzero"`
	Paused               bool                  `json:"paused"`
	PausedReason         string                `json:"pausedReason,omitzero"`
	// RunCatchupScheduleInstances fires every slot that downtime has missed, not only the first.
	RunCatchupScheduleInstances bool          `json:"runCatchupScheduleInstances"`
	OverlapPolicy               OverlapPolicy `json:"overlapPolicy,omitzero"`
	// ExpandRequest replaces ${scheduledDate}, offsets such as ${scheduledDate-1d}, and ${scheduledTime} in the request's
	// input, partition, labels, correlation id and idempotency key.
	ExpandRequest     bool   `json:"expandRequest,omitzero"`
	ScheduleStartTime int64  `json:"scheduleStartTime,omitzero"`
	ScheduleEndTime   int64  `json:"scheduleEndTime,omitzero"`
	Description       string `json:"description,omitzero"`
	CreatedBy         string `json:"createdBy,omitzero"`
	UpdatedBy         string `json:"updatedBy,omitzero"`

	// The server sets these.
	CreateTime  int64 `json:"createTime,omitzero"`
	UpdatedTime int64 `json:"updatedTime,omitzero"`
	NextRunTime int64 `json:"nextRunTime,omitzero"`
}

// NewSchedule returns a schedule in which every field has its default.
func NewSchedule() *Schedule { return &Schedule{ZoneID: "UTC"} }

// Crons lists the expressions that are in force.
func (s *Schedule) Crons() []CronSchedule {
	if len(s.CronSchedules) > 0 {
		return s.CronSchedules
	}
	return []CronSchedule{{CronExpression: s.CronExpression, ZoneID: s.ZoneID}}
}

// WithZones returns a copy in which no zone is blank.
func (s *Schedule) WithZones() *Schedule {
	schedule := *s
	schedule.ZoneID, schedule.CronSchedules = cmp.Or(s.ZoneID, "UTC"), slices.Clone(s.CronSchedules)
	for i, cron := range schedule.CronSchedules {
		schedule.CronSchedules[i].ZoneID = cmp.Or(cron.ZoneID, "UTC")
	}
	return &schedule
}

// CronSchedule is a cron expression and the zone that it is read in. No zone is UTC.
type CronSchedule struct {
	CronExpression string `json:"cronExpression"`
	ZoneID         string `json:"zoneId"`
}

// NewCronSchedule returns one in which every field has its default.
func NewCronSchedule() *CronSchedule { return &CronSchedule{ZoneID: "UTC"} }

// OverlapPolicy says what a slot does while a run of the same schedule is open. None is OverlapAllow.
type OverlapPolicy string

// The overlap policies.
const (
	OverlapAllow   OverlapPolicy = "ALLOW"
	OverlapSkip    OverlapPolicy = "SKIP"
	OverlapQueue   OverlapPolicy = "QUEUE"
	OverlapReplace OverlapPolicy = "REPLACE"
)

// Values lists the policies.
func (OverlapPolicy) Values() []OverlapPolicy {
	return []OverlapPolicy{OverlapAllow, OverlapSkip, OverlapQueue, OverlapReplace}
}

// ExecutionState says what became of a slot.
type ExecutionState string

// The states of a ScheduleExecution.
const (
	ExecutionExecuted ExecutionState = "EXECUTED"
	ExecutionFailed   ExecutionState = "FAILED"
	ExecutionSkipped  ExecutionState = "SKIPPED"
	ExecutionQueued   ExecutionState = "QUEUED"
)

// Values lists the states.
func (ExecutionState) Values() []ExecutionState {
	return []ExecutionState{ExecutionExecuted, ExecutionFailed, ExecutionSkipped, ExecutionQueued}
}

// ScheduleExecution is the record of one slot.
type ScheduleExecution struct {
	ExecutionID   string `json:"executionId"`
	ScheduleName  string `json:"scheduleName"`
	ScheduledTime int64  `json:"scheduledTime"`
	// ExecutionTime is when it reached its State.
	ExecutionTime        int64                 `json:"executionTime"`
	WorkflowName         string                `json:"workflowName"`
	WorkflowID           string                `json:"workflowId,omitzero"`
	State                ExecutionState        `json:"state"`
	Reason               string                `json:"reason,omitzero"`
	StartWorkflowRequest *StartWorkflowRequest `json:"startWorkflowRequest,omitzero"`
	ZoneID               string                `json:"zoneId"`
}

// BackfillRequest asks for the slots from one time to another, both included, in epoch milliseconds.
type BackfillRequest struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Force also fires slots that are so old that the record of their firing may have expired.
	Force bool `json:"force,omitzero"`
}

// SchedulerStatus says whether the scheduler as a whole is paused, so that no cron fires, and since when.
type SchedulerStatus struct {
	Paused    bool  `json:"paused"`
	PauseTime int64 `json:"pauseTime,omitzero"`
}
