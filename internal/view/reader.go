package view

import (
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
)

// Reader answers the requests that change nothing. It is safe for concurrent use.
type Reader struct {
	store  store.Store
	engine *engine.Engine
	runs   *engine.Runs
	// unmasked shows the real values of masked fields.
	unmasked bool
}

// New returns a reader of the store that the engine writes to, whose caches it shares.
func New(db store.Store, e *engine.Engine) *Reader {
	return &Reader{store: db, engine: e, runs: e.Runs}
}
