package telemetry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// conductorGauges lists every registered name, at 0 if need be, since a rule that scales workers needs its series.
type conductorGauges struct {
	last atomic.Pointer[conductorReading]
}

// conductorReading is what was read beside one reading of the backlog, and holds for as long as that does.
type conductorReading struct {
	beside *reading
	open   map[string]int
	// workflows and tasks have the ownerApp of each definition, as of revision.
	revision         int64
	workflows, tasks map[string]string
}

// collect must follow the backlog's own, whose reading it shares.
func (g *conductorGauges) collect(ctx context.Context, b *backlog, collected chan<- prometheus.Metric) {
	counts := b.last.Load()
	if counts == nil {
		return // attacca_store_up says so
	}
	r := g.last.Load()
	if r == nil || r.beside != counts {
		r = new(model.Value(r))
		if r.beside = counts; r.read(ctx, b.reader.Load().Store) != nil {
			return
		}
		g.last.Store(r)
	}
	depth, held := map[string]int{}, map[string]int{}
	for _, queue := range counts.queues {
		name := conductorQueue(queue.TaskType, queue.Domain)
		depth[name] += queue.Waiting
		held[queue.TaskType] += queue.Held
	}
	ownerOfTask := func(name string) string {
		if kind.Of(name).Class != kind.Worker {
			return "system"
		}
		return r.tasks[name]
	}
	gauges := func(name, help, label string, values map[string]int, registered map[string]string, ownerOf func(string) string) {
		description := prometheus.NewDesc(name, help+" The same on every node.", []string{label, "ownerApp"}, b.labels)
		for name, value := range bound(values, registered, b.limit) {
			collected <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, float64(value), name, cmp.Or(ownerOf(name), noOwner))
		}
	}
	gauges("task_queue_depth", "Tasks that are ready or delayed.", "taskType", depth, r.tasks, ownerOfTask)
	gauges("task_in_progress", "Tasks that workers hold, in any domain.", "taskType", held, r.tasks, ownerOfTask)
	gauges("workflow_running", "Runs that have not ended.", "workflowName", r.open, r.workflows, func(name string) string { return r.workflows[name] })
}

// bound returns a value for each registered name, and for the largest of the others up to a limit. It sums up the rest.
func bound(values map[string]int, registered map[string]string, limit int) map[string]int {
	kept := map[string]int{}
	for name := range registered {
		kept[name] = 0
	}
	for _, name := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b)) }) {
		label := strings.ToValidUTF8(name, "\uFFFD")
		if _, known := registered[name]; !known {
			if limit--; limit < 0 {
				label = otherName
			}
		}
		kept[label] += values[name]
	}
	return kept
}

func (r *conductorReading) read(ctx context.Context, from store.Store) (err error) {
	if r.open, err = from.OpenRunsByWorkflow(ctx); err != nil {
		return err
	}
	revision, err := from.MetaRevision(ctx)
	if err != nil || revision == r.revision {
		return err
	}
	r.revision = revision
	if r.workflows, err = ownersOf(ctx, from, store.WorkflowDefs); err == nil {
		r.tasks, err = ownersOf(ctx, from, store.TaskDefs)
	}
	return err
}

// ownersOf goes by the highest version of each name.
func ownersOf(ctx context.Context, from store.Store, of store.Kind) (map[string]string, error) {
	documents, err := from.AllDocuments(ctx, of)
	owners := map[string]string{}
	for _, document := range documents {
		owners[document.Name] = strings.ToValidUTF8(jsonv.Text(jsonv.NewDoc(document.Body), "ownerApp"), "\uFFFD")
	}
	return owners, err
}
