package main

import (
	"errors"
	"testing"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
)

func TestABrokenMeterFailsOnlyItsShard(t *testing.T) {
	*broken = 4242
	t.Cleanup(func() { *broken = 0 })
	server := attaccatest.New(t)
	err := run(t.Context(), server.URL, "2027-02-01")
	failed, ok := errors.AsType[*client.RunError](err)
	if !ok {
		t.Fatalf("the night ended with %v", err)
	}
	shards, err := server.Client.ForEach(t.Context(), failed.WorkflowID, "nightly_shards", client.Page{})
	if err != nil {
		t.Fatal(err)
	}
	if shards.Succeeded != 499 || shards.Failed != 1 {
		t.Errorf("%d shards succeeded and %d failed, want 499 and 1", shards.Succeeded, shards.Failed)
	}
}
