package scale_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

// BenchmarkUndo fails a run after its FOR_EACH, each size on a new server, and measures from that failure to the run's end.
func BenchmarkUndo(b *testing.B) {
	for _, items := range []int{1000, *manyItems} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			s := serve(b)
			s.undo(200) // opens connections and prepares statements
			var seconds, cpuSeconds float64
			for b.Loop() {
				took, cpu := s.undo(items)
				seconds, cpuSeconds = seconds+took.Seconds(), cpuSeconds+cpu
			}
			batches := float64(b.N * items)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e6*seconds/batches, "µs/batch")
			b.ReportMetric(1e6*cpuSeconds/batches, "server-CPU-µs/batch")
			b.ReportMetric(s.usage().peakMegabytes, "MB-peak")
		})
	}
}

func (s *server) undo(items int) (took time.Duration, cpuSeconds float64) {
	type hold struct {
		Item int `json:"item"`
	}
	c, err := client.New(s.URL)
	must(s.b, err)
	defer c.Close()
	def, err := client.Workflow{Name: "undo", Steps: []client.Step{
		client.ForEach("each", client.Input("items"), client.Task("hold").With("item", client.Output("each", "loopItem")).
			UndoWith(client.Task("release").With("item", client.Output("hold", "item")))),
		client.Task("pay"),
	}}.Build()
	must(s.b, err)

	list, released, failing := make([]int, items), make([]atomic.Int32, items), make(chan struct{})
	for i := range list {
		list[i] = i
	}
	w := worker.New(c, worker.Options{Concurrency: 256})
	worker.Handle(w, "hold", func(_ context.Context, in hold) (hold, error) { return in, nil })
	worker.Handle(w, "release", func(_ context.Context, in hold) (hold, error) {
		released[in.Item].Add(1)
		return in, nil
	})
	worker.Handle(w, "pay", func(_ context.Context, in hold) (hold, error) {
		failing <- struct{}{}
		return in, worker.Terminal(errors.New("declined"))
	})
	ctx, stop := context.WithCancel(s.b.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- w.Run(ctx) }()
	defer func() {
		stop()
		must(s.b, <-stopped)
	}()

	must(s.b, c.Ensure(ctx, client.Definitions{Workflows: []*model.WorkflowDef{def}}))
	id, err := c.Start(ctx, def.Name, map[string]any{"items": list})
	must(s.b, err)
	<-failing
	began, before := time.Now(), s.usage()
	if err := c.Await(ctx, id, nil); err == nil {
		s.b.Fatal("the run did not fail")
	}
	took, cpuSeconds = time.Since(began), s.usage().cpuSeconds-before.cpuSeconds
	for item := range released {
		if times := released[item].Load(); times != 1 {
			s.b.Fatalf("item %d was released %d times", item, times)
		}
	}
	return took, cpuSeconds
}
