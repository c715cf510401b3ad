package server

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

// in returns the server as one namespace sees it.
func (r running) in(namespace string) running {
	r.url += "/ns/" + namespace
	return r
}

func (r running) want(status int, method, path, body string) string {
	r.t.Helper()
	got, reply := r.call(method, path, body)
	if got != status {
		r.t.Fatalf("%s %s: %d %s, want %d", method, path, got, reply, status)
	}
	return reply
}

func TestANamespaceOutlivesARestartAndEndsWithItsData(t *testing.T) {
	config := local(t)
	r := run(t, config)
	r.must("POST", "/namespaces", `{"name": "a"}`)
	id := r.in("a").start("SIMPLE")
	r.want(404, "GET", "/workflow/"+id, "")
	r.stop()

	r = run(t, config)
	if task := r.in("a").must("GET", "/tasks/poll/t", ""); !strings.Contains(task, id) {
		t.Errorf("after a restart the task is %s", task)
	}
	r.want(409, "DELETE", "/namespaces/a?confirm=a", "")
	r.in("a").must("DELETE", "/workflow/"+id, "")
	r.must("DELETE", "/namespaces/a?confirm=a", "")
	r.in("a").want(404, "GET", "/metadata/workflow", "")
	r.must("POST", "/namespaces", `{"name": "a"}`)
	r.in("a").want(404, "GET", "/workflow/"+id, "")
}

func TestTheGaugesOfAnIdleNamespaceStayCurrent(t *testing.T) {
	r := run(t, local(t))
	r.must("POST", "/namespaces", `{"name": "a"}`)
	gauge := func(series string) float64 {
		_, page := r.send("", "GET /metrics")
		_, rest, _ := strings.Cut(page, "\n"+series+" ")
		line, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseFloat(line, 64)
		if err != nil {
			t.Fatalf("%s is %q", series, line)
		}
		return value
	}
	const open, oldest = `attacca_workflows_open{namespace="a"}`, `attacca_queue_oldest_seconds{domain="",namespace="a",task_type="t"}`
	r.in("a").must("GET", "/metadata/workflow", "")
	before := gauge(open)
	r.in("a").start("SIMPLE")
	for deadline := time.Now().Add(30 * time.Second); gauge(open) != before+1; {
		if time.Now().After(deadline) {
			t.Fatal("a start does not show")
		}
	}
	age := gauge(oldest)
	time.Sleep(20 * time.Millisecond)
	if later := gauge(oldest); later <= age {
		t.Errorf("the task was %v s old, and is now %v", age, later)
	}
}

func TestATypoInANamespacesSettingsIsRefused(t *testing.T) {
	r := run(t, local(t))
	r.team("a", `, "maxOpenRuns": 5, "grants": {"events": ["*", "nats*", "*:a.*", "sqs:a"]}`)
	for settings, want := range map[string]string{
		`"maxOpenRun": 5`:                      "maxOpenRuns",
		`"startsPerSecond": 0.5`:               "whole number",
		`"grants": {"event": ["kafka:a"]}`:     "events",
		`"grants": {"events": ["kafak:a"]}`:    "grants.events[0]",
		`"grants": {"events": ["dispatch.*"]}`: "grants.events[0]",
	} {
		r.shows(r.want(400, "PUT", "/namespaces/a", "{"+settings+"}"), want)
	}
	r.must("PUT", "/namespaces/a", r.must("GET", "/namespaces/a", ""))
}
