package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/internal/task/database"
)

// WatchConnections reports how busy the node's named connections are.
func (t *Telemetry) WatchConnections(connections *database.Connections) {
	tasks := prometheus.NewDesc(prefix+"_connection_tasks", "This node's tasks that use a named connection, or wait for it.", []string{"connection", "state"}, nil)
	t.registry.MustRegister(prometheus.CollectorFunc(func(series chan<- prometheus.Metric) {
		for name, usage := range connections.Usage() {
			series <- prometheus.MustNewConstMetric(tasks, prometheus.GaugeValue, float64(usage.Active), name, "active")
			series <- prometheus.MustNewConstMetric(tasks, prometheus.GaugeValue, float64(usage.Waiting), name, "waiting")
		}
	}))
}
