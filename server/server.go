// Package server is the embeddable Attacca server: a store, an engine and the REST API, wired together.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/console"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/api"
	"github.com/attacca-engine/attacca/internal/api/conductor"
	"github.com/attacca-engine/attacca/internal/broker/brokers"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/view"
)

// drainTimeout is how long requests, and then HTTP tasks, get to finish when the server stops.
const drainTimeout = 10 * time.Second

// Server is one node.
type Server struct {
	config   Config
	listener net.Listener
	store    store.Store
	runtime  engine.Runtime // nil but in tests
	scripts  *script.Pool
	calls    task.Registry
	brokers  *brokers.Set
	engine   *engine.Engine
	view     *view.Reader
	host     *feature.Host
	features []feature.Feature
	notifier *notify.Notifier
	http     *http.Server

	keys     *auth.Keyring
	outbound outbound.Rules

	telemetry *telemetry.Telemetry
	tls       *tls.Config
}

// Open opens the store and binds the port. Run must follow, since it closes them.
func Open(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config.withDefaults()}
	address, err := net.ResolveTCPAddr("tcp", s.config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen %s: %w", s.config.Listen, err)
	}
	if err := errors.Join(s.prepareAccess(), s.config.limits().Check()); err != nil {
		return nil, err
	}
	if s.config.Python != "" {
		if s.config.Python, err = exec.LookPath(s.config.Python); err != nil {
			return nil, fmt.Errorf("--python: %w", err)
		}
	}
	if err := s.config.retention().Prepare(); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.config.checkPublicURL(), s.config.deliveries().Check(), telemetry.Settings(s.config.Telemetry).Check()); err != nil {
		return nil, err
	}
	if s.brokers, err = brokers.New(brokers.Config(s.config.Brokers), s.config.Logger); err != nil {
		return nil, err
	}
	if s.store, err = openStore(ctx, s.config); err != nil {
		return nil, err
	}
	if s.runtime = engine.RuntimeIn(ctx); s.runtime != nil {
		s.store = clockedStore{s.store, s.runtime}
	}
	key, err := secretKey(ctx, s.config, s.store)
	if err == nil {
		err = s.listen(ctx, address)
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	if s.telemetry, err = telemetry.New(ctx, telemetry.Settings(s.config.Telemetry), Version(), s.config.Logger); err != nil {
		return nil, errors.Join(err, s.listener.Close(), s.store.Close())
	}
	s.store = s.telemetry.Watch(s.store)
	s.wire(key)
	return s, nil
}

func (s *Server) wire(secretKey string) {
	c := s.config
	host, _ := os.Hostname()
	s.scripts = script.NewPool(script.Options{Timeout: c.ScriptTimeout, MemoryBytes: c.ScriptMemory, Python: c.Python})
	s.calls = s.newCalls()
	definitions := catalog.New(s.store, catalog.Options{
		Now: s.store.Now, Shared: s.store.Shared(), Validation: s.validation, SecretKey: []byte(secretKey),
		LookupEnv: os.LookupEnv, Environ: os.Environ,
	})
	options := engine.Options{
		Store: s.store, Catalog: definitions, Scripts: s.scripts, Calls: s.calls, Brokers: s.brokers, Logger: c.Logger, Host: host,
		Runtime: s.runtime, ClockJumps: s.runtime != nil, Limits: c.limits(),
		ServerVariable: func(name string) (string, bool) {
			if !slices.Contains(c.AllowEnv, name) {
				return "", false
			}
			return os.LookupEnv(name)
		},
	}
	s.engine = engine.New(options)
	s.view = view.New(s.store, s.engine)
	s.telemetry.Attach(s.engine, s.store)
	s.newFeatures(options)
	access := s.access()
	routes := slices.Concat(
		conductor.Routes(conductor.Options{Engine: s.engine, View: s.view, Catalog: definitions, Limits: c.limits()}),
		testrun.New(options, s.engine).Routes(),
		access.Routes(), access.Audit.Routes(),
		s.telemetry.Routes(), stats.Reader{Engine: s.engine, Store: s.store}.Routes(), explain.Explainer{Engine: s.engine, Store: s.store}.Routes(),
	)
	for _, f := range s.features {
		routes = append(routes, f.Routes()...)
	}
	s.http = &http.Server{
		Handler: api.New(api.Options{
			Routes: routes, Access: access, Limits: c.limits(), Version: Version(), Instance: host, Settings: c.settings(),
			Healthy: s.engine.Healthy, Served: s.telemetry.Served, Logger: c.Logger,
		}),
		ErrorLog: slog.NewLogLogger(c.Logger.Handler(), slog.LevelWarn),
	}
	c.boundClients(s.http)
	s.http.Handler = console.Before(s.http.Handler)
}

func (s *Server) validation(ctx context.Context) validate.Options {
	compiles := func(language eval.Language) func(string) error {
		return func(source string) error {
			if fault, ok := errors.AsType[*eval.Error](s.scripts.Check(ctx, language, source)); ok && (fault.Kind == eval.Syntax || fault.Kind == eval.Unresolved) {
				return fault
			}
			return nil
		}
	}
	return validate.Options{
		MaxDepth:       s.config.Limits.DefinitionDepth,
		Python:         s.config.Python != "",
		ServerVariable: func(name string) bool { return slices.Contains(s.config.AllowEnv, name) },
		CheckScript:    compiles(eval.JavaScript),
		CheckSchema:    compiles(eval.Schema),
		ReviewScript: func(language eval.Language, source string) eval.Review {
			review, _ := s.scripts.Review(ctx, language, source) // the node's trouble is no finding
			return review
		},
	}
}

// URL returns the server's address, without /api.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Run serves until ctx ends. It then lets the work under way finish, and closes everything.
func (s *Server) Run(ctx context.Context) error {
	s.engine.Launch()
	s.host.Launch(s.features...)
	s.launchAccess()
	served := make(chan error, 1)
	go func() { served <- s.http.Serve(s.listener) }()
	var err error
	select {
	case err = <-served:
	case <-ctx.Done():
	}
	s.engine.Drain()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if s.http.Shutdown(draining) != nil {
		err = errors.Join(err, s.http.Close())
	}
	s.engine.Stop(drainTimeout)
	s.brokers.Close()
	s.calls.Close()
	s.notifier.Close()
	s.scripts.Close()
	s.telemetry.Close()
	return errors.Join(err, s.store.Close())
}
