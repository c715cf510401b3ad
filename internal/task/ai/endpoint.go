package ai

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/task/spool"
)

// anthropicVersion is the version of the Messages protocol that is spoken.
const anthropicVersion = "2023-06-01"

// Endpoint is a provider at one address, with the key that may go there. It serves one call.
// A large reply counts against the node's memory until the next request, a Release, or the end of that call's context.
type Endpoint struct {
	// Name is in lower case. Preset is the name of the preset that it is or follows, if any.
	Name, Preset string
	Protocol     Protocol

	root           *url.URL
	key, keyHeader string
	// chosen is false for a preset's own address.
	chosen bool
	client *client
	share  *spool.Share
}

// Release says that the last reply is no longer in use.
func (e *Endpoint) Release() { e.share.Release() }

// Post sends a value as JSON to a path such as /embeddings, which follows the protocol's version and must be escaped.
// A status other than 2xx is a *StatusError. No error holds the key.
func (e *Endpoint) Post(ctx context.Context, path string, body any) (Reply, error) {
	data, err := wire.Encode(body)
	if err != nil {
		return Reply{}, err
	}
	header := e.header()
	header.Set("Content-Type", "application/json")
	reply, err := e.client.repeat(ctx, request{method: http.MethodPost, url: e.root.JoinPath(path), header: header, body: data, key: e.key, share: e.share})
	if _, answered := errors.AsType[*StatusError](err); answered {
		return reply, fmt.Errorf("the provider %s answered %w", e.Name, err)
	} else if err != nil {
		return reply, fmt.Errorf("call the provider %s: %w", e.Name, err)
	}
	return reply, nil
}

// Exchange is Post for a reply in JSON, which it decodes.
func (e *Endpoint) Exchange(ctx context.Context, path string, body, into any) error {
	reply, err := e.Post(ctx, path, body)
	if err != nil {
		return err
	}
	if err := wire.Decode(reply.Body, into); err != nil {
		return fmt.Errorf("read the reply of the provider %s: %s", e.Name, e.Redact(err.Error()))
	}
	return nil
}

// Redact hides the key in a text, and whatever in the address may be one.
func (e *Endpoint) Redact(text string) string { return withoutCredentials(text, e.key, e.root) }

func withoutCredentials(text, key string, address *url.URL) string {
	credentials := []string{key}
	if user := address.User; user != nil {
		password, _ := user.Password()
		credentials = append(credentials, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)), password)
	}
	const shortest = 8 // less is a setting, and would match by chance
	for name, values := range address.Query() {
		if name != "api-version" && len(values[0]) >= shortest {
			credentials = append(credentials, values[0], url.QueryEscape(values[0]))
		}
	}
	for _, credential := range credentials {
		if credential != "" {
			text = strings.ReplaceAll(text, credential, "***")
		}
	}
	return text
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
func (e *Endpoint) Fetch(ctx context.Context, address string) (Reply, error) {
	u, err := url.Parse(address)
	if err != nil {
		return Reply{}, errors.New("it is no valid URL")
	}
	return e.client.repeat(ctx, request{method: http.MethodGet, url: u, header: http.Header{}, share: e.share})
}
