package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// polledSite tells each request how many there have been for its path.
func polledSite(t *testing.T) (url string, count func(path string) int) {
	var mu sync.Mutex
	counts := map[string]int{}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		counts[r.URL.Path[1:]]++
		fmt.Fprintf(w, `{"n": %d, "key": %q}`, counts[r.URL.Path[1:]], r.Header.Get("X-Key"))
	}))
	t.Cleanup(site.Close)
	return site.URL, func(path string) int {
		mu.Lock()
		defer mu.Unlock()
		return counts[path]
	}
}

// startPoll starts a workflow of one HTTP_POLL, of the path that is its name.
func startPoll(c *harness.Client, site, name, request, taskDef string) string {
	c.Must("POST", "/metadata/workflow", fmt.Sprintf(`{"name": %[1]q, "tasks": [{"name": "poll", "taskReferenceName": "poll", "type": "HTTP_POLL",
		"taskDefinition": {"name": "poll", "retryCount": 0, "timeoutSeconds": 0%[4]s},
		"inputParameters": {"goal": 3, "http_request": {"uri": "%[2]s/%[1]s", "method": "GET", "readTimeOut": 0, %[3]s}}}]}`, name, site, request, taskDef), nil)
	return c.MustStart(name, nil)
}

// awaitPoll returns the explanation of a run that is waiting after its poll n.
func awaitPoll(t *testing.T, c *harness.Client, id string, n int) (explanation string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if c.Must("GET", "/workflow/"+id+"/explain", nil, &explanation); !strings.Contains(explanation, fmt.Sprintf("makes call %d in", n+1)) {
			return fmt.Errorf("the run is not waiting after poll %d: %s", n, explanation)
		}
		return nil
	})
	return explanation
}

func wantSeries(t *testing.T, c *harness.Client, series string) {
	t.Helper()
	response, err := http.Get(c.URL + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); !strings.Contains(string(text), series) {
		t.Errorf("the metrics lack %s", series)
	}
}

const never = `"terminationCondition": "false", "pollingInterval": 3600`

func TestAPollKeepsItsCountThroughACrash(t *testing.T) {
	t.Parallel()
	site, count := polledSite(t)
	node := harness.Start(t, harness.Options{})
	id := startPoll(node.Client, site, "counted", never+`, "maxPollCount": 3`, "")
	for n := 1; n < 3; n++ {
		awaitPoll(t, node.Client, id, n)
		node.Kill()
		node.Restart()
		node.Must("POST", "/workflow/"+id+"/resetcallbacks", nil, nil)
	}
	if run := node.AwaitEnd(id); run.Status != "FAILED" || len(run.Tasks) != 1 || !strings.Contains(run.ReasonForIncompletion, "Poll 3 of 3") || count("counted") != 3 {
		t.Errorf("after %d polls: %+v", count("counted"), run)
	}
}

func TestPolling(t *testing.T) {
	t.Parallel()
	site, count := polledSite(t)
	c := harness.Start(t, harness.Options{Args: []string{"--script-timeout", harness.Patience.String()}}).Client
	for name, test := range map[string]func(t *testing.T, c *harness.Client){
		"one that waits holds no slot, and can be ended": func(t *testing.T, c *harness.Client) {
			first, second := startPoll(c, site, "first", never, `, "concurrentExecLimit": 1`), startPoll(c, site, "second", never, `, "concurrentExecLimit": 1`)
			awaitPoll(t, c, second, 1)
			if explanation := awaitPoll(t, c, first, 1); !strings.Contains(explanation, "Poll 1 of 1000: the reply 200 OK") {
				t.Error(explanation)
			}
			if run, _ := c.Workflow(first); run.Tasks[0].Status != "IN_PROGRESS" || run.Tasks[0].OutputData["response"] == nil {
				t.Errorf("between polls: %+v", run)
			}
			wantSeries(t, c, `attacca_task_rounds_total{task_type="HTTP_POLL"}`)
			c.Must("DELETE", "/workflow/"+first, nil, nil)
			c.Must("POST", "/tasks/"+second+"/poll/COMPLETED", "{}", nil)
			if a, b := c.AwaitEnd(first), c.AwaitEnd(second); a.Tasks[0].Status != "CANCELED" || b.Status != "COMPLETED" || count("first")+count("second") != 2 {
				t.Errorf("got %+v and %+v", a, b)
			}
		},
		"the response timeout is for one call": func(t *testing.T, c *harness.Client) {
			id := startPoll(c, site, "patient", `"terminationCondition": "$.output.response.body.n >= 2", "pollingInterval": 4`, `, "responseTimeoutSeconds": 3, "retryCount": 9, "retryDelaySeconds": 0`)
			run := c.AwaitEnd(id)
			if first := run.Tasks[0]; run.Status != "COMPLETED" || first.Status == "TIMED_OUT" && first.OutputData["response"] != nil {
				t.Errorf("got %+v", run)
			}
		},
		"the task's timeout is for all": func(t *testing.T, c *harness.Client) {
			id := startPoll(c, site, "slow", never, `, "timeoutSeconds": 2, "responseTimeoutSeconds": 2`)
			if run := c.AwaitEnd(id); run.Status != "TIMED_OUT" {
				t.Errorf("got %+v", run)
			}
		},
		"a retry counts anew": func(t *testing.T, c *harness.Client) {
			id := startPoll(c, site, "retried", `"terminationCondition": "$.output.response.body.n > $.input.goal", "pollingInterval": 1, "maxPollCount": 2`,
				`, "retryCount": 1, "retryDelaySeconds": 0`)
			if run := c.AwaitEnd(id); run.Status != "COMPLETED" || len(run.Tasks) != 2 || count("retried") != 4 {
				t.Errorf("after %d polls: %+v", count("retried"), run)
			}
		},
		"a secret reaches the server, and no reason": func(t *testing.T, c *harness.Client) {
			c.Must("PUT", "/secrets/key", "made-up-key", nil)
			id := startPoll(c, site, "secret", `"headers": {"X-Key": "${workflow.secrets.key}"}, "terminationCondition": "throw 'saw ' + $.output.response.body.key"`, "")
			if run := c.AwaitEnd(id); !strings.Contains(run.ReasonForIncompletion, "saw ***") {
				t.Errorf("got %+v", run)
			}
		},
		"mistakes": func(t *testing.T, c *harness.Client) {
			for request, want := range map[string]string{
				`"pollingInterval": 1`: "needs a terminationCondition", `"terminationCondition": "1 +"`: "does not compile",
				`"terminationCondition": "1", "pollingStrategy": "LINEAR"`: "must be one of FIXED",
			} {
				var review string
				c.Must("POST", "/metadata/workflow/review", `{"name": "w", "tasks": [{"name": "p", "taskReferenceName": "p", "type": "HTTP_POLL",
					"inputParameters": {"http_request": {"uri": "`+site+`", "method": "GET", `+request+`}}}]}`, &review)
				if !strings.Contains(review, want) {
					t.Errorf("%s: %s", request, review)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, harness.NewClient(t, c.URL))
		})
	}
}
