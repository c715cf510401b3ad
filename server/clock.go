package server

import (
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
)

// clockedStore gives a test's clock to the parts that read the time from the store.
type clockedStore struct {
	store.Store
	runtime engine.Runtime
}

func (s clockedStore) Now() int64 { return s.runtime.Now() }

func (s *Server) clocked(db store.Store) store.Store {
	if s.runtime == nil {
		return db
	}
	return clockedStore{db, s.runtime}
}
