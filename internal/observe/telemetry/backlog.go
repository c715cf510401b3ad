package telemetry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/model"
)

const (
	// readTimeout leaves the rest of a scrape time to arrive within Prometheus's default of 10 s.
	readTimeout = 5 * time.Second
	// idleFor is how long an empty queue is listed after its last poll.
	idleFor = time.Hour
)

var (
	storeUp       = describe("store_up", "1 if this node could read the store for this scrape.")
	workflowsOpen = describe("workflows_open", "Runs that have not ended. The same on every node.")
	queueTasks    = describe("queue_tasks", "Tasks that are ready, delayed or held. The same on every node.", "task_type", "domain", "state")
	queueOldest   = describe("queue_oldest_seconds", "How long the oldest ready task has been ready.", "task_type", "domain")
	queuePaused   = describe("queue_paused", "1 while the task type is paused.", "task_type", "domain")
	queuePolled   = describe("queue_last_poll_timestamp_seconds", "When a worker last polled any node, or 0.", "task_type", "domain")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(namespace+"_"+name, help, labels, nil)
}

// backlog collects the gauges that are read from the store at each scrape.
type backlog struct {
	reader stats.Reader
	limit  int
}

func (backlog) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{storeUp, workflowsOpen, queueTasks, queueOldest, queuePaused, queuePolled} {
		descriptions <- description
	}
}

func (b backlog) Collect(collected chan<- prometheus.Metric) {
	gauge := func(description *prometheus.Desc, value float64, labels ...string) {
		collected <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	open, queues, err := b.read()
	gauge(storeUp, oneIf(err == nil))
	if err != nil {
		return
	}
	gauge(workflowsOpen, float64(open))
	for _, queue := range fullest(queues, b.limit) {
		gauge(queueTasks, float64(queue.Ready), queue.TaskType, queue.Domain, "ready")
		gauge(queueTasks, float64(queue.Waiting-queue.Ready), queue.TaskType, queue.Domain, "delayed")
		gauge(queueTasks, float64(queue.Held), queue.TaskType, queue.Domain, "held")
		gauge(queueOldest, seconds(queue.OldestMillis), queue.TaskType, queue.Domain)
		gauge(queuePaused, oneIf(queue.Paused), queue.TaskType, queue.Domain)
		if queue.TaskType != otherName && kind.Of(queue.TaskType).Class == kind.Worker {
			gauge(queuePolled, seconds(queue.LastPoll), queue.TaskType, queue.Domain)
		}
	}
}

func (b backlog) read() (open int, queues []model.QueueStats, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	if open, err = b.reader.Store.OpenRuns(ctx); err == nil {
		queues, err = b.reader.Queues(ctx, b.reader.Store.Now()-idleFor.Milliseconds())
	}
	return open, queues, err
}

// fullest keeps the queues with the most tasks, and sums up the rest as one.
func fullest(queues []model.QueueStats, limit int) (kept []model.QueueStats) {
	slices.SortStableFunc(queues, func(a, b model.QueueStats) int { return cmp.Compare(b.Waiting+b.Held, a.Waiting+a.Held) })
	rest := model.QueueStats{TaskType: otherName}
	for _, queue := range queues {
		if len(kept) < limit && queue.TaskType != otherName {
			kept = append(kept, queue)
			continue
		}
		rest.Waiting, rest.Ready, rest.Held = rest.Waiting+queue.Waiting, rest.Ready+queue.Ready, rest.Held+queue.Held
		if !queue.Paused {
			rest.OldestMillis = max(rest.OldestMillis, queue.OldestMillis)
		}
	}
	if len(kept) < len(queues) {
		kept = append(kept, rest)
	}
	return kept
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
