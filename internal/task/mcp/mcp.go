// Package mcp is the call of LIST_MCP_TOOLS and CALL_MCP_TOOL, over the Model Context Protocol's streamable HTTP.
//
// Each attempt has a session of its own, so that no task sees another's state and a node keeps nothing between them.
// A task sends its tool call at most once, unless the server has certainly not run it, or a second run does no harm.
// The intent that it stores first tells any later claim or retry.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/task/spool"
	"github.com/attacca-engine/attacca/model"
)

const (
	connectTimeout = time.Minute
	replyTimeout   = 10 * time.Minute
	maxReplyBytes  = 10 << 20
	maxReplyDepth  = 32
	maxRepeats     = 3
	maxRetryAfter  = 30 * time.Second
	maxReasonRunes = 2000
)

var (
	errNoAnswer = fmt.Errorf("the server has not answered in %v", replyTimeout)
	errUnwanted = errors.New("the claim no longer stands")
	errNoIntent = errors.New("store the intent to call the tool")
)

const notRetried = ". The tool may have run, so the task is not retried; set its input idempotent to true if a second run does no harm"

// Call implements task.Call.
type Call struct {
	transport func() *outbound.Transport
	// version is this program's, which the handshake tells.
	version string
	pauses  backoff.Policy
	replies spool.Budget
}

// New returns the Call of both types.
func New(rules outbound.Rules, version string) *Call {
	transport := sync.OnceValue(func() *outbound.Transport {
		return rules.Guard(&http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: connectTimeout,
			// A tool call is not repeated, so it must not meet a connection that the server is about to close.
			IdleConnTimeout: time.Second, MaxIdleConnsPerHost: 64, MaxResponseHeaderBytes: 1 << 20,
		}, connectTimeout)
	})
	return &Call{transport: transport, version: version, pauses: backoff.Policy{First: time.Second, Longest: 4 * time.Second}, replies: spool.NewBudget()}
}

// Run lists a server's tools, or calls one.
func (c *Call) Run(ctx context.Context, request task.Request) task.Result {
	in, err := parseInput(request.Input, request.Task.Type == model.TypeCallMCPTool)
	if err != nil {
		return task.Refuse("Invalid MCP task input: " + err.Error())
	}
	if intent := request.Task.Intent; intent != nil && intent.Made { // the answer came too late for an earlier attempt
		output, err := request.Previous()
		if err != nil {
			return task.Result{Requeue: err}
		}
		return task.Result{Output: output.Bytes()}
	}
	share := c.replies.Share(ctx)
	for repeats := 0; ; repeats++ {
		link := newLink(c.transport(), share, in)
		result, err := c.converse(ctx, link, in, request)
		switch {
		case err == nil:
			return result
		case errors.Is(err, errUnwanted):
			return task.Result{Retry: true} // which ends with the claim
		case errors.Is(err, errNoIntent):
			return task.Result{Requeue: err}
		}
		share.Release()
		seen := link.seen()
		if seen.passing && !seen.mayHaveRun && repeats < maxRepeats &&
			backoff.Sleep(ctx, min(cmp.Or(seen.retryAfter, c.pauses.Delay(repeats)), maxRetryAfter)) {
			continue
		}
		reason := fmt.Sprintf("MCP server %s: %.*s", in.server.Host, maxReasonRunes, request.Redact(err.Error()))
		final := seen.mayHaveRun && !in.idempotent
		if final {
			reason += notRetried
		}
		return task.Result{
			Failed: true, Terminal: final || errors.Is(err, errInterrupted), InDoubt: seen.mayHaveRun || request.Task.Intent != nil,
			Reason: strings.ToValidUTF8(reason, "\uFFFD"),
		}
	}
}

// converse opens a session, and makes the task's requests in it.
func (c *Call) converse(ctx context.Context, link *link, in input, request task.Request) (task.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errNoAnswer)
	defer cancel()
	s, err := open(ctx, link, c.version)
	if err != nil {
		return task.Result{}, err
	}
	defer s.close()
	if in.tool == "" {
		return listTools(ctx, s)
	}
	if err := guard(ctx, s, in, request); err != nil {
		return task.Result{}, err
	}
	return callTool(ctx, s, in, request)
}

// guard fails if the tool must not be called now.
func guard(ctx context.Context, s *session, in input, request task.Request) error {
	switch {
	case in.idempotent:
		return nil
	case request.Task.Intent != nil:
		return checkRepeatable(ctx, s, in.tool)
	}
	if held, err := request.Intend("", nil); err != nil {
		return fmt.Errorf("%w: %w", errNoIntent, err)
	} else if !held {
		return errUnwanted
	}
	return nil
}
