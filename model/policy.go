package model

// TimeoutPolicy says what a passed deadline does.
type TimeoutPolicy string

// The timeout policies. TimeoutRetry is for tasks only.
const (
	TimeoutRetry     TimeoutPolicy = "RETRY"
	TimeoutWorkflow  TimeoutPolicy = "TIME_OUT_WF"
	TimeoutAlertOnly TimeoutPolicy = "ALERT_ONLY"
)

// Values lists every timeout policy.
func (TimeoutPolicy) Values() []TimeoutPolicy {
	return []TimeoutPolicy{TimeoutRetry, TimeoutWorkflow, TimeoutAlertOnly}
}

// RetryLogic says how the delay between attempts grows.
type RetryLogic string

// The ways in which a retry delay grows.
const (
	RetryFixed              RetryLogic = "FIXED"
	RetryLinearBackoff      RetryLogic = "LINEAR_BACKOFF"
	RetryExponentialBackoff RetryLogic = "EXPONENTIAL_BACKOFF"
)

// Values lists every retry logic.
func (RetryLogic) Values() []RetryLogic {
	return []RetryLogic{RetryFixed, RetryLinearBackoff, RetryExponentialBackoff}
}

// IdempotencyStrategy says what a start does when a run already has its key.
type IdempotencyStrategy string

// The idempotency strategies.
const (
	IdempotencyFail           IdempotencyStrategy = "FAIL"
	IdempotencyReturnExisting IdempotencyStrategy = "RETURN_EXISTING"
	IdempotencyFailOnRunning  IdempotencyStrategy = "FAIL_ON_RUNNING"
)

// Values lists every idempotency strategy.
func (IdempotencyStrategy) Values() []IdempotencyStrategy {
	return []IdempotencyStrategy{IdempotencyFail, IdempotencyReturnExisting, IdempotencyFailOnRunning}
}

// RateLimitPolicy says what a start does past a workflow's limit of open runs.
type RateLimitPolicy string

// The rate limit policies.
const (
	RateLimitQueue  RateLimitPolicy = "QUEUE"
	RateLimitReject RateLimitPolicy = "REJECT"
)

// Values lists every rate limit policy.
func (RateLimitPolicy) Values() []RateLimitPolicy {
	return []RateLimitPolicy{RateLimitQueue, RateLimitReject}
}

// ReturnStrategy says what a call that waits for a run answers with.
type ReturnStrategy string

// The return strategies.
const (
	ReturnTargetWorkflow    ReturnStrategy = "TARGET_WORKFLOW"
	ReturnBlockingWorkflow  ReturnStrategy = "BLOCKING_WORKFLOW"
	ReturnBlockingTask      ReturnStrategy = "BLOCKING_TASK"
	ReturnBlockingTaskInput ReturnStrategy = "BLOCKING_TASK_INPUT"
)

// Values lists every return strategy.
func (ReturnStrategy) Values() []ReturnStrategy {
	return []ReturnStrategy{ReturnTargetWorkflow, ReturnBlockingWorkflow, ReturnBlockingTask, ReturnBlockingTaskInput}
}

// JoinMode is stored with a JOIN. Both modes join as soon as the last task ends.
type JoinMode string

// The join modes.
const (
	JoinSync  JoinMode = "SYNC"
	JoinAsync JoinMode = "ASYNC"
)

// Values lists every join mode.
func (JoinMode) Values() []JoinMode { return []JoinMode{JoinSync, JoinAsync} }

// SchemaType is the language of a schema.
type SchemaType string

// The schema types. Only SchemaJSON is enforced.
const (
	SchemaJSON     SchemaType = "JSON"
	SchemaAvro     SchemaType = "AVRO"
	SchemaProtobuf SchemaType = "PROTOBUF"
)

// Values lists every schema type.
func (SchemaType) Values() []SchemaType { return []SchemaType{SchemaJSON, SchemaAvro, SchemaProtobuf} }
