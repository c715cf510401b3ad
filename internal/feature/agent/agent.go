// Package agent serves the routes that Conductor's agent SDKs call, and the tasks AGENT and CANCEL_AGENT.
//
// An agent is a workflow definition that core/agent has compiled, and its execution is a run. So nothing is stored
// here but a row for each open AGENT or CANCEL_AGENT attempt (call.go). Even the event stream is read from attempts.
package agent

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Runs is what the feature asks of the engine beyond its host.
type Runs interface {
	Pause(ctx context.Context, id string) error
	Resume(ctx context.Context, id string) error
	Terminate(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error
	AwaitChanges(ctx context.Context, ids []string, seen map[string]string, timeout time.Duration) (map[string]string, error)
}

// Service is one node's part of the feature.
type Service struct {
	host  *feature.Host
	runs  Runs
	view  *view.Reader
	calls entries.Table[callRow]
}

// New adds the feature to a host's hooks.
func New(host *feature.Host, runs Runs, reader *view.Reader) *Service {
	s := &Service{host: host, runs: runs, view: reader, calls: feature.NewTable[callRow](host, CallEntries)}
	host.Hooks.Changing.Add(s.trackCalls)
	feature.OnDueRow(host, s.calls, "a task that calls an agent", feature.DeleteDamaged, s.serve)
	return s
}

// Run implements feature.Feature. Requests, and rows that fall due, set off all of its work.
func (*Service) Run(context.Context) error { return nil }

// shown returns a payload as a reader may see it.
func shown(source graph.Source, payload state.Payload, masked []string) model.Object {
	return jsonv.MaskEncoded(source.Open(payload).Bytes(), masked)
}
