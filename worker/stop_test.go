package worker_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/worker"
)

// distant is a server with one task, which takes a second over each call.
type distant struct{ claimed, completed atomic.Bool }

func (d *distant) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case <-time.After(time.Second):
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	reply := ""
	switch path := request.URL.Path; {
	case path == "/api/tasks/exchange" && !d.claimed.Swap(true):
		reply = `{"tasks":[{"taskId":"t","taskType":"chatty","workflowInstanceId":"w","inputData":{}}]}`
	case strings.HasSuffix(path, "/heartbeat"):
		reply = `{"continue":true}`
	case path == "/api/tasks":
		result, _ := io.ReadAll(request.Body)
		d.completed.Store(strings.Contains(string(result), "COMPLETED"))
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(reply))}, nil
}

func TestALongLogDoesNotCostAStoppingWorkerItsResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(distant)
		c, err := client.New("http://server.test", client.WithTransport(server))
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		w := worker.New(c, worker.Options{Logger: slog.New(slog.DiscardHandler)})
		worker.Handle(w, "chatty", func(ctx context.Context, in struct{}) (struct{}, error) {
			for line := range 100 {
				worker.Logger(ctx).Info("working", "line", line)
			}
			stop()
			<-ctx.Done()
			return in, nil
		})
		if err := w.Run(ctx); err != nil || !server.completed.Load() {
			t.Errorf("the worker ended with %v; the server has the result: %t", err, server.completed.Load())
		}
	})
}
