package scale_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

var replies = flag.Int("replies", 40, "how many runs of BenchmarkHTTPReplies call at once")

// BenchmarkHTTPReplies answers each run's HTTP task with a list of small objects, which is costly to decode.
func BenchmarkHTTPReplies(b *testing.B) {
	const item = `{"id":1,"t":["a","b"],"ok":true},`
	for _, megabytes := range []float64{2.2, 15.9} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			body := []byte("[" + strings.Repeat(item, int(megabytes*(1<<20))/len(item)) + "0]")
			receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
			defer receiver.Close()
			s := serve(b)
			s.Register(fmt.Sprintf(`{"name": "fetch", "tasks": [{"name": "get", "taskReferenceName": "get", "type": "HTTP",
				"inputParameters": {"uri": %q, "method": "GET", "readTimeOut": 0, "connectionTimeOut": 0}}]}`, receiver.URL))
			var ids []string
			for range *replies {
				ids = append(ids, s.MustStart("fetch", nil))
			}
			for _, id := range ids {
				harness.Eventually(b, func() error {
					var run struct{ Status string }
					if s.Must(http.MethodGet, "/workflow/"+id+"/status", nil, &run); run.Status != "COMPLETED" {
						return fmt.Errorf("run %s is %s", id, run.Status)
					}
					return nil
				})
			}
			b.ReportMetric(s.usage().peakMegabytes, "MB-peak")
		})
	}
}
