package api

import (
	"net/http"
	"net/url"
	"testing"
)

func FuzzRouting(f *testing.F) {
	f.Add("/api/tasks/poll/batch/a%2Fb+c", "count=None&timeout=%35&workerid=%zz")
	f.Add("/api/workflow/w/tasks", "status=failed,,COMPLETED&start=1")
	f.Add("/ns/team/api/workflow/a%2Fb", "")
	f.Add("/ns/a%2Fb//ns/team", "")
	a := newFixture(f).api
	f.Fuzz(func(t *testing.T, path, query string) {
		target, err := url.ParseRequestURI(path + "?" + query)
		if err != nil {
			return
		}
		name, rest := cutNamespace(target)
		if target.RawPath != "" {
			name, _ = url.PathUnescape(name)
		}
		if name != "" && "/ns/"+name+rest.Path != target.Path {
			t.Errorf("%s is read as %q in the namespace %q", target, rest.Path, name)
		}
		for _, method := range a.router.allowed(rest) {
			c := &call{api: a, request: &http.Request{URL: target}}
			c.Route = a.router.find(method, rest, &c.segments)
			if err := c.parseParams(); err != nil && statusOf(err) != http.StatusBadRequest {
				t.Errorf("%s %s: %v", method, target, err)
			}
			c.RereadPlusAsSpace()
		}
	})
}
