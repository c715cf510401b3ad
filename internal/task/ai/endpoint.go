package ai

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// anthropicVersion is the version of the Messages protocol that is spoken.
const anthropicVersion = "2023-06-01"

// Endpoint is a provider at one address, with the key that may go there.
type Endpoint struct {
	// Name is in lower case. Preset is the name of the preset that it is or follows, if any.
	Name, Preset string
	Protocol     Protocol

	root           *url.URL
	key, keyHeader string
	// chosen is false for a preset's own address.
	chosen bool
	client *client
}

// Post sends a value as JSON to a path such as /embeddings, which follows the protocol's version and must be escaped.
// A status other than 2xx is a *StatusError. No error holds the key.
func (e *Endpoint) Post(ctx context.Context, path string, body any) (Reply, error) {
	data, err := wire.Encode(body)
	if err != nil {
		return Reply{}, err
	}
	header := e.header()
	header.Set("Content-Type", "application/json")
	reply, err := e.client.repeat(ctx, request{method: http.MethodPost, url: e.root.JoinPath(path), header: header, body: data, key: e.key})
	if _, answered := errors.AsType[*StatusError](err); answered {
		return reply, fmt.Errorf("the provider %s answered %w", e.Name, err)
	} else if err != nil {
		return reply, fmt.Errorf("call the provider %s: %w", e.Name, err)
	}
	return reply, nil
}

// Redact hides the key in a text.
func (e *Endpoint) Redact(text string) string { return withoutKey(text, e.key) }

func withoutKey(text, key string) string {
	if key == "" {
		return text
	}
	return strings.ReplaceAll(text, key, "***")
}

func (e *Endpoint) header() http.Header {
	header := http.Header{}
	if e.Protocol == Messages {
		header.Set("Anthropic-Version", anthropicVersion)
	}
	switch {
	case e.key == "":
	case e.keyHeader != "":
		header.Set(e.keyHeader, e.key)
	default:
		header.Set("Authorization", "Bearer "+e.key)
	}
	return header
}

// ModelPath returns the path of one of a Gemini model's methods, such as generateContent.
func ModelPath(model, method string) string {
	return "/models/" + url.PathEscape(strings.TrimPrefix(model, "models/")) + ":" + method
}

// Fetch gets an http or https URL under the outbound rules, with no key.
func (ps *Providers) Fetch(ctx context.Context, address string) (Reply, error) {
	u, err := url.Parse(address)
	if err != nil {
		return Reply{}, errors.New("it is no valid URL")
	}
	return ps.client.repeat(ctx, request{method: http.MethodGet, url: u, header: http.Header{}})
}
