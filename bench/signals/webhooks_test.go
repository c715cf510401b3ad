package signals_test

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

var waitCount = flag.Int("waits", 100_000, "how many orders wait, each for its own id, in BenchmarkWebhooks")

const paidOrder = `{"name": "order", "tasks": [{"name": "paid", "taskReferenceName": "paid", "type": "WAIT_FOR_WEBHOOK",
	"inputParameters": {"matches": {"$.type": "paid", "$.order": "${workflow.input.order}"}}}]}`

// BenchmarkWebhooks times a delivery that completes an order, with few other orders waiting and then with many.
func BenchmarkWebhooks(b *testing.B) {
	const sample, clients = 200, 64
	onEachStore(b, []string{paidOrder}, func(b *testing.B, c *client.Client) {
		hook, err := c.SaveWebhook(b.Context(), &model.Webhook{
			Name: "bank", Verifier: model.VerifierHeaders, Headers: map[string]string{"X-Token": "token"}, IDPath: "$.order", Receivers: map[string]int{"order": 1},
		})
		must(b, err)
		sender := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
		defer sender.CloseIdleConnections()
		pay := func(order int64) error {
			request, err := http.NewRequest(http.MethodPost, hook.URL, strings.NewReader(fmt.Sprintf(`{"type": "paid", "order": %d}`, order)))
			if err != nil {
				return err
			}
			request.Header.Set("X-Token", "token")
			response, err := sender.Do(request)
			if err != nil {
				return err
			}
			if response.Body.Close(); response.StatusCode != http.StatusOK {
				return fmt.Errorf("a delivery got %s", response.Status)
			}
			return nil
		}
		ids := make([]string, *waitCount+2*sample)
		each := func(from, to int, act func(order int64) error) time.Duration {
			began, next := time.Now(), new(atomic.Int64)
			next.Store(int64(from))
			together(b, clients, func() (err error) {
				for order := next.Add(1) - 1; order < int64(to) && err == nil; order = next.Add(1) - 1 {
					err = act(order)
				}
				return err
			})
			return time.Since(began)
		}
		start := func(order int64) (err error) {
			ids[order], err = c.Start(b.Context(), "order", map[string]int64{"order": order})
			return err
		}
		oneByOne := func(from int) float64 {
			must(b, pay(int64(from)))
			must(b, c.Await(b.Context(), ids[from], nil))
			began := time.Now()
			for order := from + 1; order < from+sample; order++ {
				must(b, pay(int64(order)))
				must(b, c.Await(b.Context(), ids[order], nil))
			}
			return time.Since(began).Seconds() * 1000 / (sample - 1)
		}
		each(0, sample, start)
		b.ReportMetric(oneByOne(0), "ms/delivery-among-few")
		each(sample, len(ids), start)
		b.ReportMetric(oneByOne(sample), "ms/delivery-among-many")
		burst := min(*waitCount, 5000)
		took := each(2*sample, 2*sample+burst, func(order int64) error {
			if err := pay(order); err != nil {
				return err
			}
			return c.Await(b.Context(), ids[order], nil)
		})
		b.ReportMetric(float64(burst)/took.Seconds(), "deliveries/s")
		b.ReportMetric(0, "ns/op")
	})
}
