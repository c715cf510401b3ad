package telemetry

import (
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/model"
)

// noOwner is Conductor's ownerApp of what has none, as no run has.
const noOwner = "unknown"

// conductorMetrics are a namespace's series under Conductor's names and labels. A nil one counts nothing.
type conductorMetrics struct {
	// These give the label of a name, which is otherName past the limit.
	workflows, tasks, polled *family[string]

	started, failed, polls  *prometheus.CounterVec
	workflowTime, wait, run *timer
	gauges                  conductorGauges
}

func newConductorMetrics(own prometheus.Labels, names int) *conductorMetrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: own}, labels)
	}
	bounded := func() *family[string] { return newFamily(names, strings.Clone) }
	return &conductorMetrics{
		workflows: bounded(), tasks: bounded(), polled: bounded(),
		started:      counter("workflow_start_success_total", "Runs started.", "workflowName", "version", "ownerApp"),
		failed:       counter("workflow_failure_total", "Runs that failed, timed out or were terminated.", "workflowName", "status", "ownerApp"),
		polls:        counter("task_poll_total", "Workers' polls.", "taskType"),
		workflowTime: newTimer(own, "workflow_execution_seconds", "From a run's start to its completion.", "workflowName", "ownerApp"),
		wait:         newTimer(own, "task_queue_wait_seconds", "From when an attempt was ready to its first hand-out.", "taskType"),
		run:          newTimer(own, "task_execution_seconds", "From the start of an attempt, or of the first, to its end.", "taskType", "status", "includeRetries"),
	}
}

func (c *conductorMetrics) collectCounts(collected chan<- prometheus.Metric) {
	for _, counter := range []*prometheus.CounterVec{c.started, c.failed, c.polls} {
		counter.Collect(collected)
	}
	for _, timer := range []*timer{c.workflowTime, c.wait, c.run} {
		timer.collect(collected)
	}
}

func (c *conductorMetrics) runStarted(run *state.Run) {
	if c == nil {
		return
	}
	name, version := c.workflows.of(run.Name), strconv.Itoa(run.Version)
	if name == otherName {
		version = ""
	}
	c.started.WithLabelValues(name, version, noOwner).Inc()
}

func (c *conductorMetrics) runEnded(run *state.Run) {
	switch {
	case c == nil:
	case run.Status == model.WorkflowCompleted:
		c.workflowTime.observe(seconds(run.EndTime-run.StartTime), c.workflows.of(run.Name), noOwner)
	default:
		c.failed.WithLabelValues(c.workflows.of(run.Name), string(run.Status), noOwner).Inc()
	}
}

func (c *conductorMetrics) taskWaited(task *state.Task, waited float64) {
	if c != nil {
		c.wait.observe(waited, c.tasks.of(task.DefName))
	}
}

// taskEnded counts only what was handed out, to a worker or to the server's own calls.
func (c *conductorMetrics) taskEnded(task *state.Task) {
	if c == nil || task.PollCount == 0 {
		return
	}
	name := c.tasks.of(task.DefName)
	c.run.observe(seconds(task.EndTime-task.StartTime), name, string(task.Status), "false")
	c.run.observe(seconds(task.EndTime-graph.FirstStart(task)), name, string(task.Status), "true")
}

func (c *conductorMetrics) polling(poll queue.Poll) {
	for _, taskType := range poll.TaskTypes {
		c.polls.WithLabelValues(c.polled.of(conductorQueue(taskType, poll.Domain))).Inc()
	}
}

func conductorQueue(taskType, domain string) string {
	if domain == "" {
		return taskType
	}
	return domain + ":" + taskType
}
