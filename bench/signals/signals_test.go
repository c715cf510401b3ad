package signals_test

import (
	"flag"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

var signalCount = flag.Int64("signals", 300_000, "how many signals BenchmarkSignals sends")

// consumer pulls until it meets the signal named stop. Signals are consumed in order, so by then it has had them all.
const consumer = `{"name": "consumer", "outputParameters": {"passes": "${loop.output.iteration}"}, "tasks": [{
	"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "inputParameters": {"keepLastN": 10},
	"loopCondition": "$.pull.messages[$.pull.count - 1].name != 'stop'",
	"loopOver": [{"name": "pull", "taskReferenceName": "pull", "type": "PULL_WORKFLOW_MESSAGES", "inputParameters": {"batchSize": 100}}]}]}`

// BenchmarkSignals has four senders send lists of 100 signals, each with an id, to one run that consumes them in a loop.
func BenchmarkSignals(b *testing.B) {
	const senders, listLength = 4, 100
	onEachStore(b, []string{consumer}, func(b *testing.B, c *client.Client) {
		ctx := b.Context()
		var accepted atomic.Int64
		for b.Loop() {
			id, err := c.Start(ctx, "consumer", nil)
			must(b, err)
			var sent atomic.Int64
			together(b, senders, func() error {
				list := make([]model.Signal, listLength)
				for last := sent.Add(listLength); last <= *signalCount; last = sent.Add(listLength) {
					for i := range list {
						list[i] = model.Signal{
							RunTarget: model.RunTarget{WorkflowID: id}, Name: "reading",
							Payload: fmt.Appendf(nil, `{"sensor":"kitchen-%d","celsius":21.5,"n":%d}`, i, last),
						}
					}
					answers, err := c.SendSignals(ctx, list...)
					if err != nil {
						return err
					}
					for _, answer := range answers {
						if answer.Verdict != model.SignalAccepted {
							return fmt.Errorf("a signal got %+v", answer)
						}
					}
					accepted.Add(listLength)
				}
				return nil
			})
			must(b, c.Signal(ctx, id, "stop", nil))
			var output struct{ Passes int64 }
			if must(b, c.Await(ctx, id, &output)); output.Passes*listLength < *signalCount {
				b.Fatalf("%d passes cannot have consumed %d signals", output.Passes, *signalCount)
			}
		}
		b.ReportMetric(float64(accepted.Load())/b.Elapsed().Seconds(), "signals/s")
	})
}
