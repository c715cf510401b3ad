package cli

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/base/certs"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

// target is the flags of every command that talks to a server.
type target struct {
	Server    connect.Server `env:"ATTACCA_SERVER" default:"http://127.0.0.1:8080" help:"The server's address, with or without /api."`
	Namespace string         `env:"ATTACCA_NAMESPACE" placeholder:"NAME" nonempty:"" help:"The namespace to work in. By default that of the address, or the key's only one, or default."`
	credentials
	JSON bool `help:"Print JSON."`
}

// credentials are how a command proves itself to a server, and checks that server.
type credentials struct {
	Key string `env:"ATTACCA_KEY" placeholder:"KEY" help:"The secret of an access key. Prefer the variable, since flags show in the process list."`
	CA  string `name:"ca" env:"ATTACCA_CA" placeholder:"FILE" predictor:"file" help:"Check an https server against these PEM certificates, not the system's."`
}

// giveTo prefers a key to what attacca login has kept.
func (c credentials) giveTo(server *connect.Server) error {
	if err := c.trust(server); err != nil {
		return err
	}
	if c.Key == "" {
		return c.useLogin(server)
	}
	client.WithKey(c.Key)(server.Client)
	return nil
}

func (c credentials) trust(server *connect.Server) error {
	if c.CA == "" {
		return nil
	}
	roots := x509.NewCertPool()
	if err := certs.Add(roots, c.CA); err != nil {
		return fmt.Errorf("--ca: %w", err)
	}
	server.Transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return nil
}

// AfterApply is kong's hook, called once the flags are read.
// An address that is typed with a namespace beats the variable.
func (t *target) AfterApply(ctx *kong.Context) error {
	named := t.Server.NamedNamespace()
	switch {
	case t.Namespace == "", named != "" && typed(ctx, "server") && !typed(ctx, "namespace"):
	case !namespace.ValidName(t.Namespace):
		return errors.New("--namespace " + namespace.NameRule)
	case named != "" && named != t.Namespace && typed(ctx, "server") == typed(ctx, "namespace"):
		return fmt.Errorf("--server names the namespace %s, and --namespace %s: give one", named, t.Namespace)
	default:
		t.Server.Enter(t.Namespace)
	}
	return t.giveTo(&t.Server)
}

// AfterRun is kong's hook too. A connection that was opened and never used would hold up the server's shutdown.
func (t *target) AfterRun() error {
	t.Server.Close()
	return nil
}

// reword is given what the command returns, so that a command can return the client's errors as they are.
func (t *target) reword(ctx context.Context, err error) error { return t.Server.Reword(ctx, err) }

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// each goes on past a run that refuses, and fails if any did. Past is the verb for the report.
func (t *target) each(ctx context.Context, ids []string, out *terminal.Output, past string, act func(ctx context.Context, id string) error) error {
	result := model.BulkResponse{BulkErrorResults: map[string]string{}}
	var failures []error
	for _, id := range ids {
		if err := t.reword(ctx, act(ctx, id)); err != nil {
			result.BulkErrorResults[id] = err.Error()
			failures = append(failures, fmt.Errorf("%s: %w", id, err))
			continue
		}
		result.BulkSuccessfulResults = append(result.BulkSuccessfulResults, id)
		if !t.JSON {
			out.Line("%s %s", past, id)
		}
	}
	if t.JSON {
		out.JSON(result)
	}
	return errors.Join(failures...)
}

// severalRuns is the arguments of a command that does the same to each of some runs.
type severalRuns struct {
	IDs []string `arg:"" name:"id" help:"The ids of runs."`
	target
}

// call makes the same request of each run, at /workflow/ID and then the rest of the path.
func (s *severalRuns) call(ctx context.Context, out *terminal.Output, past, method string, query url.Values, rest ...string) error {
	return s.each(ctx, s.IDs, out, past, func(ctx context.Context, id string) error {
		_, err := s.Server.Send(ctx, connect.Request{Method: method, Path: append([]string{"workflow", id}, rest...), Query: query})
		return err
	})
}

func switchParameter(name string, on bool) url.Values {
	return url.Values{name: {strconv.FormatBool(on)}}
}
