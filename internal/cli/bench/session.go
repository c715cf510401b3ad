package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/cli/connect"
)

const (
	// MaxAtOnce bounds a Spec's InFlight and Workers, each of which takes a connection.
	MaxAtOnce = 10_000

	// writeGrace lets a write finish, since one that is cut short may take effect unnoticed.
	writeGrace = 10 * time.Second
	bulkLimit  = 1000
	owner      = "bench@example.com" // Conductor refuses a definition without one
)

type object = map[string]any

// Session is a series of measurements on one server, and what they have created there. It is for one goroutine.
type Session struct {
	// Prefix starts the name of every definition, handler and queue of the session.
	Prefix string

	server *connect.Server
	trials int
	// asker is the first workflow of events, once that is prepared.
	asker     string
	workflows []string
	// created holds the paths at which definitions and handlers are deleted.
	created [][]string
}

// NewSession readies the client for load. It calls nothing yet.
func NewSession(server *connect.Server) *Session {
	server.Transport.MaxIdleConns, server.Transport.MaxIdleConnsPerHost, server.Transport.DisableCompression = 2*MaxAtOnce, 2*MaxAtOnce, true
	return &Session{Prefix: "bench_" + strings.ToLower(rand.Text()[:8]), server: server}
}

// get takes an empty reply for an empty list, as Conductor means it.
func (s *Session) get(ctx context.Context, reply any, query url.Values, path ...string) error {
	body, err := s.server.Send(ctx, connect.Request{Method: http.MethodGet, Path: path, Query: query})
	if err != nil || len(body) == 0 {
		return err
	}
	// Looking for repeated names is most of the cost of skipping a field.
	if err := json.Unmarshal(body, reply, jsontext.AllowDuplicateNames(true)); err != nil {
		return fmt.Errorf("read the reply to GET /api/%s: %w", strings.Join(path, "/"), err)
	}
	return nil
}

func (s *Session) send(ctx context.Context, method string, body any, path ...string) error {
	_, err := s.server.Send(ctx, connect.Request{Method: method, Path: path, Body: body})
	return err
}

func (s *Session) defineTask(ctx context.Context, name string) error {
	definition := object{
		"name": name, "ownerEmail": owner, "retryCount": 3, "retryDelaySeconds": 1, "responseTimeoutSeconds": 600, "timeoutSeconds": 3600,
	}
	if err := s.send(ctx, http.MethodPost, []object{definition}, "metadata", "taskdefs"); err != nil {
		return err
	}
	s.created = append(s.created, []string{"metadata", "taskdefs", name})
	return nil
}

// defineWorkflow takes an expression for the output n.
func (s *Session) defineWorkflow(ctx context.Context, name, output string, tasks ...object) error {
	definition := object{
		"name": name, "version": 1, "schemaVersion": 2, "ownerEmail": owner, "tasks": tasks, "outputParameters": object{"n": output},
	}
	if err := s.send(ctx, http.MethodPost, definition, "metadata", "workflow"); err != nil {
		return err
	}
	s.workflows, s.created = append(s.workflows, name), append(s.created, []string{"metadata", "workflow", name, "1"})
	return nil
}

// Used reports whether the session has created anything on the server.
func (s *Session) Used() bool { return len(s.created) > 0 }

// Close terminates the session's open runs, and deletes its handlers and definitions. Ended runs stay.
// It tells terminated, unless that is nil, how many runs it has ended so far.
func (s *Session) Close(ctx context.Context, terminated func(count int)) error {
	defer s.server.Close()
	count := 0
	for _, workflow := range s.workflows {
		err := s.terminate(ctx, workflow, func(more int) {
			count += more
			if terminated != nil {
				terminated(count)
			}
		})
		if err != nil {
			return fmt.Errorf("terminate the runs of %s: %w", workflow, err)
		}
	}
	for _, path := range slices.Backward(s.created) {
		if err := s.send(ctx, http.MethodDelete, nil, path...); err != nil {
			return fmt.Errorf("delete %s: %w", strings.Join(path, "/"), err)
		}
	}
	return nil
}

// terminate lists again until nothing is open, since a server may cap the list.
func (s *Session) terminate(ctx context.Context, workflow string, ended func(count int)) error {
	for previous := []string(nil); ; {
		var open []string
		if err := s.get(ctx, &open, url.Values{"version": {"1"}}, "workflow", "running", workflow); err != nil || len(open) == 0 {
			return err
		}
		if slices.Equal(open, previous) {
			return errors.New("they stay open")
		}
		for ids := range slices.Chunk(open, bulkLimit) {
			if err := s.send(ctx, http.MethodPost, ids, "workflow", "bulk", "terminate"); err != nil {
				return err
			}
			ended(len(ids))
		}
		previous = open
	}
}
