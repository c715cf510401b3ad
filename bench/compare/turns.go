package main

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

// compareSDKs has the engines take turns, so that a machine whose speed drifts favours none.
func compareSDKs(ctx context.Context, o *options, r *report, scratch string) error {
	engines, err := enlistEngines(ctx, o, scratch)
	if err != nil {
		return err
	}
	r.Measures = o.measures("sequence", "latency")
	for _, e := range engines {
		r.Entries = append(r.Entries, &entry{identity: e.identity, Outcomes: map[string]outcome{}})
	}
	for range o.Repeats {
		for i, e := range engines {
			if err := takeTurn(ctx, o, e, r.Measures, r.Entries[i], scratch); err != nil {
				return fmt.Errorf("%s: %w", e.title(), err)
			}
		}
		if err := r.write(o.Out); err != nil {
			return err
		}
	}
	return nil
}

// takeTurn takes each measure once, on a new store. Nothing of the engine outlasts the turn, to burden the next.
func takeTurn(ctx context.Context, o *options, e engine, measures []measure, found *entry, scratch string) error {
	return onNewStore(ctx, o, e.identity, scratch, func(dir, database string) error {
		var url string
		if e.launch != nil {
			server, err := start(ctx, e.contender, dir, database)
			if err != nil {
				return err
			}
			defer server.kill()
			url = "http://" + server.address
		}
		for _, m := range measures {
			found.take(ctx, o, m, func(ctx context.Context) (bench.Result, error) { return e.drive(ctx, url, database, m.spec) })
		}
		return context.Cause(ctx)
	})
}
