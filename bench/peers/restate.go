package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	restate "github.com/restatedev/sdk-go"
	"github.com/restatedev/sdk-go/ingress"
	"github.com/restatedev/sdk-go/server"

	"github.com/attacca-engine/attacca/bench/steps"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/cli/bench"
)

// serveRestate starts the endpoint that Restate calls. A step that is a call can run on any machine, as a worker's task can.
func serveRestate(calls bool) (*httptest.Server, error) {
	workflow := func(ctx restate.WorkflowContext, input steps.Input) (n int, err error) {
		n = input.N
		for range steps.Count {
			if calls {
				n, err = restate.Service[int](ctx, "Step", "Add").Request(n)
			} else {
				n, err = restate.Run(ctx, func(restate.RunContext) (int, error) { return n + 1, nil })
			}
			if err != nil {
				return 0, err
			}
		}
		return n, nil
	}
	add := func(_ restate.Context, n int) (int, error) { return n + 1, nil }
	handler, err := server.NewRestate().WithLogger(slog.DiscardHandler, true).
		Bind(restate.NewWorkflow("Steps").Handler("Run", restate.NewWorkflowHandler(workflow))).
		Bind(restate.NewService("Step").Handler("Add", restate.NewServiceHandler(add))).Handler()
	if err != nil {
		return nil, err
	}
	endpoint := httptest.NewUnstartedServer(handler)
	endpoint.Config.Protocols = new(http.Protocols)
	endpoint.Config.Protocols.SetUnencryptedHTTP2(true)
	endpoint.Start()
	return endpoint, nil
}

// onRestate leaves its endpoint to end with the process, since Restate keeps connections to it open.
func onRestate(ctx context.Context, admin string, calls bool, spec bench.Spec) (bench.Result, error) {
	endpoint, err := serveRestate(calls)
	if err != nil {
		return bench.Result{}, err
	}
	var about struct {
		Ingress string `json:"ingress_endpoint"`
	}
	if err := ask(ctx, http.MethodGet, admin+"/version", "", &about); err != nil {
		return bench.Result{}, err
	}
	if err := ask(ctx, http.MethodPost, admin+"/deployments", fmt.Sprintf(`{"uri": %q}`, endpoint.URL), new(any)); err != nil {
		return bench.Result{}, err
	}
	pooled := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: spec.InFlight}}
	client := ingress.NewClient(strings.TrimSuffix(about.Ingress, "/"), ingress.WithHttpClient(pooled))
	run := func(ctx context.Context, input steps.Input) (int, error) {
		return ingress.Workflow[steps.Input, int](client, "Steps", rand.Text(), "Run").Request(ctx, input)
	}
	// A new server answers before its partitions have leaders and its ingress knows the workflow. These runs reach them all.
	for done, began := 0, time.Now(); done < 100; {
		if _, err := run(ctx, steps.Input{}); err == nil {
			done++
		} else if time.Since(began) > time.Minute || !backoff.Sleep(ctx, 100*time.Millisecond) {
			return bench.Result{}, err
		}
	}
	return steps.Measure(ctx, spec, run)
}

func ask(ctx context.Context, method, url, body string, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, data)
	}
	return json.Unmarshal(data, reply)
}
