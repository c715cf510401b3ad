package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// node is what all parts of an engine share: the store, time, and the engine's lifetime.
type node struct {
	id      int64
	store   store.Store
	catalog *catalog.Catalog
	runtime Runtime
	logger  *slog.Logger
	// namespace is the one whose store this is.
	namespace string
	// shared is true if other nodes use the store too.
	shared bool

	// life ends when the engine has stopped; intake ends earlier, when it stops taking on work.
	life, intake context.Context
	// loops run for as long as life. What runs in the background ends by itself, and Stop gives it time to.
	loops, background *group

	keys    keyMaker
	outages outages
	rest    rest
}

func (n *node) now() int64 { return n.runtime.Now() }

// await waits for something that is sure to happen.
func (n *node) await(s signal) { n.runtime.Wait(context.Background(), s, 0) }

// until turns a time into a timeout, which is never 0.
func (n *node) until(millis int64) time.Duration {
	return time.Duration(max(millis-n.now(), 1)) * time.Millisecond
}

// keyMaker gives out rising run keys. Nodes start each millisecond's counter at random, and the store refuses a clash.
type keyMaker struct {
	mu   sync.Mutex
	last state.Key
}

func (n *node) newKey() state.Key {
	key := state.Key(n.now()<<state.KeyCounterBits | int64(n.runtime.Uint64()>>(64-state.KeyCounterBits+1)))
	n.keys.mu.Lock()
	defer n.keys.mu.Unlock()
	n.keys.last = max(key, n.keys.last+1)
	return n.keys.last
}

// logFailure reports background work that failed. It is tried again when its row falls due.
func (n *node) logFailure(what string, run state.Key, err error) {
	n.logFailureAt(what, state.TaskAddress{Run: run}, err)
}

// logFailureAt is logFailure for work on one attempt, or on the run if N is 0.
func (n *node) logFailureAt(what string, at state.TaskAddress, err error) {
	stopped := n.life.Err() != nil || errors.Is(err, context.Canceled) // only a stop cancels background work
	if err == nil || errors.Is(err, fault.ErrUnavailable) || stopped {
		return
	}
	var attrs []any
	if run, unread := n.store.Run(n.life, at.Run); unread == nil {
		attrs = run.LogAttrs()
	} else if at.Run != 0 {
		attrs = []any{"runKey", int64(at.Run)}
	}
	if at.N != 0 {
		attrs = append(attrs, "taskId", at.ID())
	}
	n.logger.Error(what+" failed and will be tried again", append(attrs, "error", err)...)
}
