package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

// wantNothingLeft checks for definitions, handlers and open runs.
func (n *node) wantNothingLeft() {
	n.t.Helper()
	for _, path := range []string{"metadata/workflow", "metadata/taskdefs", "event", "workflow/search?query=status%3DRUNNING"} {
		response, err := http.Get(n.url + "/api/" + path)
		if err != nil {
			n.t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if response.Body.Close(); err != nil || response.StatusCode != http.StatusOK || bytes.Contains(body, []byte("bench_")) {
			n.t.Errorf("%s answers %d, %.300s, %v", path, response.StatusCode, body, err)
		}
	}
}

// distorted is a proxy to the node that edits the bodies of its replies.
func (n *node) distorted(edit func(path, body string) string) string {
	target, _ := url.Parse(n.url)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		ModifyResponse: func(response *http.Response) error {
			body, err := io.ReadAll(response.Body)
			response.Body.Close()
			response.Body = io.NopCloser(strings.NewReader(edit(response.Request.URL.Path, string(body))))
			response.Header.Del("Content-Length")
			return err
		},
	})
	n.t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestBenchCountsAndCleansUp(t *testing.T) {
	t.Parallel()
	n := serve(t)
	var results []bench.Result
	n.call("bench", "parked", "fanout", "foreach", "loop", "--size=7", "--in-flight=3", "--json").exits(0, "^loop: 100%", "ended runs stay").decode(&results)
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprint(r.Count, " ", r.Unit, " ", r.Duplicates, " ", r.PerSecond > 0))
	}
	equal(t, "the results", strings.Join(got, "; "), "7 starts 0 true; 7 branches 0 true; 7 items 0 true; 7 passes 0 true")
	n.wantNothingLeft()

	n.call("bench", "parked", "--size=2", "--keep").exits(0, `^parked +2 starts `, "runs stay")
	n.call("list", "--status=RUNNING").exits(0, `(?s)bench_\w+_parked1.*bench_\w+_parked1`)
}

func TestBenchTimesRuns(t *testing.T) {
	t.Parallel()
	n := serve(t)
	// On a busy machine no run may end in a short time.
	for millis := 100; ; millis *= 4 {
		c := n.call("bench", "--size=2", "--in-flight=2", "--workers=1", "--warmup=0s", fmt.Sprintf("--duration=%dms", millis))
		if <-c.done; !strings.Contains(c.output(), "measure for longer") {
			c.exits(0, `^sequence +[1-9]\d* runs( +[\d.]+){4} +0$`, `^events +[1-9]\d* round trips( +[\d.]+){4} +0$`)
			break
		}
	}
	n.wantNothingLeft()
}

func TestBenchCleansUpWhenInterrupted(t *testing.T) {
	t.Parallel()
	n := serve(t)
	var updates atomic.Int64
	busy := make(chan struct{})
	c := launch(t, "bench", "parked", "sequence", "--size=2", "--in-flight=4", "--duration=1h", "--server", n.distorted(func(path, body string) string {
		if path == "/api/tasks" && updates.Add(1) == 5 {
			close(busy)
		}
		return body
	}))
	select {
	case <-busy:
	case <-c.done:
	}
	c.interrupt()
	c.exits(1, `^parked +2 starts`, "interrupted", "are removed")
	n.wantNothingLeft()
}

func TestBenchNoticesAServersMistakes(t *testing.T) {
	t.Parallel()
	n := serve(t)
	replacing := func(old, replacement string) string {
		return n.distorted(func(_, body string) string { return strings.ReplaceAll(body, old, replacement) })
	}
	launch(t, "bench", "loop", "--size=2", "--server", replacing(`"output":{"n":2}`, `"output":{"n":9}`)).exits(1, "gave 9, and should have given 2")
	launch(t, "bench", "loop", "--size=2", "--server", replacing(`"inputData":{"n":2}`, `"inputData":{"n":1}`)).exits(1, "pass__2 .* got 1")

	var repeated atomic.Bool
	twice := n.distorted(func(path, body string) string {
		if strings.Contains(path, "/poll/") && strings.Contains(body, "taskId") && !repeated.Swap(true) {
			list := strings.TrimSpace(body)
			return list[:len(list)-1] + "," + list[1:]
		}
		return body
	})
	launch(t, "bench", "loop", "--size=3", "--server", twice).exits(0, `^loop +3 passes .* 1$`)
	n.wantNothingLeft()
}

func TestBenchRefusesBadFlags(t *testing.T) {
	t.Parallel()
	n := serve(t)
	for argument, want := range map[string]string{
		"sprint": `no workload "sprint"`, "--in-flight=0": "from 1 to 10000", "--size=-1": "--size", "--duration=0s": "--duration",
	} {
		n.call("bench", argument).exits(2, want)
	}
}
