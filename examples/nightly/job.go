package main

import (
	"context"
	"fmt"
	"iter"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/shard"
	"github.com/attacca-engine/attacca/worker"
)

// Night is the job's parameter.
type Night struct {
	Date string `json:"date"`
}

// Usage is the result of one shard, and of the whole job.
type Usage struct {
	Sites int `json:"sites"`
	KWh   int `json:"kwh"`
}

func newJob(c *client.Client) *shard.Job[Night, Usage] {
	return shard.New(c, "nightly", listSites, readMeters, addUp, shard.Options{Size: 60}).
		Schedule("0 2 * * *", "Europe/Paris", Night{Date: shard.ScheduledDate})
}

func listSites(context.Context, Night) ([]int, error) {
	sites := make([]int, 30_000)
	for i := range sites {
		sites[i] = i + 1
	}
	return sites, nil
}

// readMeters goes on from its checkpoint if another worker began this shard.
func readMeters(ctx context.Context, night Night, sites []int) (usage Usage, err error) {
	if err := worker.Restore(ctx, &usage); err != nil {
		return usage, err
	}
	for _, site := range sites[usage.Sites:] {
		kwh, err := readMeter(site, night.Date)
		if err != nil {
			return usage, err
		}
		usage.Sites++
		usage.KWh += kwh
		if err := worker.Checkpoint(ctx, usage); err != nil {
			return usage, err
		}
	}
	return usage, nil
}

// readMeter stands in for the real work.
func readMeter(site int, _ string) (kwh int, err error) {
	if site == *broken {
		return 0, worker.Terminal(fmt.Errorf("the meter of site %d is broken", site))
	}
	return site % 100, nil
}

func addUp(ctx context.Context, night Night, shards iter.Seq2[Usage, error]) (total Usage, err error) {
	for usage, err := range shards {
		if err != nil {
			return total, err
		}
		total.Sites += usage.Sites
		total.KWh += usage.KWh
	}
	worker.Logger(ctx).Info("added up", "date", night.Date, "sites", total.Sites)
	return total, nil
}
