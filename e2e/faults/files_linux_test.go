package faults

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// The limit falls after the node has sized itself for a higher one.
func TestAShortageOfOpenFilesOnlyDelaysHTTPTasks(t *testing.T) {
	t.Parallel()
	const calls, spareFiles = 200, 40
	var requests atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		time.Sleep(300 * time.Millisecond)
		fmt.Fprint(w, strings.Repeat("x", 40_000))
	}))
	t.Cleanup(receiver.Close)
	node := harness.Start(t, harness.Options{})
	node.Register(fmt.Sprintf(`{"name": "wide", "tasks": [{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH",
		"inputParameters": {"items": [%s0], "maxConcurrency": %d},
		"loopOver": [{"name": "call", "taskReferenceName": "call", "type": "HTTP", "taskDefinition": {"name": "call", "retryCount": 0},
			"inputParameters": {"uri": %q, "method": "POST", "body": "b", "connectionTimeOut": 0, "readTimeOut": 0}}]}]}`,
		strings.Repeat("0,", calls-1), calls, receiver.URL))
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", node.PID()))
	check(t, err)
	limit := uint64(len(open) + spareFiles)
	check(t, unix.Prlimit(node.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: limit}, nil))

	if run := node.AwaitEnd(node.MustStart("wide", nil)); run.Status != "COMPLETED" || requests.Load() != calls {
		t.Errorf("after %d requests the run is %s: %s", requests.Load(), run.Status, run.ReasonForIncompletion)
	}
}
