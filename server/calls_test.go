package server

import (
	"maps"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/broker/brokers"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

func TestEachOutgoingTypeHasItsCall(t *testing.T) {
	calls := (&Server{brokers: new(brokers.Set)}).newCalls(outbound.Rules{})
	defer calls.Close()
	maps.Copy(calls, (&space{node: new(Server)}).aiCalls())
	var want []string
	for _, k := range kind.Table {
		if k.Class == kind.Outgoing {
			want = append(want, k.Type)
		}
	}
	if got := slices.Sorted(maps.Keys(calls)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("calls.go has %v, and the table of kinds %v", got, want)
	}
}
