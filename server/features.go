package server

import (
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/alert"
	"github.com/attacca-engine/attacca/internal/feature/attention"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/retention"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/observe/stats"
)

// newFeatures has a line for each feature. The server runs it and serves its routes.
func (s *Server) newFeatures(options engine.Options) {
	c := s.config
	s.host = feature.NewHost(s.engine, options)
	deliveries := c.deliveries()
	deliveries.Outbound, deliveries.Attempted = s.outbound, s.telemetry.Attempted
	s.notifier = notify.New(s.host, deliveries)
	scheduler := schedule.New(s.host)
	s.features = []feature.Feature{
		event.New(s.host, event.Options{Retention: c.EventRetention, NoConsume: c.NoConsume, WaitCompleted: c.Brokers.WaitCompleted, WaitFailed: c.Brokers.WaitFailed}),
		s.notifier,
		scheduler,
		rollout.New(s.host),
		signal.New(s.host),
		attention.New(s.host, stats.Reader{Engine: s.engine, Store: s.store}),
		alert.New(s.host, alert.Options{Notifier: s.notifier, Scheduler: scheduler, Explainer: explain.Explainer{Engine: s.engine, Store: s.store}, ConsoleURL: s.publicURL(options.Host)}),
		retention.New(s.host, c.retention()),
	}
}
