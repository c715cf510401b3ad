// Package server is the embeddable Attacca server: a store and an engine for each namespace, and the REST API, wired together.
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
	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/api"
	"github.com/attacca-engine/attacca/internal/broker/brokers"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/bucket"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/database"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

// drainTimeout is how long requests, and then HTTP tasks, get to finish when the server stops.
const drainTimeout = 10 * time.Second

// Server is one node. It has what its namespaces share, and a space for each.
type Server struct {
	config   Config
	hostname string
	listener net.Listener
	tls      *tls.Config
	http     *http.Server

	stores    store.Set
	bucket    *bucket.Bucket // nil unless one is named
	secretKey string
	runtime   engine.Runtime // nil but in tests
	rig       *testrun.Rig   // nil but in attacca test
	scripts   *script.Pool
	slots     *engine.Slots
	// calls are the default namespace's. The others share anonymousCalls, which show no client certificate.
	calls, anonymousCalls task.Registry
	brokers               *brokers.Set
	connections           *database.Connections
	providers             *ai.Providers
	histories             *llm.Cache
	outbound              outbound.Rules
	telemetry             *telemetry.Telemetry
	keys                  *auth.Keyring
	provider              *provider.Provider // nil unless people can sign in

	directory *namespace.Directory
	// home is the default namespace, whose store also has the keys and the directory.
	home   *space
	spaces *spaces
}

// Open opens the store and binds the port. Run must follow, since it closes them.
func Open(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config.withDefaults()}
	address, err := net.ResolveTCPAddr("tcp", s.config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen %s: %w", s.config.Listen, err)
	}
	if err := errors.Join(s.prepareAccess(), s.preparePeople(), s.prepareProviders(), s.config.limits().Check()); err != nil {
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
	if s.connections, err = database.New(s.config.Connections, s.config.limits()); err != nil {
		return nil, err
	}
	if s.bucket, err = bucket.New(bucket.Settings(s.config.Files)); err != nil {
		return nil, err
	}
	if s.brokers, err = brokers.New(brokers.Config(s.config.Brokers), s.config.Logger); err != nil {
		return nil, err
	}
	if s.stores, err = s.openStores(ctx); err != nil {
		return nil, err
	}
	s.runtime, s.spaces = engine.RuntimeIn(ctx), &spaces{node: s, slots: map[string]*slot{}}
	s.directory = namespace.NewDirectory(namespace.Options{
		Entries: s.entryStore(), Stores: s.spaces, Logger: s.config.Logger,
		Forget: func(ctx context.Context, name string) error { return s.keys.Forget(ctx, name) },
	})
	if err = s.directory.Refresh(ctx); err == nil {
		s.secretKey, err = secretKey(ctx, s.config, s.stores.Default())
	}
	if err == nil {
		err = s.listen(ctx, address)
	}
	if err != nil {
		return nil, errors.Join(err, s.stores.Close())
	}
	if s.telemetry, err = telemetry.New(ctx, telemetry.Settings(s.config.Telemetry), Version(), s.config.Logger); err != nil {
		return nil, errors.Join(err, s.listener.Close(), s.stores.Close())
	}
	s.telemetry.WatchConnections(s.connections)
	s.warnOfIdleArchive()
	s.wire()
	return s, nil
}

func (s *Server) wire() {
	c := s.config
	s.hostname, _ = os.Hostname()
	s.scripts = script.NewPool(script.Options{Timeout: c.ScriptTimeout, MemoryBytes: c.ScriptMemory, Python: c.Python, Now: s.scriptClock()})
	s.slots, s.calls, s.anonymousCalls = engine.NewSlots(0), s.newCalls(s.outbound), s.newCalls(s.outbound.Anonymous())
	s.home = s.newSpace(model.DefaultNamespace, s.stores.Default(), s.telemetry.Of(model.DefaultNamespace, c.Logger))
	access := s.access()
	s.http = &http.Server{
		Handler: console.Before(api.New(api.Options{
			Routes: s.home.routes(), FindNamespace: s.spaces.forRequest,
			NodeRoutes: slices.Concat(access.Routes(), s.directory.Routes(), s.telemetry.Routes()),
			Access:     access, Limits: c.limits(), Version: Version(), Instance: s.hostname, Settings: c.settings(),
			Healthy: s.home.api.Healthy, Ailing: s.spaces.ailing, Served: s.home.api.Served, Logger: c.Logger,
		})),
		ErrorLog: slog.NewLogLogger(c.Logger.Handler(), slog.LevelWarn),
	}
	c.boundClients(s.http)
}

// URL returns the server's address, without /api.
func (s *Server) URL() string {
	if s.rig != nil {
		return privateURL
	}
	if s.tls != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Run serves until ctx ends. It then lets the work under way finish, and closes everything.
func (s *Server) Run(ctx context.Context) error {
	if s.rig != nil {
		return s.runPrivately(ctx)
	}
	s.home.launch()
	s.launchPeople()
	for _, work := range []func(context.Context){s.keys.Watch, s.directory.Watch, s.directory.FinishAbandoned, s.spaces.follow} {
		s.home.engine.Background(func(intake, _ context.Context) { work(intake) })
	}
	served := make(chan error, 1)
	go func() { served <- s.http.Serve(s.listener) }()
	var err error
	select {
	case err = <-served:
	case <-s.stores.Outdated().Done():
		err = context.Cause(s.stores.Outdated())
	case <-ctx.Done():
	}
	s.home.engine.Drain()
	s.spaces.drain()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if s.http.Shutdown(draining) != nil {
		err = errors.Join(err, s.http.Close())
	}
	stopped := s.spaces.stop()
	s.home.stop(drainTimeout)
	stopped()
	return errors.Join(err, s.close())
}

// close lets go of what the namespaces share, once they have stopped.
func (s *Server) close() error {
	s.brokers.Close()
	s.calls.Close()
	s.anonymousCalls.Close()
	s.providers.Close()
	s.connections.Close()
	s.scripts.Close()
	s.telemetry.Close()
	return s.stores.Close()
}
