// Compare measures Attacca, Conductor and the floor in turn on this machine, and writes a table, JSON and a chart.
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
	Servers   []string `default:"floor,attacca,conductor" enum:"floor,attacca,conductor" help:"The servers to measure."`
	Stores    []string `default:"sqlite,postgres" enum:"sqlite,postgres" help:"Their stores. PostgreSQL is left out without --postgres."`
	Workloads []string `default:"sequence,latency,fanout,loop,events" enum:"sequence,latency,fanout,loop,events" help:"What to measure."`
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
	Java      string `default:"java" help:"Java 21 or later."`
	Scratch   string `type:"existingdir" help:"Where the SQLite stores go, in place of the temporary folder. It should be on a real disk."`
	Out       string `default:"dist/compare" help:"The folder for compare.md, compare.json and compare.svg."`
}

// Validate is kong's hook.
func (o *options) Validate() error {
	if min(o.Repeats, o.Branches, o.Passes) < 1 || min(o.Duration, o.Timeout) <= 0 || min(o.Warmup, o.Idle) < 0 {
		return errors.New("counts, --duration and --timeout must be above 0, and no time below")
	}
	if o.Postgres == "" {
		o.Stores = slices.DeleteFunc(o.Stores, func(store string) bool { return store == postgres })
	}
	if len(o.Stores) == 0 {
		return errors.New("--stores postgres needs --postgres")
	}
	return nil
}

func main() {
	var o options
	kong.Parse(&o, kong.Description("Measure Attacca, Conductor and an in-memory floor in turn."))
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
	contenders, err := enlist(ctx, o, scratch)
	if err != nil {
		return err
	}
	r := &report{Repeats: o.Repeats, Seconds: o.Duration.Seconds(), Measures: o.measures()}
	if r.Machine, err = describeMachine(scratch); err != nil {
		return err
	}
	for _, c := range contenders {
		entry, err := examine(ctx, o, c, scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", c.title(), err)
		}
		// Written after each server, so that an interruption keeps what has been measured.
		r.Entries = append(r.Entries, entry)
		if err := r.write(o.Out); err != nil {
			return err
		}
	}
	fmt.Print(r.markdown())
	log.Printf("wrote compare.md, compare.json and compare.svg to %s", o.Out)
	return r.ownFailure()
}
