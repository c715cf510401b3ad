package scale_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

var (
	sharers   = flag.Int("sharers", 400, "how many batches of BenchmarkSharedInput read its input")
	largeRuns = flag.Int("large-runs", 100, "how many runs BenchmarkLargeRuns lists")
)

const readers = 8

// rows returns a list of small objects that is about size bytes long, and compresses little.
func rows(seed uint64, size int) (list []map[string]any) {
	const textBytes, rowBytes = 80, 102
	for i, text := 0, storetest.Noise(seed, size); i < size/rowBytes; i++ {
		list = append(list, map[string]any{"id": i, "text": text[i*textBytes:][:textBytes]})
	}
	return list
}

// download reads a reply without keeping it, and returns its length.
func (s *server) download(path string) (int64, error) {
	response, err := http.Get(s.API() + path)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return io.Copy(io.Discard, response.Body)
}

// downloadTogether reads a path several times at once. It reports how long that takes, and the median of a probe meanwhile.
func (s *server) downloadTogether(name, path string, times int, probe func() error) {
	began := time.Now()
	var group errgroup.Group
	for range times {
		group.Go(func() error {
			_, err := s.download(path)
			return err
		})
	}
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()
	var probes []time.Duration
	for len(probes) == 0 || len(done) == 0 {
		before := time.Now()
		must(s.b, probe())
		probes = append(probes, time.Since(before))
		time.Sleep(10 * time.Millisecond)
	}
	must(s.b, <-done)
	slices.Sort(probes)
	s.b.ReportMetric(time.Since(began).Seconds(), name+"-s")
	s.b.ReportMetric(float64(probes[len(probes)/2].Microseconds())/1000, name+"-probe-ms")
	s.b.ReportMetric(s.usage().peakMegabytes, name+"-MB-peak")
}

// work completes so many tasks with several workers.
func (s *server) work(taskType string, count int, output func(i int) map[string]any) {
	var mu sync.Mutex
	var group errgroup.Group
	taken := 0
	take := func(more int) int {
		mu.Lock()
		defer mu.Unlock()
		taken += more
		return taken
	}
	for range readers {
		group.Go(func() error {
			for take(0) < count {
				var tasks []struct{ TaskID, WorkflowInstanceID string }
				if err := s.Call("GET", "/tasks/poll/batch/"+taskType+"?count=50&timeout=100", nil, &tasks); err != nil {
					return err
				}
				for _, task := range tasks {
					if err := s.Complete(harness.Task{TaskID: task.TaskID, WorkflowInstanceID: task.WorkflowInstanceID}, output(take(1))); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	must(s.b, group.Wait())
}

// BenchmarkSharedInput gives one input of 1 MB to each batch of a FOR_EACH, and then reads the run eight times at once
// beside reads of a small one. In "outputs" each batch also returns 1 MB of its own.
func BenchmarkSharedInput(b *testing.B) {
	for name, output := range map[string]func(int) map[string]any{
		"input":   func(i int) map[string]any { return map[string]any{"n": i} },
		"outputs": func(i int) map[string]any { return map[string]any{"text": storetest.Noise(uint64(i), megabyte)} },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := serve(b)
				s.Register(`{"name": "shared", "outputParameters": {"total": "${each.output.total}"}, "tasks": [
					{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": "${workflow.input.items}"}, "loopOver": [
					{"name": "read", "taskReferenceName": "read", "inputParameters": {"item": "${each.output.loopItem}", "rows": "${workflow.input.rows}"}}]}]}`)
				small, empty := s.MustStart("shared", nil), s.storeMegabytes()
				id := s.MustStart("shared", map[string]any{"items": make([]int, *sharers), "rows": rows(0, megabyte)})
				s.work("read", *sharers, output)
				b.ReportMetric(s.usage().peakMegabytes, "run-MB-peak")
				s.downloadTogether("reads", "/workflow/"+id, readers, func() error { return s.Call("GET", "/workflow/"+small, nil, nil) })
				s.Terminate() // which folds SQLite's log into its file
				s.Wait()
				b.ReportMetric(s.storeMegabytes()-empty, "MB-stored")
				b.ReportMetric(0, "ns/op")
			}
		})
	}
}

// BenchmarkLargeRuns lists runs with inputs of 6 MB on a restarted server, and then searches their text for what is not there.
// Starts with an idempotency key go on beside that.
func BenchmarkLargeRuns(b *testing.B) {
	for b.Loop() {
		s := serve(b)
		s.Register(`{"name": "large", "tasks": [{"name": "hold", "taskReferenceName": "hold", "type": "WAIT"}]}`)
		for i := range *largeRuns {
			s.MustStart("large", map[string]any{"rows": rows(uint64(i), 6*megabyte)})
		}
		b.ReportMetric(s.usage().peakMegabytes, "starts-MB-peak")
		b.ReportMetric(s.storeMegabytes(), "MB-stored")
		s.Kill()
		s.Restart()
		starts := 0
		start := func() error {
			starts++
			return s.Call("POST", "/workflow", json.RawMessage(fmt.Sprintf(`{"name": "other", "idempotencyKey": "%d"}`, starts)), nil)
		}
		s.Register(`{"name": "other", "tasks": [{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}]}`)
		s.downloadTogether("lists", "/workflow/search?query=workflowType=large", readers, start)
		s.downloadTogether("freeText", "/workflow/search?freeText=no+such+text", 3, start)
		s.downloadTogether("full-lists", "/workflow/search-v2?query=workflowType=large", 3, start)
		b.ReportMetric(0, "ns/op")
	}
}
