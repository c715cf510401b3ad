package server

import (
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/agent"
	"github.com/attacca-engine/attacca/internal/feature/alert"
	"github.com/attacca-engine/attacca/internal/feature/approval"
	"github.com/attacca-engine/attacca/internal/feature/attention"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/job"
	"github.com/attacca-engine/attacca/internal/feature/models"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/partition"
	"github.com/attacca-engine/attacca/internal/feature/retention"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/internal/feature/vectors"
	"github.com/attacca-engine/attacca/internal/feature/webhook"
	"github.com/attacca-engine/attacca/internal/feature/workers"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/observe/stats"
)

// newFeatures has a line for each feature. Each namespace runs it and serves its routes.
func (n *space) newFeatures() {
	n.host = feature.NewHost(n.engine, n.options)
	n.notifier = notify.New(n.host, n.deliveries())
	scheduler := schedule.New(n.host)
	n.scheduler = scheduler
	jobs := job.New(n.host, scheduler)
	jobs.Registered = n.telemetry.JobRegistered
	workforce := workers.New(n.host, n.engine.Queues, n.engine.Tasks)
	events := event.New(n.host, n.eventOptions())
	webhooks := webhook.New(n.host, events, webhook.Options{PublicURL: n.node.config.PublicURL, AdminOnlyIn: n.options.AdminOnlyIn, Delivered: n.telemetry.Delivered})
	n.explainer = explain.Explainer{Engine: n.engine, Store: n.store, OnlyDrained: workforce.OnlyDrained, WebhooksOf: webhooks.Reaching}
	n.files, n.vectors = n.newFiles(), vectors.New(n.host, n.telemetry.VectorsSearched)
	n.features = []feature.Feature{
		n.files,
		events,
		webhooks,
		n.notifier,
		scheduler,
		jobs,
		partition.New(n.host),
		rollout.New(n.host),
		signal.New(n.host),
		n.vectors,
		workforce,
		models.Service{Host: n.host, Store: n.store, Providers: n.providers},
		approval.New(n.host, n.view),
		agent.New(n.host, n.engine, n.view),
		attention.New(n.host, stats.Reader{Engine: n.engine, Store: n.store}),
		alert.New(n.host, alert.Options{Notifier: n.notifier, Scheduler: scheduler, Explainer: n.explainer, ConsoleURL: n.node.publicURL(n.name)}),
		retention.New(n.host, n.retention()),
	}
}
