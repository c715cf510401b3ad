package feature

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Feature is one node's part of a feature.
type Feature interface {
	// Run does the work that no request or hook sets off. It returns when ctx ends, or sooner if it has none.
	Run(ctx context.Context) error
	// Routes declares its part of the API. It is called once, before Run.
	Routes() []route.Route
}

// Engine is what a feature may ask of the engine, whose methods say more.
type Engine interface {
	CommitEntries(entries ...state.EntryWrite) error
	CommitMessages(entries []state.EntryWrite, messages ...*state.Message) error
	WatchEntry(ctx context.Context, ref state.EntryRef, look func() (done bool, err error)) error
	StartWithEntries(ctx context.Context, request *model.StartWorkflowRequest, origin state.Origin,
		entries func(id string) []state.EntryWrite, then ...decider.Command) (id string, created bool, err error)
	ApplyWithEntries(ctx context.Context, id string, key state.Key, command decider.Command, entries func() []state.EntryWrite) error
	ApplyUnder(key state.Key, choose func(*catalog.View) (decider.Command, error)) error
	Expire(seen *state.Run) error
	CheckQuota(ctx context.Context, starts, ending int) error

	Namespace() string
	Neighbour(ctx context.Context, namespace string) (*engine.Engine, error)
	Sharer(ctx context.Context, namespace, workflow string) (*engine.Engine, error)

	Background(task func(intake, life context.Context))
	EachOf(count, atOnce int, task func(i int) error) error
	UpSince() int64
	Calm() context.Context
}

// Reads is what a feature may look up through the engine's caches.
type Reads interface {
	Header(ctx context.Context, id string) (*state.Run, error)
	Read(ctx context.Context, key state.Key, use func(graph.Source)) error
	Export(ctx context.Context, out io.Writer, seen *state.Run) error
	PollData(ctx context.Context, taskType string) ([]model.PollData, error)
	Parked(ctx context.Context) ([]view.Parked, error)
	PrepareSkills(ctx context.Context, documents ...model.Raw) ([]*decider.Skill, error)
	Misfit(ctx context.Context, skill *decider.Skill, workflow string) (string, error)
	Version(ctx context.Context, workflow string, version int) (*plan.Plan, error)
}

type reads struct {
	*engine.Runs
	*engine.Plans
	*queue.Queues
	*view.Reader
}

// Store is what a feature may ask of the store. It commits only through the Engine.
type Store interface {
	store.Entries
	store.Failures
	Shared() bool
	Run(ctx context.Context, key state.Key) (*state.Run, error)
	Alias(ctx context.Context, id string) (state.Key, error)
	Tasks(ctx context.Context, key state.Key, selection state.Select) ([]*state.Task, error)
	Items(ctx context.Context, key state.Key, selection state.RunItemSelect) ([]state.RunItem, error)
	Logs(ctx context.Context, taskID string) ([]state.Log, error)
	ListRuns(ctx context.Context, filter store.RunFilter) ([]store.RunRef, error)
	SearchRuns(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error)
	Backlogs(ctx context.Context) ([]store.Backlog, error)
}

// Host is all that a feature knows of its node.
type Host struct {
	Engine
	Reads
	engine.Runtime
	Store   Store
	Catalog *catalog.Catalog
	Scripts engine.Evaluator
	// Brokers may be nil.
	Brokers broker.Providers
	Limits  limit.Limits
	Logger  *slog.Logger

	Hooks *engine.Hooks
	// Concerns are asked for what someone should look at.
	Concerns engine.Hook[ConcernSource]
	// Keeps are asked whether an ended run is still needed, before retention removes it.
	Keeps engine.Hook[func(ctx context.Context, run *state.Run) (bool, error)]
	// LastUses are asked until when other runs had use for an ended run. Retention counts its age from then, if that is after its end.
	LastUses engine.Hook[func(ctx context.Context, run *state.Run) (int64, error)]
	// Consumers are asked for the top runs of this namespace that have consumed a run: all of them, or only one unless that is 0.
	Consumers engine.Hook[func(ctx context.Context, run *state.Run, only state.Key) ([]state.Key, error)]
	// Sinks are asked which events they publish to, when an event handler is reviewed.
	Sinks engine.Hook[func(ctx context.Context) ([]string, error)]
}

// NewHost returns the host of an engine that has not been launched, and that was made with these options.
func NewHost(e *engine.Engine, options engine.Options) *Host {
	o := options.OrDefaults()
	return &Host{
		Engine: e, Reads: reads{e.Runs, e.Plans, e.Queues, view.New(o.Store, e)},
		Runtime: o.Runtime, Store: o.Store, Catalog: o.Catalog, Scripts: o.Scripts, Brokers: o.Brokers,
		Limits: o.Limits.OrDefaults(), Logger: o.Logger, Hooks: &e.Hooks,
	}
}

// Launch runs features in the background, once the engine is launched. Its Drain ends their context, and its Stop waits for them.
func (h *Host) Launch(features ...Feature) {
	for _, f := range features {
		h.Background(func(intake, _ context.Context) {
			if err := f.Run(intake); err != nil && intake.Err() == nil {
				h.Logger.Error("a feature has stopped", "feature", fmt.Sprintf("%T", f), "error", err)
			}
		})
	}
}
