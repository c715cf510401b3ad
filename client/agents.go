package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/model"
)

// CompileAgent returns the definition that an agent's config stands for, and stores nothing.
func (c *Client) CompileAgent(ctx context.Context, config model.Object) (model.CompiledAgent, error) {
	return fetch[model.CompiledAgent](ctx, c, call{method: http.MethodPost, path: path("agent", "compile"), body: model.AgentRequest{AgentConfig: config}})
}

// DeployAgent registers an agent, or replaces the one of its name.
func (c *Client) DeployAgent(ctx context.Context, config model.Object) (model.AgentReceipt, error) {
	return fetch[model.AgentReceipt](ctx, c, call{method: http.MethodPost, path: path("agent", "deploy"), body: model.AgentRequest{AgentConfig: config}})
}

// Agents lists the deployed agents.
func (c *Client) Agents(ctx context.Context) ([]model.AgentSummary, error) {
	return get[[]model.AgentSummary](ctx, c, nil, "agent", "list")
}

// Agent returns the config of a deployed agent.
func (c *Client) Agent(ctx context.Context, name string) (model.Object, error) {
	return getNamed[model.Object](ctx, c, nil, "agent", name)
}

// DeleteAgent removes an agent's latest version. Its runs go on.
func (c *Client) DeleteAgent(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("agent", name), repeat: ifUnsent})
}

// StartAgent starts a run, whose id is the receipt's ExecutionID. It is a run like any other, for [Client.Await] and the rest.
func (c *Client) StartAgent(ctx context.Context, request model.AgentRequest) (model.AgentReceipt, error) {
	start := call{method: http.MethodPost, path: path("agent", "start"), body: request}
	if request.IdempotencyKey == "" {
		start.repeat = ifUnsent
	}
	return fetch[model.AgentReceipt](ctx, c, start)
}

// AgentStatus says how an agent's run stands, and what it waits for.
func (c *Client) AgentStatus(ctx context.Context, id string) (model.AgentStatus, error) {
	return get[model.AgentStatus](ctx, c, nil, "agent", id, "status")
}

// RespondToAgent answers the task that a run waits at. An approval takes {"approved": true} or false, and a reason.
// With the taskID of the [model.PendingTool] that was seen, the answer cannot reach a later question; "" means the first that is open.
func (c *Client) RespondToAgent(ctx context.Context, id, taskID string, answer any) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("agent", id, "respond"), query: url.Values{"taskId": {taskID}}, body: answer, repeat: ifUnsent})
}

// SignalAgent shows the model a message in its next turn.
func (c *Client) SignalAgent(ctx context.Context, id, message string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("agent", id, "signal"), body: model.AgentSignal{Message: message}})
}

// StopAgent ends an agent's loop after its present turn.
func (c *Client) StopAgent(ctx context.Context, id string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("agent", id, "stop")})
}

// AgentEvents yields a run's events after an id, or all for 0, until the run has ended. It connects again if it is cut off,
// and ends after any error that it yields.
func (c *Client) AgentEvents(ctx context.Context, id string, after int64) iter.Seq2[model.AgentEvent, error] {
	return func(yield func(model.AgentEvent, error) bool) {
		stream, last := call{method: http.MethodGet, path: path("agent", "stream", id)}, after
		for failures, heard := 0, time.Now(); ; failures++ {
			err := c.readEvents(ctx, stream, last, func(event *model.AgentEvent) bool {
				if failures, heard = 0, time.Now(); event == nil {
					return true
				}
				last = max(last, event.ID)
				return yield(*event, nil)
			})
			if err == nil {
				return
			}
			if !stream.mayRepeat(err) || time.Since(heard) >= c.retryFor || !backoff.Sleep(ctx, retries.Jittered(failures)) {
				yield(model.AgentEvent{}, fmt.Errorf("%s: %w", stream, errors.Join(err, ctx.Err())))
				return
			}
		}
	}
}

// readEvents gives each event to take, and nil for any other line, until that returns false or the server ends the stream.
func (c *Client) readEvents(ctx context.Context, stream call, after int64, take func(*model.AgentEvent) bool) error {
	address, _, err := stream.encode(c.api)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, stream.method, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Last-Event-ID", strconv.FormatInt(after, 10))
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return unanswered(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body) // the status says enough without it
		return refusal(response, body)
	}
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unanswered(ctx, err)
		}
		var event *model.AgentEvent
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			if err := json.Unmarshal(data, &event); err != nil {
				return fmt.Errorf("read an event: %w", err)
			}
		}
		if !take(event) {
			return nil
		}
	}
}
