package nightly

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/shard"
	"github.com/attacca-engine/attacca/worker"
)

const (
	sites, shardSize = 30_000, 60
	shards           = sites / shardSize
	slotsPerWorker   = 16

	// workerVariable holds a server's address, and makes the test binary a worker of it.
	workerVariable = "NIGHTLY_TEST_WORKER"
)

var brokenShards = []int{3, 77, 149, 150, 260, 401, 499}

// night is the job's parameter.
type night struct {
	// Signs is a folder in which the test leaves files for the workers. Without one, a shard only sleeps.
	Signs string
	Sleep time.Duration
}

// Shards from these on wait for a sign, so that each fault strikes midway however fast the machine.
const firstGate, secondGate = 150, 350

func (n night) has(sign string) bool {
	_, err := os.Stat(filepath.Join(n.Signs, sign))
	return err == nil
}

// census counts the sites by how often they were seen.
type census struct{ Once, Otherwise int }

func newJob(c *client.Client) *shard.Job[night, census] {
	return shard.New(c, "nightly", split, process, reduce, shard.Options{Size: shardSize, Lease: 12 * time.Second})
}

func split(context.Context, night) ([]int, error) {
	all := make([]int, sites)
	for i := range all {
		all[i] = i
	}
	return all, nil
}

func process(ctx context.Context, n night, some []int) ([]int, error) {
	time.Sleep(n.Sleep)
	if n.Signs == "" {
		return some, nil
	}
	index := some[0] / shardSize
	fmt.Printf("began shard %d.\n", index)
	for index >= firstGate && !n.has("first") || index >= secondGate && !n.has("second") {
		if time.Sleep(20 * time.Millisecond); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if slices.Contains(brokenShards, index) && !n.has("repaired") {
		return nil, worker.Terminal(errors.New("the meter is offline"))
	}
	return some, nil
}

func reduce(_ context.Context, _ night, parts iter.Seq2[[]int, error]) (count census, err error) {
	seen := make([]int, sites)
	for part, err := range parts {
		if err != nil {
			return count, err
		}
		for _, site := range part {
			seen[site]++
		}
	}
	for _, times := range seen {
		if times == 1 {
			count.Once++
		} else {
			count.Otherwise++
		}
	}
	return count, nil
}

func TestMain(m *testing.M) {
	if server := os.Getenv(workerVariable); server != "" {
		log.Fatal(work(server))
	}
	harness.Main(m)
}

func work(server string) error {
	c, err := client.New(server)
	if err != nil {
		return err
	}
	w := worker.New(c, worker.Options{Concurrency: slotsPerWorker})
	if err := newJob(c).Register(w); err != nil {
		return err
	}
	return w.Run(context.Background())
}
