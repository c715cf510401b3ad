package server

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/api"
	"github.com/attacca-engine/attacca/internal/api/conductor"
	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/file"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/internal/feature/vectors"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// space is one namespace at work on this node. What all of them share is in Server.
type space struct {
	node *Server
	name string

	store     store.Store
	options   engine.Options
	engine    *engine.Engine
	view      *view.Reader
	host      *feature.Host
	features  []feature.Feature
	providers *ai.Providers
	files     *file.Service
	vectors   *vectors.Service
	notifier  *notify.Notifier
	scheduler *schedule.Scheduler
	explainer explain.Explainer
	telemetry *telemetry.Namespace
	api       *api.Namespace
}

// loggerOf names any namespace but the default in each line.
func (s *Server) loggerOf(name string) *slog.Logger {
	if name == model.DefaultNamespace {
		return s.config.Logger
	}
	return s.config.Logger.With("namespace", name)
}

// newSpace wires a namespace's parts. They do nothing until launch.
func (s *Server) newSpace(name string, db store.Store, meters *telemetry.Namespace) *space {
	c := s.config
	n := &space{node: s, name: name, store: meters.Watch(s.clocked(db)), telemetry: meters}
	definitions := catalog.New(n.store, catalog.Options{
		Now: n.store.Now, Shared: n.store.Shared(), OlderNodes: n.store.OlderNodes, Validation: n.validation, SecretKey: []byte(s.secretKey),
		LookupEnv: os.LookupEnv, Environ: os.Environ, Grants: n.grants, NoAI: c.AI.NoAI,
	})
	n.providers = n.newProviders()
	n.options = engine.Options{
		Namespace: name, Neighbours: s.spaces, AdminOnlyIn: auth.InData, Slots: s.slots,
		Store: n.store, Catalog: definitions, Scripts: grantedScripts{s.scripts, n.grants}, Calls: s.rigged(n.calls()), Files: n.filesOf, Brokers: n.brokers(), Quota: n.quota,
		Logger: s.loggerOf(name), Host: s.hostname,
		Runtime: s.runtime, ClockJumps: s.runtime != nil, Limits: c.limits(),
		ServerVariable: func(name string) (string, bool) {
			if !slices.Contains(c.AllowEnv, name) {
				return "", false
			}
			return os.LookupEnv(name)
		},
	}
	n.engine = engine.New(n.options)
	n.view = view.New(n.store, n.engine)
	meters.Attach(n.engine, n.store)
	n.newFeatures()
	if name != model.DefaultNamespace {
		n.engine.RestBeside(s.home.engine)
		n.scheduler.Beside(s.home.scheduler)
	}
	n.api = &api.Namespace{
		Routes: n.routes, Audit: audit.Log{Store: store.EntryStore{Store: n.store, CommitEntries: n.engine.CommitEntries}},
		TaskType: n.view.TaskType, Healthy: n.engine.Healthy, Served: meters.Served,
	}
	n.engine.Hooks.Observers.Add(n.api.Audit.ObserveAnswers)
	return n
}

// settings are the namespace's current ones. It is cheap.
func (n *space) settings() *model.Namespace { return n.node.directory.Settings(n.name) }

// routes must declare the same in every namespace.
func (n *space) routes() []route.Route {
	routes := slices.Concat(
		conductor.Routes(conductor.Options{Engine: n.engine, View: n.view, Catalog: n.options.Catalog, Limits: n.options.Limits, Payloads: n.files, Parked: n.parked}),
		testrun.New(n.options, n.engine).Routes(), n.api.Audit.Routes(),
		stats.Reader{Engine: n.engine, Store: n.store}.Routes(), n.explainer.Routes(),
	)
	for _, f := range n.features {
		routes = append(routes, f.Routes()...)
	}
	return routes
}

func (n *space) validation(ctx context.Context) validate.Options {
	ctx = fair.WithParty(ctx, fair.Party{Namespace: n.name})
	c, scripts := &n.node.config, n.node.scripts
	compiles := func(language eval.Language) func(string) error {
		return func(source string) error {
			if fault, ok := errors.AsType[*eval.Error](scripts.Check(ctx, language, source)); ok && (fault.Kind == eval.Syntax || fault.Kind == eval.Unresolved) {
				return fault
			}
			return nil
		}
	}
	return validate.Options{
		MaxDepth:       c.Limits.DefinitionDepth,
		Python:         c.Python != "",
		ServerVariable: func(name string) bool { return slices.Contains(c.AllowEnv, name) },
		CheckScript:    compiles(eval.JavaScript),
		CheckSchema:    compiles(eval.Schema),
		ReviewScript: func(language eval.Language, source string) eval.Review {
			review, _ := scripts.Review(ctx, language, source) // the node's trouble is no finding
			return review
		},
	}
}

func (n *space) launch() {
	n.engine.Launch()
	n.host.Launch(n.features...)
	n.engine.Background(func(intake, _ context.Context) {
		_ = n.host.Prune(intake, audit.Expiry(n.node.config.Access.AuditRetention))
	})
}

// stop gives the work under way some grace to finish. It leaves the store open.
func (n *space) stop(grace time.Duration) {
	n.engine.Stop(grace)
	n.notifier.Close()
}
