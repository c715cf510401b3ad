package client

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

// scripted answers with each status in turn and then with 200, and sends on the bodies that it gets.
func scripted(t *testing.T, statuses ...int) (*Client, chan string) {
	bodies := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bodies <- string(body); len(bodies) <= len(statuses) {
			w.WriteHeader(statuses[len(bodies)-1])
		}
	}))
	t.Cleanup(server.Close)
	c, err := New(server.URL + "/api/")
	if err != nil {
		t.Fatal(err)
	}
	return c, bodies
}

func TestOnlyACallThatCannotTakeEffectTwiceIsRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		call     func(*Client, context.Context) error
		requests int
	}{
		"terminate": {func(c *Client, ctx context.Context) error { return c.Terminate(ctx, "id", "") }, 3},
		"retry":     {func(c *Client, ctx context.Context) error { return c.Retry(ctx, "id") }, 1},
		"result": {func(c *Client, ctx context.Context) error {
			return c.Update(ctx, model.TaskResult{Status: model.TaskCompleted})
		}, 3},
		"hand back": {func(c *Client, ctx context.Context) error {
			return c.Update(ctx, model.TaskResult{Status: model.TaskInProgress})
		}, 1},
	} {
		c, bodies := scripted(t, http.StatusServiceUnavailable, http.StatusBadGateway)
		if err := test.call(c, t.Context()); len(bodies) != test.requests || errors.Is(err, ErrUnavailable) != (test.requests == 1) {
			t.Errorf("%s: got %v after %d requests, want %d", name, err, len(bodies), test.requests)
		}
	}
}

func TestARepeatedStartKeepsItsIdempotencyKey(t *testing.T) {
	c, bodies := scripted(t, http.StatusGatewayTimeout)
	for range 2 {
		if _, err := c.Start(t.Context(), "flow", nil); err != nil {
			t.Fatal(err)
		}
	}
	if sent := []string{<-bodies, <-bodies, <-bodies}; len(slices.Compact(sent)) != 2 || sent[0] == sent[1] {
		t.Errorf("want one key for each call, got %q", sent)
	}
}

func TestStatusesBecomeKindsOfError(t *testing.T) {
	for status, want := range map[int]error{400: ErrInvalid, 404: ErrNotFound, 409: ErrConflict, 413: ErrTooLarge} {
		c, bodies := scripted(t, status)
		if err := c.Pause(t.Context(), "id"); !errors.Is(err, want) || len(bodies) != 1 {
			t.Errorf("%d gave %v after %d requests", status, err, len(bodies))
		}
	}
}

func TestACertificateThatIsNotTrustedEndsAWait(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	c, err := New(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	if err := c.Await(t.Context(), "id", nil); !errors.As(err, new(*tls.CertificateVerificationError)) || errors.Is(err, ErrUnavailable) {
		t.Errorf("the wait ended with %v", err)
	}
}
