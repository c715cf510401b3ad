package main

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/connect"
)

func TestTheFloorPassesTheChecksOfSequence(t *testing.T) {
	server := httptest.NewServer(newFloor())
	defer server.Close()
	client, err := connect.To(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	session := bench.NewSession(client)
	spec := bench.Spec{Workload: "sequence", InFlight: 3, Workers: 2, Duration: 50 * time.Millisecond}
	result, err := session.Measure(t.Context(), spec, nil)
	for err != nil && strings.Contains(err.Error(), "measure for longer") { // on a busy machine
		spec.Duration *= 4
		result, err = session.Measure(t.Context(), spec, nil)
	}
	if err != nil || result.Count == 0 || result.Duplicates != 0 {
		t.Errorf("got %+v, %v", result, err)
	}
	if err := session.Close(t.Context(), nil); err != nil {
		t.Error(err)
	}
}
