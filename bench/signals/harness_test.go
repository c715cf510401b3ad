package signals_test

import (
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

func TestMain(m *testing.M) { harness.Main(m) }

// onEachStore runs a benchmark against a new server that knows the definitions.
func onEachStore(b *testing.B, definitions []string, measure func(*testing.B, *client.Client)) {
	for _, store := range []string{"sqlite", "postgres"} {
		b.Run(store, func(b *testing.B) {
			var options harness.Options
			if store == "postgres" {
				options.DB = pgtest.URL(b)
			}
			node := harness.Start(b, options)
			node.Register(definitions...)
			c, err := client.New(node.URL)
			must(b, err)
			defer c.Close()
			measure(b, c)
		})
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// together runs a task on several goroutines, and ends the benchmark if one fails.
func together(b *testing.B, count int, task func() error) {
	b.Helper()
	failures := make([]error, count)
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() { failures[i] = task() })
	}
	running.Wait()
	for _, err := range failures {
		must(b, err)
	}
}
