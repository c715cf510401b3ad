package monitoring

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const shipped = "../../deploy/monitoring/"

func program(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		testenv.Missing(t, name+" is not installed (the package is prometheus)")
	}
	return exec.Command(name, args...)
}

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := program(t, "promtool", args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", cmd, err, output)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fetch(address string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	return send(request)
}

func send(request *http.Request) (string, error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", request.URL, response.Status, body)
	}
	return string(body), err
}

// awaitSamples waits until a node's metrics hold each line, and returns them all.
func awaitSamples(t *testing.T, node *harness.Node, lines ...string) (metrics string) {
	t.Helper()
	harness.Eventually(t, func() (err error) {
		metrics, err = fetch(node.URL + "/actuator/prometheus")
		for _, line := range lines {
			if err == nil && !strings.Contains(metrics, "\nattacca_"+line+"\n") {
				return fmt.Errorf("%s is not among\n%s", line, metrics)
			}
		}
		return err
	})
	return metrics
}

func TestTheAlertRulesFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	promtool(t, "", "check", "config", shipped+"prometheus.yml")
	promtool(t, "", "test", "rules", "testdata/alerts_test.yml")
}

// work gives every series something to show, and returns the metrics.
func work(t *testing.T, node *harness.Node) string {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	node.Must(http.MethodPost, "/metadata/taskdefs", `[
		{"name": "flaky", "retryCount": 1, "retryDelaySeconds": 0},
		{"name": "ignored", "retryCount": 0, "pollTimeoutSeconds": 1, "timeoutPolicy": "TIME_OUT_WF"}]`, nil)
	node.Register(order, `{"name": "late", "tasks": [{"name": "ignored", "taskReferenceName": "a"}]}`,
		`{"name": "retried", "callbacks": [{"url": "`+receiver.URL+`"}], "tasks": [{"name": "flaky", "taskReferenceName": "a"}]}`)
	node.Must(http.MethodPost, "/event", `{"name": "h", "event": "placed", "active": true,
		"actions": [{"action": "start_workflow", "start_workflow": {"name": "order"}}]}`, nil)
	for _, event := range []string{"placed", "placed", "unheard"} {
		node.Must(http.MethodPost, "/event/publish", map[string]any{"event": event}, nil)
	}
	node.AwaitTask("shop:pack")
	node.MustStart("late", nil)
	id := node.MustStart("retried", nil)
	for _, status := range []string{"FAILED", "COMPLETED"} {
		node.Must(http.MethodPost, "/tasks", map[string]any{"workflowInstanceId": id, "taskId": node.AwaitTask("flaky").TaskID, "status": status}, nil)
	}
	node.Must(http.MethodGet, "/tasks/poll/batch/idle?timeout=0", nil, nil)
	_, _ = node.Workflow("missing")
	return awaitSamples(t, node,
		`workflows_started_total{workflow="order"} 2`, `workflows_open 2`, `store_up 1`,
		`workflows_ended_total{status="COMPLETED",workflow="retried"} 1`, `workflows_ended_total{status="FAILED",workflow="retried"} 0`,
		`workflows_ended_total{status="TIMED_OUT",workflow="late"} 1`,
		`workflow_duration_seconds_count{workflow="late"} 1`, `workflow_duration_seconds_bucket{workflow="late",le="0.5"} 0`,
		`queue_tasks{domain="",state="ready",task_type="shop:pack"} 1`, `queue_tasks{domain="",state="held",task_type="shop:pack"} 1`,
		`polls_total{result="tasks",task_type="flaky"} 2`, `polls_total{result="empty",task_type="idle"} 1`,
		`task_wait_seconds_count{task_type="flaky"} 2`, `task_run_seconds_count{task_type="flaky"} 2`,
		`tasks_ended_total{status="FAILED",task_type="flaky"} 1`, `task_retries_total{task_type="flaky"} 1`,
		`task_timeouts_total{task_type="ignored"} 1`, `task_run_seconds_count{task_type="ignored"} 0`,
		`events_total{handler="h",status="COMPLETED"} 2`, `events_total{handler="",status="UNMATCHED"} 1`,
		`callbacks_total{result="delivered"} 1`, `commit_failures_total 0`,
		`http_requests_total{code="404",route="GET /api/workflow/{workflowId}"} 1`)
}

func TestMetricsCountWhatHappenedAndAreDocumented(t *testing.T) {
	t.Parallel()
	metrics := work(t, harness.Start(t, harness.Options{}))
	if strings.Contains(metrics, "deadline_lag_seconds_count 0") || strings.Contains(metrics, "commit_size_count 0") {
		t.Errorf("no deadline or no commit was counted:\n%s", metrics)
	}
	manual := read(t, "../../docs/operations/monitoring.md")
	for _, family := range regexp.MustCompile(`# TYPE attacca_(\w+)`).FindAllStringSubmatch(metrics, -1) {
		if !strings.Contains(manual, "`"+family[1]+"`") {
			t.Errorf("docs/operations/monitoring.md lacks %s", family[1])
		}
	}
	for _, name := range regexp.MustCompile(`attacca_\w+`).FindAllString(read(t, shipped+"alerts.yml"), -1) {
		if !strings.Contains(metrics, "\n"+name) {
			t.Errorf("an alert rule reads %s, which is not served", name)
		}
	}
	promtool(t, metrics, "check", "metrics")
}

func TestNamesPastTheLimitAreSummedUp(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--metric-names", "1"}})
	for _, name := range []string{"a", "a", "b", "c", "_other"} {
		node.Must(http.MethodPost, "/workflow", fmt.Sprintf(`{"name": %q, "workflowDef": {"name": %[1]q, "tasks": [{"name": %[1]q, "taskReferenceName": "r"}]}}`, name), nil)
	}
	metrics := awaitSamples(t, node, `workflows_started_total{workflow="a"} 2`, `workflows_started_total{workflow="_other"} 3`,
		`queue_tasks{domain="",state="ready",task_type="a"} 2`, `queue_tasks{domain="",state="ready",task_type="_other"} 3`)
	if strings.Contains(metrics, `"b"`) {
		t.Errorf("b has series:\n%s", metrics)
	}
}

func TestPrometheusAnswersTheDashboard(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	folder, address := t.TempDir(), harness.FreeAddress(t)
	config := filepath.Join(folder, "prometheus.yml")
	prometheus := program(t, "prometheus", "--config.file", config, "--storage.tsdb.path", folder, "--web.listen-address", address)
	node := harness.Start(t, harness.Options{})
	local := strings.NewReplacer("127.0.0.1:8080", strings.TrimPrefix(node.URL, "http://"), "15s", "1s")
	for _, name := range []string{"prometheus.yml", "alerts.yml"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(local.Replace(read(t, shipped+name))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	harness.Spawn(t, prometheus)
	work(t, node)

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal([]byte(read(t, shipped+"dashboard.json")), &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels: ", err)
	}
	queries := []string{`sum(attacca_workflows_started_total) == 4`}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))
		}
	}
	for _, query := range queries {
		harness.Eventually(t, func() error {
			reply, err := fetch("http://" + address + "/api/v1/query?query=" + url.QueryEscape(query))
			if err == nil && !strings.Contains(reply, `"value":`) {
				return fmt.Errorf("%s finds nothing: %s", query, reply)
			}
			return err
		})
	}
}
