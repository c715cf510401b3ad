package monitoring

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

var foreignFamily = regexp.MustCompile(`(?m)^# TYPE ((?:task|workflow)_\w+) (\w+)$`)

func TestConductorsNamesAreServedOnRequest(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--conductor-metrics"}})
	node.Must(http.MethodPost, "/metadata/taskdefs", `[{"name": "unused", "ownerApp": "shop"}]`, nil)
	node.Must(http.MethodGet, "/tasks/poll/batch/spare?timeout=0&domain=blue", nil, nil)
	node.Must(http.MethodPost, "/namespaces", `{"name": "team"}`, nil)
	metrics := work(t, node)
	for _, line := range []string{
		`task_queue_depth{ownerApp="unknown",taskType="shop:pack"} 1`, `task_queue_depth{ownerApp="shop",taskType="unused"} 0`,
		`task_in_progress{ownerApp="unknown",taskType="shop:pack"} 1`, `task_in_progress{ownerApp="unknown",taskType="flaky"} 0`,
		`workflow_running{ownerApp="unknown",workflowName="order"} 2`, `workflow_running{ownerApp="unknown",workflowName="late"} 0`,
		`workflow_start_success_total{ownerApp="unknown",version="1",workflowName="order"} 2`,
		`workflow_failure_total{ownerApp="unknown",status="TIMED_OUT",workflowName="late"} 1`,
		`workflow_execution_seconds_count{ownerApp="unknown",workflowName="retried"} 1`,
		`task_queue_wait_seconds_count{taskType="flaky"} 2`, `task_poll_total{taskType="blue:spare"} 1`, `task_poll_total{taskType="idle"} 1`,
		`task_execution_seconds_count{includeRetries="true",status="COMPLETED",taskType="flaky"} 1`,
		`task_execution_seconds_count{includeRetries="false",status="FAILED",taskType="flaky"} 1`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("%s is not among\n%s", line, metrics)
		}
	}
	for _, quantile := range []string{"0.5", "0.75", "0.9", "0.95", "0.99"} {
		if !strings.Contains(metrics, `task_queue_wait_seconds{taskType="flaky",quantile="`+quantile+`"} `) {
			t.Errorf("the quantile %s is missing", quantile)
		}
	}
	var families []string
	manual := read(t, "../../docs/operations/monitoring.md")
	for _, family := range foreignFamily.FindAllStringSubmatch(metrics, -1) {
		families = append(families, family[1]+" "+family[2])
		if !strings.Contains(manual, "`"+strings.TrimSuffix(family[1], "_max")+"`") {
			t.Errorf("docs/operations/monitoring.md lacks %s", family[1])
		}
	}
	if want := []string{
		"task_execution_seconds summary", "task_execution_seconds_max gauge", "task_in_progress gauge", "task_poll_total counter", "task_queue_depth gauge",
		"task_queue_wait_seconds summary", "task_queue_wait_seconds_max gauge", "workflow_execution_seconds summary", "workflow_execution_seconds_max gauge",
		"workflow_failure_total counter", "workflow_running gauge", "workflow_start_success_total counter",
	}; !slices.Equal(families, want) {
		t.Errorf("the families are %q, not %q", families, want)
	}
	if own, err := fetch(node.URL + "/metrics"); err != nil || foreignFamily.MatchString(own) {
		t.Errorf("/metrics has Conductor's names: %v", err)
	}
	// Conductor's labels are in camel case, which is the one thing that Prometheus's linter may mind.
	promtool(t, strings.NewReplacer("ownerApp", "owner_app", "taskType=", "task_type=", "workflowName", "workflow_name", "includeRetries", "include_retries").
		Replace(metrics), "check", "metrics")
}

func TestConductorsNamesAreOffByDefault(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(order)
	node.MustStart("order", nil)
	if metrics := awaitSamples(t, node, "workflows_open 1"); foreignFamily.MatchString(metrics) {
		t.Errorf("they are among\n%s", metrics)
	}
}
