// Package attaccatest runs a real Attacca server inside a test's process, with a clock that the test can advance.
package attaccatest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/server"
	"github.com/attacca-engine/attacca/worker"
)

// Server is a server on a free loopback port, with SQLite in a temporary folder.
type Server struct {
	// URL is the server's address, without /api.
	URL    string
	Client *client.Client

	clock *clock
	close func() error
}

// New starts a server that stops with the test, and logs its warnings there.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := start(slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Start starts a server where there is no test, as in an example. Call [Server.Close] when done.
func Start() (*Server, error) { return start(slog.Default()) }

func start(logger *slog.Logger) (*Server, error) {
	data, err := os.MkdirTemp("", "attaccatest-")
	if err != nil {
		return nil, err
	}
	s := &Server{clock: &clock{jumped: make(chan struct{})}}
	node, err := server.Open(engine.WithRuntime(context.Background(), s.clock), server.Config{Listen: "127.0.0.1:0", Data: data, Logger: logger})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(data))
	}
	s.URL = node.URL()
	s.Client, _ = client.New(s.URL) // the address of a listener is well formed
	var failure error
	stop := background(func(ctx context.Context) { failure = node.Run(ctx) })
	s.close = sync.OnceValue(func() error {
		s.Client.Close()
		stop()
		return errors.Join(failure, os.RemoveAll(data))
	})
	return s, nil
}

// Close stops the server and removes its data. It can be called again.
func (s *Server) Close() error { return s.close() }

// Now returns the server's time: the real time, and whatever [Server.Advance] has added.
func (s *Server) Now() time.Time { return time.UnixMilli(s.clock.Now()) }

// Advance moves the server's clock forward. Waits, retry delays, timeouts and schedules that fall due fire
// soon after it returns. So do leases: a worker's clock does not jump, and it sends no heartbeat for the time skipped.
// A timer that only starts when another fires counts from the new time.
func (s *Server) Advance(duration time.Duration) { s.clock.advance(max(duration, 0)) }

// Work runs a worker until the test ends, or until stop is called, which waits for it to drain.
func Work(t testing.TB, w *worker.Worker) (stop func()) {
	stop = background(func(ctx context.Context) {
		if err := w.Run(ctx); err != nil {
			t.Errorf("the worker failed: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

func background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
