package telemetry

import (
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/model"
)

const prefix = "attacca"

var (
	// Users' work takes from milliseconds to a day, and the server's own far less.
	workBuckets   = []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 4 * 3600, 24 * 3600}
	serverBuckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60}
)

// metrics counts what this node does in one namespace. A name's counters all appear at once, at 0, so that rate() sees a first failure.
type metrics struct {
	workflows *family[workflowSeries]
	tasks     *family[taskSeries]
	// polls has a bound of its own, so that polls for types that no workflow has cannot crowd out those that one has.
	polls    *family[map[string]prometheus.Counter]
	handlers *family[map[model.EventStatus]prometheus.Counter]

	callbacks map[model.DeliveryState]prometheus.Counter
	// These three have no label. They appear with their first use, so an idle namespace has few series.
	deadlineLag, commitSize, commitDuration *prometheus.HistogramVec
	commitFailures, commitConflicts         prometheus.Counter
	requests, quotaRefusals                 *prometheus.CounterVec

	registrations, redone, upgraded, rounds *prometheus.CounterVec
	fileTransfers, fileBytes                *prometheus.CounterVec

	agents          *family[agentSeries]
	webhooks        *family[map[string]prometheus.Counter]
	vectorsCompared *prometheus.HistogramVec

	all []prometheus.Collector
}

type workflowSeries struct {
	started  prometheus.Counter
	overdue  prometheus.Counter
	ended    map[model.WorkflowStatus]prometheus.Counter
	duration prometheus.Observer
	// tokens has its series only once a run of the workflow has used some.
	tokens func() map[string]prometheus.Counter
	// compensated has its series only once a run of the workflow may need undoing.
	compensated func() map[model.Compensation]prometheus.Counter
}

type taskSeries struct {
	ended             map[model.TaskStatus]prometheus.Counter
	retries, timeouts prometheus.Counter
	overdue, released prometheus.Counter
	wait, run         prometheus.Observer
}

// newMetrics returns those of a namespace, which have its labels.
func newMetrics(own prometheus.Labels, names int) *metrics {
	var all []prometheus.Collector
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		vector := prometheus.NewCounterVec(prometheus.CounterOpts{Namespace: prefix, Name: name, Help: help, ConstLabels: own}, labels)
		all = append(all, vector)
		return vector
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		vector := prometheus.NewHistogramVec(prometheus.HistogramOpts{Namespace: prefix, Name: name, Help: help, Buckets: buckets, ConstLabels: own}, labels)
		all = append(all, vector)
		return vector
	}
	var (
		started    = counter("workflows_started_total", "Runs started.", "workflow")
		ended      = counter("workflows_ended_total", "Endings of runs. A reopened run ends again.", "workflow", "status")
		duration   = histogram("workflow_duration_seconds", "From a run's start to its ending.", workBuckets, "workflow")
		runsLate   = counter("workflows_overdue_total", "Runs that passed their timeout under ALERT_ONLY.", "workflow")
		undone     = counter("compensations_total", "Compensations that ended, in a wind-down or on request.", "workflow", "status")
		tokens     = counter("tokens_total", "Tokens that the models of a workflow's own tasks have used.", "workflow", "kind")
		tasksLate  = counter("tasks_overdue_total", "Attempts that passed a timeout under ALERT_ONLY.", "task_type")
		tasksEnded = counter("tasks_ended_total", "Attempts of tasks that ended.", "task_type", "status")
		retries    = counter("task_retries_total", "Attempts scheduled after an unsuccessful one.", "task_type")
		timeouts   = counter("task_timeouts_total", "Attempts that timed out.", "task_type")
		released   = counter("tasks_released_total", "Attempts that were taken from their worker.", "task_type")
		wait       = histogram("task_wait_seconds", "From when an attempt was ready to its first hand-out.", workBuckets, "task_type")
		run        = histogram("task_run_seconds", "From an attempt's start to its end.", workBuckets, "task_type")
		polls      = counter("polls_total", "Workers' polls, by whether they got tasks.", "task_type", "result")
		events     = counter("events_total", "Lines written to the event log: one for each message, handler and action.", "handler", "status")
		deliveries = counter("webhook_deliveries_total", "Deliveries to a webhook, by what came of them.", "webhook", "result")
		toolCalls  = counter("agent_tool_calls_total", "Attempts of agents' tools that ended. A call that was not allowed to run is refused.", "agent", "result")
		guardrails = counter("agent_guardrail_checks_total", "Verdicts of agents' guardrails.", "agent", "result")
		callbacks  = counter("callbacks_total", "Attempts to deliver a callback, an alert or a listener's notice.", "result")
	)
	m := &metrics{
		workflows: newFamily(names, func(name string) workflowSeries {
			return workflowSeries{
				started: started.WithLabelValues(name), duration: duration.WithLabelValues(name), overdue: runsLate.WithLabelValues(name),
				ended:  countersOf(ended, name, endings(model.WorkflowRunning.Values())...),
				tokens: sync.OnceValue(func() map[string]prometheus.Counter { return countersOf(tokens, name, "prompt", "completion") }),
				compensated: sync.OnceValue(func() map[model.Compensation]prometheus.Counter {
					return countersOf(undone, name, model.CompensationCompleted, model.CompensationFailed)
				}),
			}
		}),
		tasks: newFamily(names, func(name string) taskSeries {
			return taskSeries{
				ended:   countersOf(tasksEnded, name, endings(model.TaskScheduled.Values())...),
				retries: retries.WithLabelValues(name), timeouts: timeouts.WithLabelValues(name), overdue: tasksLate.WithLabelValues(name),
				wait: wait.WithLabelValues(name), run: run.WithLabelValues(name), released: released.WithLabelValues(name),
			}
		}),
		polls: newFamily(names, func(name string) map[string]prometheus.Counter { return countersOf(polls, name, "tasks", "empty") }),
		handlers: newFamily(names, func(name string) map[model.EventStatus]prometheus.Counter {
			return countersOf(events, name, model.EventCompleted.Values()...)
		}),
		agents: newFamily(names, func(name string) agentSeries {
			return agentSeries{countersOf(toolCalls, name, "completed", "failed", "refused"), countersOf(guardrails, name, "passed", "failed")}
		}),
		webhooks: newFamily(names, func(name string) map[string]prometheus.Counter {
			return countersOf(deliveries, name, "accepted", "duplicate", "unverified", "invalid", "failed")
		}),
		callbacks: map[model.DeliveryState]prometheus.Counter{
			model.DeliveryDelivered: callbacks.WithLabelValues("delivered"),
			model.DeliveryPending:   callbacks.WithLabelValues("retried"),
			model.DeliveryFailed:    callbacks.WithLabelValues("given_up"),
		},
		fileTransfers: counter("file_transfers_total", "Uploads and downloads of files and external payloads.", "direction", "result"),
		fileBytes:     counter("file_bytes_total", "The bytes of those transfers, counted as each ends.", "direction"),
		redone:        counter("partitions_redone_total", "Runs that a redo started."),
		registrations: counter("job_registrations_total", "Descriptions of jobs that were sent.", "result"),
		rounds:        counter("task_rounds_total", "Calls after which their task waited to be called again.", "task_type"),
		upgraded:      counter("workflows_upgraded_total", "Moves of a run to another version of its workflow."),
		deadlineLag:   histogram("deadline_lag_seconds", "How late the earliest of each page of deadlines was taken up.", serverBuckets),
		commitSize: histogram("commit_size", "The steps of runs and the hand-outs of tasks in one transaction.",
			prometheus.ExponentialBuckets(1, 2, 13)),
		vectorsCompared: histogram("vector_search_size", "The vectors that one search of the built-in store compared.", prometheus.ExponentialBuckets(10, 10, 6)),
		commitDuration:  histogram("commit_duration_seconds", "The time of one transaction, until it is on disk.", serverBuckets),
		commitFailures:  counter("commit_failures_total", "Transactions that failed.").WithLabelValues(),
		commitConflicts: counter("commit_conflicts_total", "Steps decided again because their run had changed meanwhile.").WithLabelValues(),
		requests:        counter("http_requests_total", "Requests to the API.", "route", "code"),
		quotaRefusals:   counter("quota_refusals_total", "Starts that a quota refused, or made wait.", "quota"),
	}
	m.all = all
	return m
}

func endings[S interface{ Terminal() bool }](statuses []S) []S {
	return slices.DeleteFunc(slices.Clone(statuses), func(status S) bool { return !status.Terminal() })
}

func countersOf[S ~string](vector *prometheus.CounterVec, name string, values ...S) map[S]prometheus.Counter {
	counters := make(map[S]prometheus.Counter, len(values))
	for _, value := range values {
		counters[value] = vector.WithLabelValues(name, string(value))
	}
	return counters
}

func (m *metrics) polled(taskType string, tasks int) {
	result := "tasks"
	if tasks == 0 {
		result = "empty"
	}
	m.polls.of(taskType)[result].Inc()
}

func (m *metrics) overQuota(quota string) { m.quotaRefusals.WithLabelValues(quota).Inc() }

// VectorsSearched counts a search of the built-in vector store.
func (m *metrics) VectorsSearched(compared int) {
	m.vectorsCompared.WithLabelValues().Observe(float64(compared))
}

// JobRegistered counts a job's description, by what came of it.
func (m *metrics) JobRegistered(result string) { m.registrations.WithLabelValues(result).Inc() }

// Delivered counts a delivery to a webhook, by what came of it.
func (m *metrics) Delivered(webhook, result string) { m.webhooks.of(webhook)[result].Inc() }

// FileTransferred counts an upload or a download.
func (m *metrics) FileTransferred(direction string, bytes int64, err error) {
	done, failed := m.fileTransfers.WithLabelValues(direction, "done"), m.fileTransfers.WithLabelValues(direction, "failed")
	if err != nil {
		failed.Inc()
	} else {
		done.Inc()
	}
	m.fileBytes.WithLabelValues(direction).Add(float64(bytes))
}

// Attempted counts an attempt at a delivery, by the state that it left.
func (m *metrics) Attempted(state model.DeliveryState) { m.callbacks[state].Inc() }

// seconds converts a difference of stored times, which different nodes may have read.
func seconds(millis int64) float64 { return float64(max(millis, 0)) / 1000 }

// otherName labels the sum of all the names that came after a family was full.
const otherName = "_other"

// family holds the series of each value of one label, and bounds how many values there are.
type family[T any] struct {
	limit  int
	create func(name string) T

	mu     sync.Mutex
	byName map[string]T
}

func newFamily[T any](limit int, create func(name string) T) *family[T] {
	return &family[T]{limit: limit, create: create, byName: map[string]T{}}
}

func (f *family[T]) of(name string) T {
	f.mu.Lock()
	defer f.mu.Unlock()
	series, known := f.byName[name]
	if !known && len(f.byName) >= f.limit {
		name = otherName
		series, known = f.byName[name]
	}
	if !known {
		series = f.create(strings.ToValidUTF8(name, "\uFFFD")) // the library panics at any other label
		f.byName[name] = series
	}
	return series
}
