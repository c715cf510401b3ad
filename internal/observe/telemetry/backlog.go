package telemetry

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// readTimeout leaves the rest of a scrape time to arrive within Prometheus's default of 10 s.
	readTimeout = 5 * time.Second
	// idleFor is how long an empty queue is listed after its last poll.
	idleFor = time.Hour
)

// backlog collects the gauges that are read from a namespace's store at each scrape.
type backlog struct {
	// reader is nil until the store is open.
	reader atomic.Pointer[stats.Reader]
	labels prometheus.Labels
	limit  int
	last   atomic.Pointer[reading]
}

func (b *backlog) collect(ctx context.Context, collected chan<- prometheus.Metric) {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(prefix+"_"+name, help, labels, b.labels)
	}
	var (
		storeUp       = describe("store_up", "1 if this node could read the store for this scrape.")
		workflowsOpen = describe("workflows_open", "Runs that have not ended. The same on every node.")
		callsUnderWay = describe("calls_under_way", "Outgoing calls that this node is making.")
		drained       = describe("workers_drained", "Workers that are drained. The same on every node.")
		queueTasks    = describe("queue_tasks", "Tasks that are ready, delayed or held. The same on every node.", "task_type", "domain", "state")
		queueOldest   = describe("queue_oldest_seconds", "How long the oldest ready task has been ready.", "task_type", "domain")
		awaiting      = describe("partition_waits", "AWAIT_WORKFLOW tasks that wait. The same on every node.")
		webhookWaits  = describe("webhook_waits", "WAIT_FOR_WEBHOOK tasks that wait. The same on every node.")
		stale         = describe("partitions_stale", "Current runs that are stale. The same on every node.")
		approvals     = describe("approvals_open", "HUMAN tasks that wait for an answer. The same on every node.")
		approvalAge   = describe("approvals_oldest_seconds", "How long the oldest of them has waited.")
		queuePaused   = describe("queue_paused", "1 while the task type is paused.", "task_type", "domain")
		queuePolled   = describe("queue_last_poll_timestamp_seconds", "When a worker last polled any node, or 0.", "task_type", "domain")
	)
	gauge := func(description *prometheus.Desc, value float64, labels ...string) {
		collected <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	counts, err := b.read(ctx)
	gauge(storeUp, oneIf(err == nil))
	if err != nil {
		return
	}
	gauge(workflowsOpen, float64(counts.open))
	gauge(awaiting, float64(counts.awaiting))
	gauge(webhookWaits, float64(counts.webhookWaits))
	gauge(stale, float64(counts.stale))
	gauge(approvals, float64(counts.approvals))
	gauge(approvalAge, seconds(counts.approvalMillis))
	gauge(drained, float64(counts.drained))
	gauge(callsUnderWay, float64(b.reader.Load().Engine.CallsUnderWay()))
	for _, queue := range fullest(counts.queues, b.limit) {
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

type storedCounts struct {
	open, awaiting, stale, drained int
	queues                         []model.QueueStats
	approvals, webhookWaits        int
	approvalMillis                 int64
}

// reading is what a store held at a time, and still holds while calm lasts.
type reading struct {
	storedCounts
	at   int64
	calm context.Context
}

// read leaves an idle namespace's store alone, or each scrape would wake them all.
func (b *backlog) read(ctx context.Context) (storedCounts, error) {
	reader := b.reader.Load()
	if reader == nil {
		return storedCounts{}, fault.ErrUnavailable
	}
	now, last := reader.Store.Now(), b.last.Load()
	if last == nil || last.calm.Err() != nil || reader.Engine.Healthy(ctx) != nil || slices.ContainsFunc(last.queues, hasDelayed) {
		last = &reading{at: now, calm: reader.Engine.Calm()}
		var err error
		if last.storedCounts, err = readCounts(ctx, reader); err != nil {
			b.last.Store(nil)
			return storedCounts{}, err
		}
		b.last.Store(last)
	}
	return last.asOf(now), nil
}

// hasDelayed is true of a queue whose tasks can become ready with no write.
func hasDelayed(queue model.QueueStats) bool { return queue.Waiting > queue.Ready }

func (r *reading) asOf(now int64) storedCounts {
	counts := r.storedCounts
	counts.queues = nil
	if r.approvals > 0 {
		counts.approvalMillis += now - r.at
	}
	for _, queue := range r.queues {
		if queue.Ready > 0 {
			queue.OldestMillis += now - r.at
		}
		if queue.Waiting+queue.Held > 0 || queue.Paused || queue.LastPoll >= now-idleFor.Milliseconds() {
			counts.queues = append(counts.queues, queue)
		}
	}
	return counts
}

func readCounts(ctx context.Context, reader *stats.Reader) (c storedCounts, err error) {
	entries := func(kind state.EntryKind, status string) (int, error) {
		// A page beyond every entry counts them all.
		page, err := reader.Store.FindEntries(ctx, store.EntryFilter{Kind: kind, Labels: state.Labels{Status: status}, Start: math.MaxInt32, Count: true})
		return page.Total, err
	}
	c.open, err = reader.Store.OpenRuns(ctx)
	if err == nil {
		c.queues, err = reader.Queues(ctx, reader.Store.Now()-idleFor.Milliseconds())
	}
	if err == nil {
		c.awaiting, err = entries(state.PartitionWaits, "")
	}
	if err == nil {
		c.webhookWaits, err = entries(state.WebhookWaits, "")
	}
	if err == nil {
		c.stale, err = entries(state.CurrentRuns, state.Stale)
	}
	if err == nil {
		c.drained, err = entries(state.Drains, "")
	}
	if err == nil {
		var page store.Page[state.Task]
		page, err = reader.Store.OpenApprovals(ctx, store.ApprovalFilter{Size: 1})
		c.approvals = page.Total
		for _, oldest := range page.Hits {
			c.approvalMillis = reader.Store.Now() - oldest.StartTime
		}
	}
	return c, err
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
