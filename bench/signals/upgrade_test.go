package signals_test

import (
	"flag"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

var (
	upgradedRuns = flag.Int64("upgraded", 20_000, "how many open runs BenchmarkVersionRollout moves")
	wideAttempts = flag.Int("attempts", 100_000, "how many open attempts the run of BenchmarkUpgradeOfAWideRun has")
)

const fixedOrder = `{"name": "order", "version": 2, "tasks": [{"name": "paid", "taskReferenceName": "paid", "type": "WAIT"},
	{"name": "pack", "taskReferenceName": "pack"}, {"name": "ship", "taskReferenceName": "ship"}]}`

// BenchmarkVersionRollout moves many waiting runs to another version, after a dry run. Both include the job's rests.
func BenchmarkVersionRollout(b *testing.B) {
	onEachStore(b, []string{order, fixedOrder}, func(b *testing.B, c *client.Client) {
		var started atomic.Int64
		together(b, 2*inFlight, func() (err error) {
			for err == nil && started.Add(1) <= *upgradedRuns {
				_, err = c.Start(b.Context(), "order", map[string]any{"customer": "li", "amount": 120})
			}
			return err
		})
		var dry, moved time.Duration
		for i := 0; b.Loop(); i++ {
			request := model.RolloutRequest{Name: fmt.Sprint("trial", i), WorkflowName: "order", Version: new(1 + i%2), DryRun: true}
			dry = timeRollout(b, c, request, model.RolloutUpgraded, *upgradedRuns)
			request.Name, request.DryRun = fmt.Sprint("fix", i), false
			moved = timeRollout(b, c, request, model.RolloutUpgraded, *upgradedRuns)
		}
		b.ReportMetric(dry.Seconds(), "s/dry-run")
		b.ReportMetric(moved.Seconds(), "s/rollout")
		b.ReportMetric(float64(*upgradedRuns)/moved.Seconds(), "runs/s")
	})
}

// BenchmarkUpgradeOfAWideRun moves one run, whose batches are all open, between two versions of their body.
func BenchmarkUpgradeOfAWideRun(b *testing.B) {
	const wide = `{"name": "wide", "version": %d, "tasks": [{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH",
		"inputParameters": {"items": "${workflow.input.items}", "maxConcurrency": 1000000}, "loopOver": [{"name": "part", "taskReferenceName": "part"}%s]}]}`
	versions := []string{fmt.Sprintf(wide, 1, `, {"name": "audit", "taskReferenceName": "audit"}`), fmt.Sprintf(wide, 2, "")}
	onEachStore(b, versions, func(b *testing.B, c *client.Client) {
		id, err := c.Start(b.Context(), "wide", map[string]any{"items": make([]int, *wideAttempts)})
		for queued := 0; err == nil && queued < *wideAttempts; time.Sleep(100 * time.Millisecond) {
			queued, err = c.QueueSize(b.Context(), "part", "")
		}
		must(b, err)
		for i := 0; b.Loop(); i++ {
			_, err := c.Upgrade(b.Context(), id, 1+i%2)
			must(b, err)
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/1000/float64(b.N), "ms/upgrade")
	})
}
