// Package mcp is the call of LIST_MCP_TOOLS and CALL_MCP_TOOL, over the Model Context Protocol's streamable HTTP.
//
// Each attempt has a session of its own, so that no task sees another's state and a node keeps nothing between them.
// An attempt sends its tool call at most once, unless the server has certainly not run it.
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

var errNoAnswer = fmt.Errorf("the server has not answered in %v", replyTimeout)

// Call implements task.Call.
type Call struct {
	transport func() *outbound.Transport
	// version is this program's, which the handshake tells.
	version string
	pauses  backoff.Policy
}

// New returns the Call of both types.
func New(rules outbound.Rules, version string) *Call {
	return &Call{version: version, pauses: backoff.Policy{First: time.Second, Longest: 4 * time.Second}, transport: sync.OnceValue(func() *outbound.Transport {
		return rules.Guard(&http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: connectTimeout,
			// A tool call is not repeated, so it must not meet a connection that the server is about to close.
			IdleConnTimeout: time.Second, MaxIdleConnsPerHost: 64, MaxResponseHeaderBytes: 1 << 20,
		}, connectTimeout)
	})}
}

// Run lists a server's tools, or calls one.
func (c *Call) Run(ctx context.Context, request task.Request) task.Result {
	in, err := parseInput(request.Input, request.Task.Type == model.TypeCallMCPTool)
	if err != nil {
		return task.Refuse("Invalid MCP task input: " + err.Error())
	}
	// A claim that lapsed leaves its attempt in doubt: its node may have died after it sent the call.
	interrupted := request.Interrupted()
	for repeats := 0; ; repeats++ {
		link := newLink(c.transport(), in)
		output, err := c.converse(ctx, link, in, interrupted)
		if err == nil {
			return task.Result{Output: output}
		}
		seen := link.seen()
		if seen.passing && !seen.mayHaveRun && repeats < maxRepeats &&
			backoff.Sleep(ctx, min(cmp.Or(seen.retryAfter, c.pauses.Delay(repeats)), maxRetryAfter)) {
			continue
		}
		reason := fmt.Sprintf("MCP server %s: %.*s", in.server.Host, maxReasonRunes, request.Redact(err.Error()))
		return task.Result{
			Failed: true, Terminal: errors.Is(err, errInterrupted), InDoubt: seen.mayHaveRun, Reason: strings.ToValidUTF8(reason, "\uFFFD"),
		}
	}
}

// converse opens a session, makes the task's requests in it, and returns the task's output.
func (c *Call) converse(ctx context.Context, link *link, in input, interrupted bool) (output []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errNoAnswer)
	defer cancel()
	s, err := open(ctx, link, c.version)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if in.tool == "" {
		return listTools(ctx, s)
	}
	if interrupted && !in.idempotent {
		if err := checkRepeatable(ctx, s, in.tool); err != nil {
			return nil, err
		}
	}
	return callTool(ctx, s, in)
}
