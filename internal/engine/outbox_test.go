package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

func TestAMessageThatOnlyWaitsInAQueueIsNotParked(t *testing.T) {
	var o outbox
	waiting, failing := state.MessageID{From: 1, Seq: 1}, state.MessageID{From: 1, Seq: 2}
	o.begin(0, state.Envelope{ID: waiting})
	if !o.isQueued(store.Parked{Message: &waiting}) || o.isQueued(store.Parked{Message: &failing}) || o.isQueued(store.Parked{}) {
		t.Error("only the message in flight is queued")
	}
}
