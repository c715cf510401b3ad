package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// storesAtOnce is how many namespaces one scrape reads at a time.
const storesAtOnce = 4

// Namespace reports on one namespace. It is safe for concurrent use.
type Namespace struct {
	*metrics
	node    *Telemetry
	name    string
	backlog backlog
	logger  *slog.Logger
	spans   *spans
	// conductor is nil unless those series are asked for.
	conductor *conductorMetrics
}

// Of begins to report on a namespace, in the place of any other of that name. Its store counts as down until Attach.
// The series of the default namespace have no label for it, so a server without others has none at all.
func (t *Telemetry) Of(name string, logger *slog.Logger) *Namespace {
	var labels prometheus.Labels
	if name != model.DefaultNamespace {
		labels = prometheus.Labels{"namespace": name}
	}
	n := &Namespace{metrics: newMetrics(labels, t.names), node: t, name: name, backlog: backlog{labels: labels, limit: t.names}, logger: logger, spans: t.spans}
	if labels == nil {
		for _, histogram := range []*prometheus.HistogramVec{n.deadlineLag, n.commitSize, n.commitDuration} {
			histogram.WithLabelValues()
		}
	}
	if t.conductor != nil {
		n.conductor = newConductorMetrics(labels, t.names)
	}
	t.namespaces.byName.Store(name, n)
	return n
}

// Attach joins an engine that has not been launched, and whose store came from Watch.
func (t *Namespace) Attach(e *engine.Engine, db store.Store) {
	t.backlog.reader.Store(&stats.Reader{Engine: e, Store: db})
	e.Hooks.Polled.Add(t.polled)
	e.Hooks.OverQuota.Add(t.overQuota)
	if t.conductor != nil {
		e.Hooks.Polling.Add(t.conductor.polling)
	}
	if t.spans != nil {
		e.Hooks.Trace.Add(t.spans.traceOf)
	}
}

// ReadAhead reads the gauges while the store is awake anyway, so that a node's first scrape does not wake all of them at once.
func (t *Namespace) ReadAhead(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_, _ = t.backlog.read(ctx) // a scrape will try again
}

// Served counts a request. The route is a pattern of the route table, or empty.
func (t *Namespace) Served(route string, status int, took time.Duration) {
	route = cmp.Or(route, otherName)
	t.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	t.node.requestDuration.WithLabelValues(route).Observe(took.Seconds())
}

// Close drops the namespace's series.
func (t *Namespace) Close() { t.node.namespaces.byName.CompareAndDelete(t.name, t) }

// namespaces collects the metrics of them all.
type namespaces struct{ byName sync.Map }

// Describe says nothing, since a registry would refuse series of one name that differ in their labels.
func (*namespaces) Describe(chan<- *prometheus.Desc) {}

func (all *namespaces) Collect(collected chan<- prometheus.Metric) {
	all.each(func(ctx context.Context, n *Namespace) {
		for _, collector := range n.all {
			collector.Collect(collected)
		}
		n.backlog.collect(ctx, collected)
	})
}

// conductorNames collects their series under Conductor's names.
type conductorNames struct{ *namespaces }

func (all conductorNames) Collect(collected chan<- prometheus.Metric) {
	all.each(func(ctx context.Context, n *Namespace) {
		n.conductor.collectCounts(collected)
		n.conductor.gauges.collect(ctx, &n.backlog, collected)
	})
}

func (all *namespaces) each(collect func(context.Context, *Namespace)) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	var reading errgroup.Group
	reading.SetLimit(storesAtOnce)
	for _, each := range all.byName.Range {
		reading.Go(func() error {
			collect(ctx, each.(*Namespace))
			return nil
		})
	}
	_ = reading.Wait()
}
