package sqlite

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openIn(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir, Options{})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestFile(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		s := openIn(t, t.TempDir())
		return func() store.Store { return s }
	})
}

func TestMemory(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		s, err := OpenMemory(t.Context())
		must(t, err)
		t.Cleanup(func() { must(t, s.Close()) })
		return func() store.Store { return s }
	})
}
