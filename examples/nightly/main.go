// Nightly reads the meters of 30,000 sites each night, in shards of 60. Run it on every machine:
//
//	go run ./examples/nightly                    # works, and keeps the schedule
//	go run ./examples/nightly -date 2027-01-31   # works on one night now, and prints the total
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/worker"
	"golang.org/x/sync/errgroup"
)

var broken = flag.Int("broken", 0, "a site whose meter cannot be read, to see a shard fail")

func main() {
	server := flag.String("server", cmp.Or(os.Getenv("ATTACCA_SERVER"), "http://127.0.0.1:8080"), "the server's address")
	date := flag.String("date", "", "a night to run now")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *server, *date)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, server, date string) error {
	c, err := client.New(server, client.WithKey(os.Getenv("ATTACCA_KEY")))
	if err != nil {
		return err
	}
	defer c.Close()
	job, w := newJob(c), worker.New(c, worker.Options{Concurrency: 16})
	if err := job.Register(w); err != nil {
		return err
	}
	if date == "" {
		return w.Run(ctx)
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return w.Run(ctx) })
	group.Go(func() error {
		defer stop()
		total, err := job.Run(ctx, Night{Date: date})
		if err == nil {
			fmt.Printf("%s: %d sites used %d kWh\n", date, total.Sites, total.KWh)
		}
		return err
	})
	return group.Wait()
}
