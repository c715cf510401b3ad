package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

func TestAMessageInALineIsNotParked(t *testing.T) {
	var c courier
	waiting, failing := state.MessageID{From: 1, Seq: 1}, state.MessageID{From: 1, Seq: 2}
	c.pickUp(state.Envelope{ID: waiting})
	if !c.waitsItsTurn(store.Parked{Message: &waiting}) || c.waitsItsTurn(store.Parked{Message: &failing}) || c.waitsItsTurn(store.Parked{}) {
		t.Error("only the message in hand waits its turn")
	}
}
