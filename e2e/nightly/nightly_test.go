package nightly

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestNightlyOnSQLite(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	survivesCrashes(t, harness.Options{})
}

func TestNightlyOnPostgres(t *testing.T) {
	t.Parallel()
	survivesCrashes(t, harness.Options{DB: pgtest.URL(t)})
}

func survivesCrashes(t *testing.T, options harness.Options) {
	node := harness.Start(t, options)
	c, workers := connect(t, node), startWorkers(t, node)
	ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
	defer cancel()
	job, tonight := newJob(c), night{Signs: t.TempDir(), Sleep: 10 * time.Millisecond}
	sign := func(name string) { must(t, os.WriteFile(filepath.Join(tonight.Signs, name), nil, 0o600)) }
	id, err := job.Start(ctx, tonight)
	must(t, err)

	victim := workers[0]
	awaitShardFrom(t, firstGate, victim)
	victim.Kill()
	sign("first")
	awaitShardFrom(t, (firstGate+secondGate)/2, workers[1:]...)
	node.Kill()
	sign("second") // the others finish their shards while there is no server to tell
	node.Restart()

	_, err = job.Await(ctx, id)
	if failure, ok := errors.AsType[*client.RunError](err); !ok || failure.Status != model.WorkflowFailed {
		t.Fatalf("got %v, want a failed run", err)
	}
	progress, err := c.ForEach(ctx, id, "nightly_shards", client.Page{}, model.TaskFailed)
	must(t, err)
	var failed []int
	for _, batch := range progress.Batches {
		failed = append(failed, batch.Index)
	}
	if !slices.Equal(failed, brokenShards) || progress.Succeeded != shards-len(brokenShards) {
		t.Fatalf("the shards %v failed and %d succeeded, with the errors %v", failed, progress.Succeeded, progress.Errors)
	}
	before, bySurvivors := begun(workers...), begun(workers[1:]...)
	for index, times := range bySurvivors {
		if times > 1 {
			t.Errorf("the workers that survived began shard %d %d times", index, times)
		}
	}

	sign("repaired")
	must(t, c.Retry(ctx, id))
	count, err := job.Await(ctx, id)
	must(t, err)
	if count != (census{Once: sites}) {
		t.Errorf("got %+v, want every site counted once", count)
	}
	harness.Eventually(t, func() error { // the workers' output may lag
		redone := begun(workers...)
		maps.DeleteFunc(redone, func(index, times int) bool { return times == before[index] })
		if got := slices.Sorted(maps.Keys(redone)); !slices.Equal(got, brokenShards) {
			return fmt.Errorf("the retry redid the shards %v, want %v", got, brokenShards)
		}
		return nil
	})
}

// BenchmarkShards runs 500 shards of 200 ms on the 48 slots of three worker processes. That takes 11 rounds at best.
func BenchmarkShards(b *testing.B) {
	const sleep, slots = 200 * time.Millisecond, 3 * slotsPerWorker
	const ideal = (shards + slots - 1) / slots * sleep
	node := harness.Start(b, harness.Options{})
	job := newJob(connect(b, node))
	startWorkers(b, node)
	run := func(n night) {
		if count, err := job.Run(b.Context(), n); err != nil || count != (census{Once: sites}) {
			b.Fatalf("got %+v and %v", count, err)
		}
	}
	run(night{Sleep: sleep}) // untimed, while the workers start
	for b.Loop() {
		run(night{Sleep: sleep})
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds, "s/run")
	b.ReportMetric(100*(seconds/ideal.Seconds()-1), "%-over-ideal")
}

func connect(t testing.TB, node *harness.Node) *client.Client {
	c, err := client.New(node.URL)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func startWorkers(t testing.TB, node *harness.Node) (workers []*harness.Process) {
	self, err := os.Executable()
	must(t, err)
	for range 3 {
		cmd := exec.Command(self)
		cmd.Env = append(os.Environ(), workerVariable+"="+node.URL)
		workers = append(workers, harness.Spawn(t, cmd))
	}
	return workers
}

var beganLine = regexp.MustCompile(`began shard (\d+)\.`)

// begun counts how often the workers began each shard.
func begun(workers ...*harness.Process) map[int]int {
	times := map[int]int{}
	for _, process := range workers {
		for _, line := range beganLine.FindAllStringSubmatch(process.Log(), -1) {
			index, _ := strconv.Atoi(line[1])
			times[index]++
		}
	}
	return times
}

func awaitShardFrom(t *testing.T, first int, workers ...*harness.Process) {
	t.Helper()
	harness.Eventually(t, func() error {
		for index := range begun(workers...) {
			if index >= first {
				return nil
			}
		}
		return fmt.Errorf("no shard from %d on has begun", first)
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
