package server

import (
	"strings"
	"testing"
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
