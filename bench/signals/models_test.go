package signals_test

import (
	"flag"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/model"
)

var (
	callCount  = flag.Int("calls", 1000, "how many calls BenchmarkSlowModels has under way")
	callWindow = flag.Duration("call-window", 4*time.Second, "how long it measures the other workflows each time")
)

const asking = `{"name": "asking", "tasks": [{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH",
	"inputParameters": {"items": "${workflow.input.items}"}, "loopOver": [
		{"name": "chat", "taskReferenceName": "chat", "type": "LLM_CHAT_COMPLETE", "inputParameters": {
			"llmProvider": "openai", "model": "slow", "baseUrl": "${workflow.input.url}", "userInput": "Take your time."}}]}]}`

// BenchmarkSlowModels measures another workflow while a model has yet to answer many calls, which are of as many runs, and then of one.
// That is compared with the mean of its rates before and after.
func BenchmarkSlowModels(b *testing.B) {
	onEachStore(b, []string{asking, other}, func(b *testing.B, c *client.Client) {
		rate := func() float64 { return rateWhile(b, c, func() { time.Sleep(*callWindow) }) }
		before := rate()
		for _, runs := range []int{*callCount, 1} {
			beside := besideCalls(b, c, runs, rate)
			after := rate()
			b.ReportMetric(100*beside/((before+after)/2), fmt.Sprintf("%%-rate-beside-%d-runs", runs))
			before = after
		}
		b.ReportMetric(before, "runs/s-alone")
	})
}

// besideCalls measures once all calls are waiting for the model, and then has them answered.
func besideCalls(b *testing.B, c *client.Client, runs int, measure func() float64) float64 {
	var waiting atomic.Int64
	answer := make(chan struct{})
	provider := aitest.New(b, func(r aitest.Request) aitest.Reply {
		waiting.Add(1)
		defer waiting.Add(-1)
		select {
		case <-answer:
		case <-r.Done:
		}
		return aitest.Reply{Text: "Done."}
	})
	ids, next := make([]string, runs), atomic.Int64{}
	together(b, inFlight, func() (err error) {
		for i := next.Add(1); err == nil && int(i) <= runs; i = next.Add(1) {
			ids[i-1], err = c.Start(b.Context(), "asking", map[string]any{"url": provider.URL, "items": make([]int, *callCount/runs)})
		}
		return err
	})
	allWait := func() error {
		if count := waiting.Load(); count != int64(*callCount) {
			return fmt.Errorf("%d calls are under way", count)
		}
		return nil
	}
	harness.Eventually(b, allWait)
	rate := measure()
	must(b, allWait())
	close(answer)
	for _, id := range ids {
		harness.Eventually(b, func() error {
			if status, err := c.Status(b.Context(), id); status != model.WorkflowCompleted {
				return fmt.Errorf("run %s is %s: %w", id, status, err)
			}
			return nil
		})
	}
	if made := len(provider.Requests()); made != *callCount {
		b.Fatalf("the model was called %d times", made)
	}
	return rate
}
