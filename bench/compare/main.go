// Compare measures Attacca on this machine: against Conductor and the floor through Conductor's protocol, and against
// DBOS and Restate through each engine's Go SDK. For each part it writes a table, JSON and a chart.
// It needs Linux, whose /proc it reads. bench/README.md describes the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Parts     []string `default:"protocol,sdk" enum:"protocol,sdk" help:"Compare through Conductor's protocol, and through each engine's Go SDK."`
	Engines   []string `default:"attacca,dbos,restate" enum:"attacca,dbos,restate" help:"The engines of the part sdk."`
	Servers   []string `default:"floor,attacca,conductor" enum:"floor,attacca,conductor" help:"The servers of the part protocol."`
	Stores    []string `default:"sqlite,postgres,far" enum:"sqlite,postgres,far" help:"Their stores. far is PostgreSQL 2 ms away, in the part sdk. Both are left out without --postgres."`
	Workloads []string `default:"sequence,latency,fanout,loop,events" enum:"sequence,latency,fanout,loop,events" help:"What the part protocol measures."`
	Postgres  string   `placeholder:"URL" help:"A postgres:// URL of a user who may create databases."`

	Repeats  int           `default:"3" help:"How many measurements each median is taken from."`
	Warmup   time.Duration `default:"3s" help:"How long sequence, latency and events go before they are measured."`
	Duration time.Duration `default:"10s" help:"How long they are measured."`
	Idle     time.Duration `default:"10s" help:"How long each server is watched at rest. 0 skips that."`
	Timeout  time.Duration `default:"2m" help:"Give up on a measurement that takes this much longer than warm-up and duration."`
	Branches int           `default:"500" help:"The size of fanout."`
	Passes   int           `default:"100" help:"The size of loop."`

	Attacca   string `type:"existingfile" help:"A binary to measure in place of a build of this checkout."`
	Conductor string `default:"3.32.1" help:"The release of Conductor."`
	Restate   string `default:"1.8.1" help:"The release of Restate."`
	Java      string `default:"java" help:"Java 21 or later."`
	Scratch   string `type:"existingdir" help:"Where the SQLite stores go, in place of the temporary folder. It should be on a real disk."`
	Out       string `default:"dist/compare" help:"The folder for the results."`
}

// Validate is kong's hook.
func (o *options) Validate() error {
	if min(o.Repeats, o.Branches, o.Passes) < 1 || min(o.Duration, o.Timeout) <= 0 || min(o.Warmup, o.Idle) < 0 {
		return errors.New("counts, --duration and --timeout must be above 0, and no time below")
	}
	if o.Postgres == "" {
		o.Stores = slices.DeleteFunc(o.Stores, func(store string) bool { return store != sqlite })
	}
	if len(o.Stores) == 0 {
		return errors.New("the stores postgres and far need --postgres")
	}
	return nil
}

func main() {
	var o options
	kong.Parse(&o, kong.Description("Measure Attacca and its peers in turn."))
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := compare(ctx, &o)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, o *options) error {
	scratch, err := os.MkdirTemp(o.Scratch, "attacca-compare-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a temporary folder
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	if err := os.MkdirAll(o.Out, 0o755); err != nil {
		return err
	}
	machine, err := describeMachine(scratch)
	if err != nil {
		return err
	}
	var failures error
	for _, part := range o.Parts {
		r, fill := &report{Part: part, Machine: machine, Repeats: o.Repeats, Seconds: o.Duration.Seconds()}, compareServers
		if part == sdk {
			fill = compareSDKs
		}
		if err := fill(ctx, o, r, scratch); err != nil {
			return err
		}
		fmt.Print(r.markdown())
		log.Printf("wrote %s.md, .json and .svg", filepath.Join(o.Out, part))
		failures = errors.Join(failures, r.ownFailure())
	}
	return failures
}

func compareServers(ctx context.Context, o *options, r *report, scratch string) error {
	contenders, err := enlist(ctx, o, scratch)
	if err != nil {
		return err
	}
	r.Measures = o.measures(o.Workloads...)
	for _, c := range contenders {
		err := onNewStore(ctx, o, c.identity, scratch, func(dir, database string) error {
			entry, err := examine(ctx, o, c, dir, database)
			r.Entries = append(r.Entries, entry)
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", c.title(), err)
		}
		// Written after each server, so that an interruption keeps what has been measured.
		if err := r.write(o.Out); err != nil {
			return err
		}
	}
	return nil
}
