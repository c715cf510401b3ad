package worker_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/worker"
)

// censor answers 413 to the requests that hold a word, as a server with lower limits would to large ones.
type censor struct{ beats atomic.Int64 }

func (c *censor) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	text, _ := io.ReadAll(body)
	if bytes.Contains(text, []byte("enormous")) {
		return &http.Response{StatusCode: http.StatusRequestEntityTooLarge, Body: http.NoBody}, nil
	}
	if strings.HasSuffix(request.URL.Path, "/heartbeat") || bytes.Contains(text, []byte(`"heartbeats"`)) {
		c.beats.Add(1)
	}
	request.Close = true // so that no connection outlasts the test
	return http.DefaultTransport.RoundTrip(request)
}

func (r rig) through(transport http.RoundTripper) rig {
	var err error
	r.Client, err = client.New(r.server.URL, client.WithTransport(transport))
	r.ok(err)
	return r
}

func TestARefusedCheckpointOrLineHoldsUpNeitherLeaseNorLog(t *testing.T) {
	transport := new(censor)
	r := newRig(t).through(transport)
	renewed := make(chan struct{})
	r.work(worker.Options{}, func(ctx context.Context, in number) (number, error) {
		worker.Logger(ctx).Info("enormous")
		worker.Logger(ctx).Info("small")
		err := worker.Checkpoint(ctx, "enormous")
		select {
		case <-renewed:
		case <-ctx.Done():
		}
		return in, err
	})
	id := r.start(1)
	r.eventually("a heartbeat gets through", func() bool { return transport.beats.Load() > 0 })
	close(renewed)
	r.result(id)
	logs, err := r.Logs(t.Context(), r.tasks(id)[0].TaskID)
	if r.ok(err); len(logs) != 2 || !strings.Contains(logs[0].Log, "refused") || !strings.Contains(logs[1].Log, "small") {
		t.Errorf("want the refusal and the next line, got %+v", logs)
	}
}

// lostRoute answers the first heartbeat as a proxy does that knows no server.
type lostRoute struct{ censor }

func (l *lostRoute) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.HasSuffix(request.URL.Path, "/heartbeat") && l.beats.CompareAndSwap(0, 1) {
		return &http.Response{StatusCode: http.StatusNotFound, Body: io.NopCloser(strings.NewReader("404 page not found"))}, nil
	}
	return l.censor.RoundTrip(request)
}

func TestAProxysNotFoundDoesNotRevokeATask(t *testing.T) {
	transport := new(lostRoute)
	r := newRig(t).through(transport)
	r.work(worker.Options{}, func(ctx context.Context, in number) (number, error) {
		err := worker.Checkpoint(ctx, "halfway")
		for transport.beats.Load() < 2 && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if cause := context.Cause(ctx); cause != nil {
			t.Errorf("the function was cancelled: %v", cause)
		}
		return in, err
	})
	if got := r.result(r.start(7)); got != 7 {
		t.Errorf("the result is %d", got)
	}
}
