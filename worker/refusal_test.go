package worker_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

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
	if text, _ := io.ReadAll(body); bytes.Contains(text, []byte("enormous")) {
		return &http.Response{StatusCode: http.StatusRequestEntityTooLarge, Body: http.NoBody}, nil
	}
	if strings.HasSuffix(request.URL.Path, "/heartbeat") {
		c.beats.Add(1)
	}
	request.Close = true // so that no connection outlasts the test
	return http.DefaultTransport.RoundTrip(request)
}

func TestARefusedCheckpointOrLineHoldsUpNeitherLeaseNorLog(t *testing.T) {
	r, transport := newRig(t), new(censor)
	var err error
	r.Client, err = client.New(r.server.URL, client.WithTransport(transport))
	r.ok(err)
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
