package brokers

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// HTTP tasks and callbacks take the same three files as each broker.
func TestHTTPSWithAPrivateAuthority(t *testing.T) {
	s := &server{flags: newCertificates(t).flags("outbound")}
	var calledBack atomic.Bool
	receiver := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		calledBack.CompareAndSwap(false, r.URL.Path == "/done")
	}))
	receiver.EnableHTTP2, receiver.TLS = true, s.clientTLS(t, "outbound")
	receiver.TLS.ClientCAs, receiver.TLS.ClientAuth = receiver.TLS.RootCAs, tls.RequireAndVerifyClientCert
	receiver.StartTLS()
	t.Cleanup(receiver.Close)

	call := func(flags []string) harness.Workflow {
		n := harness.Start(t, harness.Options{Args: flags})
		n.Register(`{"name": "call", "callbacks": [{"url": "` + receiver.URL + `/done"}], "tasks": [{"name": "call", "taskReferenceName": "call",
			"type": "HTTP", "taskDefinition": {"name": "call", "retryCount": 0},
			"inputParameters": {"uri": "` + receiver.URL + `", "method": "GET", "connectionTimeOut": 0, "readTimeOut": 0}}]}`)
		return n.AwaitEnd(n.MustStart("call", nil))
	}
	if run := call(nil); !strings.Contains(run.ReasonForIncompletion, "unknown authority") {
		t.Errorf("without the authority: %+v", run)
	}
	if run := call(s.flags[:1]); run.Status != "FAILED" || calledBack.Load() {
		t.Errorf("without the certificate: %+v", run)
	}
	if run := call(s.flags); run.Status != "COMPLETED" {
		t.Errorf("with both: %+v", run)
	}
	harness.Eventually(t, func() error {
		if !calledBack.Load() {
			return errors.New("no callback came")
		}
		return nil
	})
}
