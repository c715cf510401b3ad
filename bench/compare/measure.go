package main

import (
	"context"
	"fmt"
	"io"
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
func (o *options) measures(names ...string) []measure {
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
	}, func(m measure) bool { return !slices.Contains(names, m.Name) })
}

// onNewStore calls use with an empty folder and, if the store is PostgreSQL, the URL of an empty database.
func onNewStore(ctx context.Context, o *options, i identity, scratch string, use func(dir, database string) error) error {
	dir, err := os.MkdirTemp(scratch, i.Server)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	if i.Store != postgres && i.Store != far {
		return use(dir, "")
	}
	database, drop, err := createDatabase(ctx, o.Postgres)
	if err != nil {
		return err
	}
	defer drop()
	if i.Store == far {
		var proxy io.Closer
		if database, proxy, err = distance(database); err != nil {
			return err
		}
		defer proxy.Close()
	}
	return use(dir, database)
}

// examine starts a contender, and takes all its figures.
func examine(ctx context.Context, o *options, c contender, dir, database string) (*entry, error) {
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
	measures := slices.DeleteFunc(o.measures(o.Workloads...), func(m measure) bool { return c.Server == floor && m.spec.Workload != "sequence" })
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
		e.repeat(ctx, o, sessions[i], m)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return e, nil
}

func (e *entry) repeat(ctx context.Context, o *options, session *bench.Session, m measure) {
	for range o.Repeats {
		e.take(ctx, o, m, func(ctx context.Context) (bench.Result, error) { return session.Measure(ctx, m.spec, nil) })
	}
	// Runs that were left open would burden the next workload.
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if err := session.Close(ctx, nil); err != nil {
		log.Printf("%s: %s: %v", e.title(), m.Name, err)
	}
}

// take adds one measurement to an entry. None follows a failure, since a median of the lucky ones would flatter a server.
func (e *entry) take(ctx context.Context, o *options, m measure, once func(context.Context) (bench.Result, error)) {
	found := e.Outcomes[m.Name]
	if found.Failure != "" {
		return
	}
	limit := o.Warmup + o.Duration + o.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("not finished after %s", limit))
	defer cancel()
	result, err := once(ctx)
	if err != nil {
		log.Printf("%s: %s failed: %.300s", e.title(), m.Name, err)
		e.Outcomes[m.Name] = outcome{Failure: err.Error(), Results: found.Results}
		return
	}
	found.Results = append(found.Results, result)
	log.Printf("%s: %s, %d of %d: %s %s", e.title(), m.Name, len(found.Results), o.Repeats, number(m.figure(result)), m.Unit)
	var figures []float64
	for _, result := range found.Results {
		figures = append(figures, m.figure(result))
	}
	found.Median = median(figures)
	e.Outcomes[m.Name] = found
}
