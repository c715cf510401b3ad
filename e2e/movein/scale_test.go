package movein

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/movein"
)

func TestARunIsFoundBeyondElasticsearchsWindow(t *testing.T) {
	t.Parallel()
	const window, open, first = 10_000, 21_000, 1_700_000_000_000
	from := standIn(t)
	to, _ := newAttacca(t)
	id := from.start(t, "newest", `, "workflowDef": {"name": "newest", "tasks": [`+op("HUMAN", "h", "")+`]}`)
	indexed := relay(t, from.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		if !strings.HasSuffix(r.URL.Path, "/search") {
			return pass(r.RequestURI, body)
		}
		start, _ := strconv.Atoi(r.FormValue("start"))
		size, _ := strconv.Atoi(r.FormValue("size"))
		if start+size > window {
			return http.StatusInternalServerError, []byte(`{"message": "Result window is too large"}`)
		}
		if _, bound, bounded := strings.Cut(r.FormValue("query"), " AND startTime>"); bounded {
			after, _ := strconv.Atoi(bound)
			start += after + 1 - first
		}
		var hits []string
		for i := start; i < min(start+size, open); i++ {
			name := "older"
			if i == open-1 {
				name = "newest"
			}
			hits = append(hits, fmt.Sprintf(`{"workflowType": %q, "startTime": %q}`, name, time.UnixMilli(first+int64(i)).UTC().Format(time.RFC3339Nano)))
		}
		return http.StatusOK, []byte(`{"results": [` + list(hits...) + `]}`)
	})
	stdout, stderr, code := attacca(t.Context(), "import", "--runs", "--move", "--from", indexed.url, "--server", to.url)
	if code != 0 || !strings.Contains(stdout, id) {
		t.Errorf("import exits with %d:\n%s%s", code, stdout, stderr)
	}
}

func TestThePollersAreNotReadForEachTask(t *testing.T) {
	t.Parallel()
	const width = 200
	from := standIn(t)
	to, _ := newAttacca(t)
	from.register(t, "w", list(op("FORK_JOIN_DYNAMIC", "d", input(`"forkTaskName": "part", "forkTaskInputs": [{}`+strings.Repeat(", {}", width-1)+`]`)), op("JOIN", "j", "")), "")
	id := from.start(t, "w", "")
	var reads atomic.Int32
	counted := relay(t, from.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		if strings.Contains(r.RequestURI, "polldata") {
			reads.Add(1)
		}
		return pass(r.RequestURI, body)
	})
	wantOutcome(t, importRuns(t, counted, to)[id], movein.Movable, "^$")
	if reads.Load() > width/2 {
		t.Errorf("the pollers were read %d times for %d tasks", reads.Load(), width)
	}
}
