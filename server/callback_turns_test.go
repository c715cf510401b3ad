package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestACallbackDoesNotWaitBehindAnotherKeysBacklog(t *testing.T) {
	const backlog, atOnce = 300, 16
	arrived, answer := make(chan string, backlog+1), make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- r.URL.Path
		<-answer
	}))
	defer site.Close()
	defer close(answer)
	r := run(t, local(t))
	for _, name := range []string{"batch", "lone"} {
		r.define(name, `, "callbacks": [{"url": "`+site.URL+"/"+name+`"}]`, taskOf("n", "NOOP", ""))
	}
	const start = `{"request": {"name": "batch", "fairnessKey": "k"}}`
	r.must("POST", "/workflow/bulk/start", "["+strings.Repeat(start+",", backlog-1)+start+"]")
	for range atOnce {
		<-arrived
	}
	r.must("POST", "/workflow/lone", "{}")
	for range backlog - 2*atOnce {
		answer <- struct{}{}
		if <-arrived == "/lone" {
			return
		}
	}
	t.Error("it waited for the backlog")
}
