package postgres

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, Options{})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// bothWays runs a test with direct and with pooled databases.
func bothWays(t *testing.T, test func(t *testing.T, create func(testing.TB) string)) {
	t.Run("Direct", func(t *testing.T) { test(t, pgtest.URL) })
	t.Run("PgBouncer", func(t *testing.T) { test(t, pgtest.PooledURL) })
}

func TestContract(t *testing.T) {
	bothWays(t, func(t *testing.T, create func(testing.TB) string) {
		storetest.Run(t, func(t *testing.T) func() store.Store {
			url := create(t)
			return func() store.Store { return openAt(t, url) }
		})
	})
}
