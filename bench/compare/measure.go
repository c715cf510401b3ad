package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/connect"
)

// measure is a workload at one size, and which of its figures is compared.
type measure struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Unit  string `json:"unit"`
	// Latency is true if the figure is a median time, and false if it is a rate.
	Latency bool `json:"latency"`
	spec    bench.Spec
}

func (m measure) figure(result bench.Result) float64 {
	if m.Latency {
		return result.P50Millis
	}
	return result.PerSecond
}

// measures has events last, by when Conductor has had time to notice its handlers.
func (o *options) measures() []measure {
	const atOnce = 64
	spec := func(name string, inFlight, size int) bench.Spec {
		return bench.Spec{Workload: name, InFlight: inFlight, Workers: atOnce, Size: size, Warmup: o.Warmup, Duration: o.Duration}
	}
	return slices.DeleteFunc([]measure{
		{"sequence", fmt.Sprintf("Three tasks, %d runs at once", atOnce), "runs/s", false, spec("sequence", atOnce, 0)},
		{"latency", "Three tasks, one run at a time", "ms", true, spec("sequence", 1, 0)},
		{"fanout", fmt.Sprintf("A fork of %d branches", o.Branches), "branches/s", false, spec("fanout", 1, o.Branches)},
		{"loop", fmt.Sprintf("A loop of %d passes", o.Passes), "passes/s", false, spec("loop", 1, o.Passes)},
		{"events", "An event and its reply", "ms", true, spec("events", 1, 0)},
	}, func(m measure) bool { return !slices.Contains(o.Workloads, m.Name) })
}

// examine starts a contender on a new store, and takes all its figures.
func examine(ctx context.Context, o *options, c contender, scratch string) (*entry, error) {
	dir, err := os.MkdirTemp(scratch, c.Server)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	var database string
	if c.Store == postgres {
		var drop func()
		if database, drop, err = createDatabase(ctx, o.Postgres); err != nil {
			return nil, err
		}
		defer drop()
	}
	log.Printf("%s: starting", c.title())
	server, err := start(ctx, c, dir, database)
	if err != nil {
		return nil, err
	}
	defer server.kill()
	e := &entry{identity: c.identity, ReadySeconds: server.ready.Seconds(), Outcomes: map[string]outcome{}}
	if o.Idle > 0 && c.Server != floor {
		log.Printf("%s: at rest", c.title())
		if e.Rest, err = server.watchRest(ctx, o.Idle); err != nil {
			return nil, err
		}
	}
	measures := slices.DeleteFunc(o.measures(), func(m measure) bool { return c.Server == floor && m.spec.Workload != "sequence" })
	sessions := make([]*bench.Session, len(measures))
	for i, m := range measures {
		client, err := connect.To(server.address)
		if err != nil {
			return nil, err
		}
		if sessions[i] = bench.NewSession(client); m.spec.Workload == "events" {
			if err := sessions[i].PrepareEvents(ctx); err != nil {
				return nil, err
			}
		}
	}
	for i, m := range measures {
		e.Outcomes[m.Name] = repeat(ctx, o, sessions[i], m, c.title()+": "+m.Name)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return e, nil
}

// repeat stops at the first failure, since a median of the lucky measurements would flatter a server.
func repeat(ctx context.Context, o *options, session *bench.Session, m measure, label string) (found outcome) {
	defer func() {
		// Runs that were left open would burden the next workload.
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		if err := session.Close(ctx, nil); err != nil {
			log.Printf("%s: %v", label, err)
		}
	}()
	var figures []float64
	for i := range o.Repeats {
		limit := o.Warmup + o.Duration + o.Timeout
		limited, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("not finished after %s", limit))
		result, err := session.Measure(limited, m.spec, nil)
		if cancel(); err != nil {
			log.Printf("%s failed: %.300s", label, err)
			found.Failure = err.Error()
			return found
		}
		log.Printf("%s, %d of %d: %s %s", label, i+1, o.Repeats, number(m.figure(result)), m.Unit)
		found.Results, figures = append(found.Results, result), append(figures, m.figure(result))
	}
	found.Median = median(figures)
	return found
}
