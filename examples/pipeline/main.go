// Pipeline prepares 200 MB of a sensor's readings for a model, as a DAG that passes files, and hears of the end through a callback.
// It needs a server on the same machine:
//
//	go run ./examples/pipeline
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// The limits load beside the readings, and only drop_outliers waits for both.
var pipeline = client.Workflow{
	Name: "prepare_sensor",
	Steps: []client.Step{client.DAG("prepare",
		client.Task("load").With("sensor", client.Input("sensor")).With("megabytes", client.Input("megabytes")),
		client.Task("load_limits").With("sensor", client.Input("sensor")),
		client.Task("fill_gaps").After("load").With("table", client.Output("load", "table")),
		client.Task("drop_outliers").After("fill_gaps", "load_limits").
			With("table", client.Output("fill_gaps", "table")).With("limits", client.Output("load_limits", "")),
		client.Task("normalise").After("drop_outliers").
			With("table", client.Output("drop_outliers", "table")).With("limits", client.Output("drop_outliers", "limits")),
		client.Task("store").After("normalise").
			With("sensor", client.Input("sensor")).With("table", client.Output("normalise", "table")),
	)},
	Output: map[string]any{"rows": client.Output("store", "rows")},
}

func main() {
	server := flag.String("server", cmp.Or(os.Getenv("ATTACCA_SERVER"), "http://127.0.0.1:8080"), "the server's address")
	megabytes := flag.Int("megabytes", 200, "the size of the table")
	flag.Parse()
	if err := run(context.Background(), *server, *megabytes); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, server string, megabytes int) error {
	c, err := client.New(server, client.WithKey(os.Getenv("ATTACCA_KEY")))
	if err != nil {
		return err
	}
	defer c.Close()
	def, err := pipeline.Build()
	if err != nil {
		return err
	}
	w := worker.New(c, worker.Options{})
	worker.Handle(w, "load", load)
	worker.Handle(w, "load_limits", loadLimits)
	worker.Handle(w, "fill_gaps", fillGaps)
	worker.Handle(w, "drop_outliers", dropOutliers)
	worker.Handle(w, "normalise", normalise)
	worker.Handle(w, "store", store)

	// This program starts a run before its worker is up, so it registers what that run needs itself.
	wanted := client.Definitions{Workflows: []*model.WorkflowDef{def}}
	for _, task := range def.Tasks[0].Tasks {
		wanted.Tasks = append(wanted.Tasks, worker.NewTaskDef(task.Name))
	}
	if err := c.Ensure(ctx, wanted); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	url, closeReceiver, err := receive(ctx, c, func(ending model.CallbackBody) {
		fmt.Println("callback:", ending.WorkflowName, ending.Status, string(ending.Output))
		stop()
	})
	if err != nil {
		return err
	}
	defer closeReceiver()
	input := fmt.Appendf(nil, `{"sensor":"boiler-7","megabytes":%d}`, megabytes)
	start := model.StartWorkflowRequest{Name: def.Name, Input: input, Callbacks: []model.Callback{{URL: url}}}
	if _, err := c.StartWith(ctx, start); err != nil {
		return err
	}
	return w.Run(ctx)
}

// receive listens for callbacks, and passes on those that the server has signed, once for each id.
func receive(ctx context.Context, c *client.Client, ended func(model.CallbackBody)) (url string, stop func(), err error) {
	secret, err := c.WebhookSecret(ctx)
	if err != nil {
		return "", nil, err
	}
	signature, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	var seen sync.Map
	receiver := &http.Server{ReadTimeout: time.Minute, Handler: http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		var ending model.CallbackBody
		body, err := io.ReadAll(request.Body)
		if err != nil || signature.Verify(body, request.Header) != nil || json.Unmarshal(body, &ending) != nil {
			reply.WriteHeader(http.StatusBadRequest)
		} else if _, repeated := seen.LoadOrStore(request.Header.Get("webhook-id"), true); !repeated {
			ended(ending)
		}
	})}
	go func() { _ = receiver.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = receiver.Shutdown(context.WithoutCancel(ctx)) }, nil
}
