// Package partition knows the current run of each workflow and partition, and what is built on it.
//
// All of its state is entries:
//
//   - A current row (current.go) commits with each step that creates its run, changes its status or removes it, and then falls due.
//   - A wait row (wait.go) commits with each AWAIT_WORKFLOW attempt, and falls due once. That look and the one that follows
//     a current row's change each come after their own commit, so the later of them sees both rows and no wake-up is lost.
//   - A consumption row (consumption.go) commits with the attempt's completion, guarded by the current row that it consumed.
//     Staleness spreads along these, a row at a time.
//   - A redo row (redo.go, replace.go) commits together with a mark on each current row that it will replace.
//     Nothing consumes a marked run, and the new run's start takes the mark away, so each is started once.
//   - For another namespace's partition, a namespace keeps a mirror of the current row, and the owner a subscription (mirror.go).
package partition

import (
	"context"
	"math"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// retryMillis is how long a start waits after it has found no room under a quota or a rate limit.
const retryMillis = 1000

// Service is one node's part of partitions.
type Service struct {
	host          *feature.Host
	currents      entries.Table[currentRow]
	waits         entries.Table[waitRow]
	consumptions  entries.Table[consumptionRow]
	redos         entries.Table[redoRow]
	subscriptions entries.Table[subscriptionRow]
	writers       writers
}

// New adds the feature to a host's hooks.
func New(host *feature.Host) *Service {
	s := &Service{
		host:          host,
		currents:      feature.NewTable[currentRow](host, state.CurrentRuns),
		waits:         feature.NewTable[waitRow](host, state.PartitionWaits),
		consumptions:  feature.NewTable[consumptionRow](host, "consumption"),
		redos:         feature.NewTable[redoRow](host, "redo"),
		subscriptions: feature.NewTable[subscriptionRow](host, "subscription"),
		writers:       writers{waiting: map[state.EntryRef][]chan struct{}{}},
	}
	host.Hooks.Changing.Add(s.trackRun)
	host.TrackWaits(s.waits.Kind, (*state.Task).Awaits, s.newWait)
	host.Hooks.Twins.Add(s)
	host.Keeps.Add(s.consumedByOpenRun)
	host.Consumers.Add(s.consumersOf)
	host.OnDue(s.currents.Kind, host.InBackground("following a partition", s.follow))
	host.OnDue(s.waits.Kind, host.InBackground("a wait for a partition", s.serve))
	host.OnDue(s.redos.Kind, host.InBackground("a redo", s.finish))
	return s
}

// Run implements feature.Feature. All of its work is set off by entries that fall due.
func (*Service) Run(context.Context) error { return nil }

// all reads the rows with some labels as of one instant. Pages would skip rows while others are deleted.
func all[T any](ctx context.Context, table entries.Table[T], labels state.Labels) ([]*T, error) {
	page, err := table.Find(ctx, store.EntryFilter{Labels: labels, Size: math.MaxInt32})
	return page.Hits, err
}
