package sim

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/alert"
	"github.com/attacca-engine/attacca/internal/feature/file"
	"github.com/attacca-engine/attacca/internal/feature/job"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/feature/vectors"
	"github.com/attacca-engine/attacca/internal/observe/explain"
)

// extras is a set of features that only a few seeds pay for.
type extras uint

const (
	withAlerts extras = 1 << iota
	withSchedules
	withRetention
	withFiles
	withVectors
	withRegistration
	withImports
)

// extrasBySeed puts together the features that bear on each other.
var extrasBySeed = [13]extras{
	1: withAlerts, 2: withAlerts | withSchedules, 3: withSchedules | withRetention, 4: withAlerts | withRetention | withFiles,
	5: withFiles | withVectors | withRegistration, 6: withImports,
}

func (p profile) has(wanted extras) bool { return p.extras&wanted != 0 }

// actorsOf is the count of an actor that comes with a feature.
func actorsOf(wanted extras, count int) func(profile) int {
	return func(p profile) int {
		if p.has(wanted) {
			return count
		}
		return 0
	}
}

func (s *simulation) addExtras(chosen extras) {
	s.extras = chosen
	if s.watchesPartition() {
		s.now = partitionDue - partitionLeadMillis
	}
	for _, w := range s.worlds {
		w.library.callbacks = s.has(withAlerts)
		if s.has(withRetention) { // so that every removal is retention's
			w.operator.mix = slices.DeleteFunc(w.operator.mix, func(c control) bool { return c.name == remove.name })
		}
	}
}

// extraServices are a node's parts for the extras. Those that the seed lacks are nil.
type extraServices struct {
	alerts    *alert.Service
	scheduler *schedule.Scheduler
	jobs      *job.Jobs
	files     *file.Service
	vectors   *vectors.Service
}

// addExtras returns the features that have work of their own to launch.
func (n *node) addExtras() (running []feature.Feature) {
	w := n.w
	if w.has(withSchedules | withRegistration) {
		n.scheduler = schedule.New(n.host)
		if len(n.nodes) > 0 {
			n.scheduler.Beside(n.nodes[0].scheduler)
		}
		n.jobs = job.New(n.host, n.scheduler)
		running = append(running, n.scheduler)
	}
	if w.has(withAlerts) {
		notifier := notify.New(n.host, notify.Options{Transport: receiver{n}, Listeners: notify.Listeners{
			WorkflowURL: runListenerURL, TaskURL: taskListenerURL, TaskStatuses: []string{string(listenedStatus)},
		}})
		n.alerts = alert.New(n.host, alert.Options{Notifier: notifier, Scheduler: n.scheduler, Explainer: explain.Explainer{Engine: n.engine, Store: n.store}})
		running = append(running, notifier)
	}
	if w.has(withFiles) {
		n.files = file.New(n.host, file.Options{Store: shelf{n}, Random: w.random})
	}
	if w.has(withVectors) {
		n.vectors = vectors.New(n.host, func(int) {})
	}
	return running
}

// ask is call for a request that a feature serves.
func (w *world) ask(what string, request func(ctx context.Context, n *node) error) error {
	return w.call(what, func(ctx context.Context, _ *engine.Engine) error { return request(ctx, w.current.node) })
}

// insist repeats a request until it is answered.
func (w *world) insist(what string, request func(ctx context.Context, n *node) error) error {
	for {
		if err := w.ask(what, request); !errors.Is(err, fault.ErrUnavailable) || w.over {
			return err
		}
		w.sleep(w.between(10, 300))
	}
}

// mustAsk is insist for a request that nothing may refuse.
func (w *world) mustAsk(what string, request func(ctx context.Context, n *node) error) {
	if err := w.insist(what, request); err != nil {
		w.fail("a valid request is granted", "to %s: %v", what, err)
	}
}
