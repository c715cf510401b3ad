package suite

import (
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/model"
)

// File is a test file. The help of its fields goes into the JSON Schema.
type File struct {
	Definitions OneOrMore[string] `json:"definitions" help:"Files and folders to register, relative to this file. By default its folder."`
	Secrets     map[string]string `json:"secrets" help:"Values for workflow.secrets."`
	Environment map[string]string `json:"environment" help:"Values for workflow.env."`
	Workflow    string            `json:"workflow" help:"The workflow of the tests that name none."`
	Mocks       Mocks             `json:"mocks" help:"Mocks for all tests. A test's own come first."`
	Tests       []*Test           `json:"tests" required:""`
}

// Test is one run and what is expected of it.
type Test struct {
	Name          string       `json:"name" required:""`
	Workflow      string       `json:"workflow"`
	Version       *int         `json:"version" help:"By default the highest."`
	Input         model.Object `json:"input"`
	CorrelationID *string      `json:"correlationId"`
	Partition     string       `json:"partition"`
	Now           Time         `json:"now" help:"When the run starts, such as 2030-01-31T09:00:00Z. By default now."`
	StartedBy     *Trigger     `json:"startedBy" help:"A message that starts the run, in place of the test."`
	Mocks         Mocks        `json:"mocks"`
	Steps         []*Step      `json:"steps" help:"What happens to the run from outside, in order."`
	Expect        Expectation  `json:"expect"`
}

// Mocks are keyed by a task's reference name, name or type, after an optional "workflow/".
type Mocks map[string]OneOrMore[Mock]

// Mock is the result of one attempt, or of one request of an attempt that makes several.
type Mock struct {
	Output    model.Object `json:"output"`
	Status    MockStatus   `json:"status" help:"By default COMPLETED, or FAILED if there is a reason. IN_PROGRESS never answers, and SCHEDULED is never taken."`
	Reason    string       `json:"reason" help:"Why it fails."`
	Takes     Duration     `json:"takes" help:"The time until the result."`
	Response  *Response    `json:"response" help:"What an HTTP or HTTP_POLL task is answered."`
	Text      *string      `json:"text" help:"What a model replies."`
	ToolCalls []ToolCall   `json:"toolCalls" help:"The tools that a model calls."`
	Tokens    *Tokens      `json:"tokens" help:"What a model's reply costs."`
}

// MockStatus is a status that a mock can give.
type MockStatus model.TaskStatus

// Values lists them.
func (MockStatus) Values() []MockStatus {
	return []MockStatus{"COMPLETED", "FAILED", "FAILED_WITH_TERMINAL_ERROR", "CANCELED", "IN_PROGRESS", "SCHEDULED"}
}

// Response is an HTTP reply.
type Response struct {
	StatusCode int               `json:"statusCode" help:"By default 200."`
	Headers    map[string]string `json:"headers"`
	Body       model.Raw         `json:"body" help:"Text is sent as it is, and anything else as JSON."`
}

// ToolCall is a model's call of one tool.
type ToolCall struct {
	Name      string       `json:"name" required:""`
	Arguments model.Object `json:"arguments"`
}

// Tokens count a request to a model and its reply.
type Tokens struct {
	Prompt     int64 `json:"prompt"`
	Completion int64 `json:"completion"`
}

// Trigger has an event or a webhook's delivery.
type Trigger struct {
	Event   *Message `json:"event"`
	Webhook *Message `json:"webhook" help:"A delivery that has passed its verifier."`
}

// Step has at most one action.
type Step struct {
	WaitFor string   `json:"waitFor" help:"First wait until this task is open."`
	After   Duration `json:"after" help:"Then let this much time pass."`
	Trigger
	Signal  *Message     `json:"signal"`
	Approve *Answer      `json:"approve" help:"Complete a HUMAN task, once it is open."`
	Reject  *Answer      `json:"reject" help:"Fail a HUMAN task, once it is open."`
	Skill   *model.Skill `json:"skill"`
	Cancel  *Ending      `json:"cancel"`
	Expect  *Expectation `json:"expect" help:"Check the run as it is now."`
}

// Message is an event, a delivery or a signal.
type Message struct {
	Name    string       `json:"name" required:""`
	ID      string       `json:"id"`
	Payload model.Object `json:"payload" help:"In it, ${workflow.workflowId} is the run's id."`
}

// Answer is a person's.
type Answer struct {
	Task   string       `json:"task" required:""`
	Output model.Object `json:"output"`
	Reason string       `json:"reason"`
}

// Ending is the order to wind a run down.
type Ending struct {
	Reason string `json:"reason"`
}

// Expectation is what a run should be like. An object in it may leave keys out, unless Exact is set.
type Expectation struct {
	Status       model.WorkflowStatus        `json:"status" help:"At a test's end, by default COMPLETED. With RUNNING, no time is skipped after the last step."`
	Reason       string                      `json:"reason" help:"A part of the reason for which it ended."`
	Input        model.Object                `json:"input"`
	Output       model.Object                `json:"output"`
	Variables    model.Object                `json:"variables"`
	Path         []string                    `json:"path" help:"The reference names of its tasks in order, without retries. ... stands for any."`
	Takes        Duration                    `json:"takes" help:"The time from its start to its end, to the second."`
	Compensation model.Compensation          `json:"compensation"`
	Tasks        map[string]*TaskExpectation `json:"tasks" help:"Keyed as mocks are."`
	Exact        bool                        `json:"exact" help:"Objects may have no other keys."`
}

// TaskExpectation is about the last attempt with a name, but for Attempts and Inputs.
type TaskExpectation struct {
	Status   model.TaskStatus `json:"status"`
	Reason   string           `json:"reason"`
	Input    model.Object     `json:"input"`
	Output   model.Object     `json:"output"`
	Attempts *int             `json:"attempts" help:"In all passes. 0 is for a task that must not run."`
	Inputs   []model.Object   `json:"inputs" help:"The input of each attempt, in order."`
}

// OneOrMore is a list that may be written as its only item.
type OneOrMore[T any] []T

// MayBeSingle marks the type for those who walk a format.
func (OneOrMore[T]) MayBeSingle() {}

// Duration is such as 90s, 1h30m or 30d.
type Duration string

func (d Duration) parse() (time.Duration, error) {
	return limit.ParseDuration(strings.ReplaceAll(string(d), " ", ""))
}

// millis is 0 if it is not set.
func (d Duration) millis() int64 {
	length, _ := d.parse()
	return length.Milliseconds()
}

// Time is in RFC 3339.
type Time string

func (t Time) parse() (time.Time, error) { return time.Parse(time.RFC3339, string(t)) }
