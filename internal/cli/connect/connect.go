// Package connect sets up the public client for a command, from its flags. It also words the client's errors for a terminal.
package connect

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// Server is a client that tries each call once. The server may be Attacca or Conductor.
type Server struct {
	*client.Client
	// Address has no /api, and no password.
	Address   string
	Transport *http.Transport
}

// Connections is how many requests a command may have under way without connecting again and again.
const Connections = 8

// To takes an address, which may have /api at its end and may lack http://.
func To(address string) (*Server, error) {
	server := new(Server)
	return server, server.UnmarshalText([]byte(address))
}

// UnmarshalText lets a flag's value be a Server.
func (s *Server) UnmarshalText(text []byte) (err error) {
	address := string(text)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	s.Transport = http.DefaultTransport.(*http.Transport).Clone()
	s.Transport.MaxIdleConnsPerHost = Connections
	if s.Client, err = client.New(address, client.WithTransport(s.Transport), client.WithRetryFor(0)); err != nil {
		return errors.New(after(err, client.ErrInvalid))
	}
	root, _ := url.Parse(address) // the client has accepted it
	root.Path, root.RawPath = strings.TrimSuffix(strings.TrimRight(root.Path, "/"), "/api"), ""
	s.Address = root.Redacted()
	return nil
}

var namespaceInAddress = regexp.MustCompile(`/ns/([^/]+)$`)

// NamedNamespace returns the namespace that the address names, if any.
func (s *Server) NamedNamespace() string {
	if match := namespaceInAddress.FindStringSubmatch(s.Address); match != nil {
		return match[1]
	}
	return ""
}

// Root returns the address without a namespace.
func (s *Server) Root() string { return namespaceInAddress.ReplaceAllString(s.Address, "") }

// Enter has the calls made in a namespace. The address then names it, and so does every hint that quotes the address.
func (s *Server) Enter(namespace string) {
	client.WithNamespace(namespace)(s.Client)
	s.Address = s.Root() + "/ns/" + namespace
}

// Request is a call that no method of the client makes as the user typed it. Those methods have fewer options, give a start
// or a signal an id of their own, and spell a payload's JSON anew. The segments of Path come after /api.
type Request struct {
	Method string
	Path   []string
	Query  url.Values
	Body   any
}

// Send returns the body of the reply.
func (s *Server) Send(ctx context.Context, request Request) (reply []byte, err error) {
	var body []byte
	if request.Body != nil {
		if body, err = wire.Encode(request.Body); err != nil {
			return nil, err
		}
	}
	reply, err = s.Do(ctx, request.Method, request.Path, request.Query, body)
	return reply, s.Reword(ctx, err)
}

// Ask decodes the reply, as leniently as a server reads a request.
func (s *Server) Ask(ctx context.Context, reply any, request Request) error {
	body, err := s.Send(ctx, request)
	if err != nil {
		return err
	}
	if err := wire.DecodeStored(body, reply); err != nil {
		return fmt.Errorf("%s/api/%s %s: %w", s.Address, strings.Join(request.Path, "/"), notAServer, err)
	}
	return nil
}

const notAServer = "does not answer as a workflow server does"

// NotEmpty refuses the nil that the client makes of an empty reply.
func NotEmpty[T any](reply *T, err error) (*T, error) {
	if reply == nil && err == nil {
		return nil, errors.New("the server " + notAServer + ": its reply is empty")
	}
	return reply, err
}

// reworded is an error of the client under another text.
type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

// Reword drops the route from an error of the client, and names the server if that did not answer. Other errors stay as they are.
func (s *Server) Reword(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*client.Error](err)
	distrust, distrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil || errors.As(err, new(reworded)):
		return err
	case refused && refusal.Foreign:
		method, rest, _ := strings.Cut(err.Error(), " ")
		return reworded{method + " " + s.Address + "/api" + strings.Replace(rest, ": status ", " answered ", 1), err}
	case refused:
		return reworded{refusal.Error(), err}
	case distrusted:
		return reworded{"no answer from " + s.Address + ": " + distrust.Error(), err}
	case errors.Is(err, client.ErrUnavailable):
		return reworded{"no answer from " + s.Address + ": " + after(err, client.ErrUnavailable), err}
	case errors.Is(err, client.ErrInvalid):
		return reworded{after(err, client.ErrInvalid), err}
	case errors.As(err, new(*json.SyntaxError)):
		return reworded{s.Address + " " + notAServer + ": " + err.Error(), err}
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		return context.Cause(ctx)
	}
	return err
}

// after returns what an error says after naming its kind.
func after(err, kind error) string {
	_, text, _ := strings.Cut(err.Error(), kind.Error()+": ")
	return text
}
