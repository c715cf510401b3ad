package server

import (
	"time"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/retention"
	"github.com/attacca-engine/attacca/model"
)

// The server's settings hold in every namespace, but for those that name the workflows, events or signing key of the default one.

func (n *space) isDefault() bool { return n.name == model.DefaultNamespace }

func (n *space) eventOptions() event.Options {
	c := n.node.config
	options := event.Options{Retention: c.EventRetention, NoConsume: c.NoConsume}
	if n.isDefault() {
		options.WaitCompleted, options.WaitFailed = c.Brokers.WaitCompleted, c.Brokers.WaitFailed
	}
	return options
}

func (n *space) deliveries() notify.Options {
	options := n.node.config.deliveries()
	options.Outbound, options.Attempted = n.node.outbound, n.telemetry.Attempted
	if !n.isDefault() {
		options.Secret, options.Namespace, options.Home = "", n.name, n.node.home.notifier
		options.Outbound = options.Outbound.Anonymous()
	}
	return options
}

func (n *space) retention() retention.Policy {
	policy := n.node.config.retention()
	policy.Override = func() (time.Duration, bool, <-chan struct{}) {
		changed := n.node.directory.Changed()
		age, set := namespace.Retain(n.settings())
		return age, set, changed
	}
	if n.isDefault() {
		return policy
	}
	policy.ByWorkflow, policy.Subfolder = nil, n.name
	return policy
}

// warnOfIdleArchive follows the reading of the directory.
func (s *Server) warnOfIdleArchive() {
	c := s.config
	if c.Archive == "" || c.Retain > 0 || len(c.RetainWorkflow) > 0 {
		return
	}
	for _, record := range s.directory.All() {
		if record.Retain != "" {
			return
		}
	}
	c.Logger.Warn("--archive has no effect without --retain or --retain-workflow")
}
