// Package inprocess runs nodes inside a test's own process, with any settings and on the real clock.
package inprocess

import (
	"context"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/server"
)

// Serve runs a node until the test ends, and returns its URL.
func Serve(t testing.TB, config server.Config) string {
	t.Helper()
	node, err := server.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(context.Background())
	running.Go(func() {
		if err := node.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return node.URL()
}
