package worker_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/worker"
)

type counting struct {
	http.Transport
	requests atomic.Int64
}

func (c *counting) RoundTrip(request *http.Request) (*http.Response, error) {
	c.requests.Add(1)
	return c.Transport.RoundTrip(request)
}

// BenchmarkThreeSteps starts and awaits runs of three tasks that do nothing. ATTACCA_BENCH_SERVER is the address of
// a server to use in place of one in this process.
func BenchmarkThreeSteps(b *testing.B) {
	type parcel struct {
		Text  string `json:"text"`
		Steps int    `json:"steps"`
	}
	for _, callers := range []int{1, 64, 1000} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			address := os.Getenv("ATTACCA_BENCH_SERVER")
			if address == "" {
				address = attaccatest.New(b).URL
			}
			transport := &counting{Transport: http.Transport{MaxIdleConnsPerHost: 256}}
			c, err := client.New(address, client.WithTransport(transport))
			if err != nil {
				b.Fatal(err)
			}
			b.Cleanup(c.Close)
			w := worker.New(c, worker.Options{Concurrency: 64})
			flow, wanted := client.Workflow{Name: "three_steps"}, client.Definitions{}
			text, steps := client.Input("text"), client.Input("steps")
			for _, name := range []string{"first", "second", "third"} {
				worker.Handle(w, name, func(_ context.Context, in parcel) (parcel, error) { return parcel{in.Text, in.Steps + 1}, nil })
				flow.Steps = append(flow.Steps, client.Task(name).With("text", text).With("steps", steps))
				text, steps = "${"+name+".output.text}", "${"+name+".output.steps}"
				wanted.Tasks = append(wanted.Tasks, worker.NewTaskDef(name))
			}
			def, err := flow.Build()
			wanted.Workflows = append(wanted.Workflows, def)
			if err := cmp.Or(err, c.Ensure(b.Context(), wanted)); err != nil {
				b.Fatal(err)
			}
			attaccatest.Work(b, w)

			in := parcel{Text: strings.Repeat("x", 300)}
			var begun atomic.Int64
			var group sync.WaitGroup
			transport.requests.Store(0)
			b.ReportAllocs()
			b.ResetTimer()
			for range callers {
				group.Go(func() {
					for begun.Add(1) <= int64(b.N) {
						var out parcel
						id, err := c.Start(b.Context(), flow.Name, in)
						if err == nil {
							err = c.Await(b.Context(), id, &out)
						}
						if err != nil || out != (parcel{in.Text, 3}) {
							b.Errorf("got %+v, %v", out, err)
							return
						}
					}
				})
			}
			group.Wait()
			b.StopTimer()
			b.ReportMetric(float64(transport.requests.Load())/float64(b.N), "requests/op")
		})
	}
}
