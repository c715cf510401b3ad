package server

import (
	"context"

	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task"
)

// What a private node, which attacca test opens with a testrun.Rig, does otherwise.

// privateURL is never dialled.
const privateURL = "http://127.0.0.1"

func (s *Server) openStores(ctx context.Context) (store.Set, error) {
	if s.rig = testrun.RigIn(ctx); s.rig == nil {
		return openStores(ctx, s.config)
	}
	s.config.Telemetry = Telemetry(telemetry.Settings(s.config.Telemetry).WithoutExport())
	return testrun.OpenStores(ctx)
}

func (s *Server) rigged(calls task.Registry) task.Registry {
	if s.rig == nil {
		return calls
	}
	return s.rig.Calls(calls)
}

// scriptClock is nil for the real one.
func (s *Server) scriptClock() func() int64 {
	if s.rig == nil {
		return nil
	}
	return s.rig.Now
}

// runPrivately leaves out all the work that looks for something to do, so that the node can come to rest.
func (s *Server) runPrivately(ctx context.Context) error {
	s.home.engine.Hooks.Mocked = s.rig.Mocked
	s.home.engine.Launch()
	s.rig.Launched(testrun.Node{Handler: s.http.Handler, Engine: s.home.engine, Store: s.home.store})
	<-ctx.Done()
	s.home.stop(0)
	return s.close()
}
