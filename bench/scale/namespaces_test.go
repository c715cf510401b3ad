package scale_test

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

var namespaces = flag.Int("namespaces", 200, "how many BenchmarkIdleNamespaces has")

// settleTime lets a node that has started open its namespaces, and put them to rest.
const settleTime = 8 * time.Second

// BenchmarkIdleNamespaces watches a node whose namespaces all have something to wait for, and nothing to do.
func BenchmarkIdleNamespaces(b *testing.B) {
	for b.Loop() {
		s := serve(b)
		var last *harness.Client
		for i := range *namespaces {
			last = s.CreateNamespace(fmt.Sprintf("team-%04d", i))
			last.Register(`{"name": "wait", "tasks": [{"name": "w", "taskReferenceName": "w", "type": "WAIT", "inputParameters": {"duration": "1d"}}]}`)
			last.MustStart("wait", nil)
			last.Must("POST", "/scheduler/schedules", `{"name": "leap", "cronExpression": "0 0 0 29 2 *", "startWorkflowRequest": {"name": "wait"}}`, nil)
			last.Must("POST", "/event", `{"name": "h", "event": "conductor:e", "active": true,
				"actions": [{"action": "start_workflow", "start_workflow": {"name": "wait"}}]}`, nil)
		}
		s.Kill()
		began := time.Now()
		s.Restart()
		s.Must("GET", "/metadata/workflow", nil, nil)
		ready := time.Since(began)
		last.Must("GET", "/metadata/workflow", nil, nil)
		lastReady := time.Since(began)

		time.Sleep(settleTime)
		before := s.usage()
		time.Sleep(*window)
		after := s.usage()
		process, err := procfs.NewProc(s.PID())
		must(b, err)
		files, err := process.FileDescriptorsLen()
		must(b, err)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ready.Seconds(), "s-ready")
		b.ReportMetric(lastReady.Seconds(), "s-last-ready")
		b.ReportMetric(after.megabytes, "MB")
		b.ReportMetric(after.peakMegabytes, "MB-peak")
		b.ReportMetric(100*(after.cpuSeconds-before.cpuSeconds)/window.Seconds(), "%-core")
		b.ReportMetric(float64(files), "files")
		if s.db != "" {
			const count = "SELECT count(*)::text FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'attacca'"
			connections, err := strconv.ParseFloat(pgtest.Strings(b, s.db, count)[0], 64)
			must(b, err)
			b.ReportMetric(connections, "connections")
		}
	}
}

func connectTo(b *testing.B, namespace *harness.Client) *connect.Server {
	client, err := connect.To(namespace.URL)
	must(b, err)
	return client
}

// BenchmarkBystander times one namespace's runs, one at a time, before and while another takes all that it can get.
func BenchmarkBystander(b *testing.B) {
	for b.Loop() {
		s := serve(b)
		quiet, busy := connectTo(b, s.CreateNamespace("quiet")), connectTo(b, s.CreateNamespace("busy"))
		oneAtATime := func() bench.Result {
			result, err := bench.NewSession(quiet).Measure(b.Context(), bench.Spec{
				Workload: "sequence", InFlight: 1, Workers: 1, Warmup: *window / 5, Duration: *window,
			}, nil)
			must(b, err)
			return result
		}
		alone := oneAtATime()
		load, stop := context.WithCancel(b.Context())
		stopped := make(chan error, 1)
		go func() {
			_, err := bench.NewSession(busy).Measure(load, bench.Spec{Workload: "sequence", InFlight: atOnce, Workers: atOnce, Duration: time.Hour}, nil)
			stopped <- err
		}()
		beside := oneAtATime()
		if len(stopped) > 0 {
			b.Fatalf("the load ended early: %v", <-stopped)
		}
		stop()
		<-stopped
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(alone.P50Millis, "ms-alone")
		b.ReportMetric(beside.P50Millis, "ms-beside")
		b.ReportMetric(beside.P99Millis, "ms-beside-p99")
		b.ReportMetric(beside.P50Millis/alone.P50Millis, "times")
	}
}

// BenchmarkCitus sets a namespace on a Citus worker against one on plain PostgreSQL.
func BenchmarkCitus(b *testing.B) {
	rate := func(db string) float64 {
		node := harness.Start(b, harness.Options{DB: db})
		defer node.Kill()
		return measure(b, connectTo(b, node.CreateNamespace("team")), sequence(*window/5, *window)).PerSecond
	}
	for b.Loop() {
		citus, plain := rate(pgtest.CitusURL(b)), rate(pgtest.URL(b))
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(citus, "runs/s-citus")
		b.ReportMetric(plain, "runs/s-plain")
		b.ReportMetric(100*citus/plain, "%-of-plain")
	}
}
