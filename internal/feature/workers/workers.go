// Package workers says who the workers are, what they hold and how they do, and has the routes that drain and release one.
//
// Each node counts in memory (tally.go), and stores its count of the current minute as one entry every few seconds
// (record.go). A list sums up the entries of all nodes (list.go). The queues enforce a drain, and the decider a release.
package workers

import (
	"context"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// tallies is the kind of the entries, each a minute of one node. Its Time is that minute's start.
const tallies state.EntryKind = "worker-tally"

// Service is one node's part of the feature.
type Service struct {
	host   *feature.Host
	queues *queue.Queues
	tasks  *engine.Tasks
	table  entries.Table[row]
	// node tells this node's entries from the others'.
	node uint64

	mu sync.Mutex
	// minutes are the current one, which is last, and any that are not yet stored.
	minutes []*minute
	// flushing is true while a goroutine stores them, which it does for as long as there are any.
	flushing bool
}

// New takes the queues and tasks of the host's engine, which has not been launched.
func New(host *feature.Host, queues *queue.Queues, tasks *engine.Tasks) *Service {
	s := &Service{host: host, queues: queues, tasks: tasks, table: feature.NewTable[row](host, tallies), node: host.Uint64()}
	host.Hooks.Polling.Add(s.polling)
	host.Hooks.Reported.Add(s.reported)
	return s
}

// Run implements feature.Feature. Without workers there is nothing to do.
func (*Service) Run(context.Context) error { return nil }
