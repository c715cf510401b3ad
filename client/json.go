package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/model"
)

// The busiest calls mostly carry payloads, which this library passes over several times as fast as encoding/json.
// Users' own types are always left to encoding/json.
var quickJSON = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(readPayload[model.Object]), json.UnmarshalFromFunc(readPayload[model.Raw]))),
)

// readPayload keeps the bytes as they are, since the server sends them compact.
func readPayload[T ~[]byte](decoder *jsontext.Decoder, into *T) error {
	value, err := decoder.ReadValue()
	*into = T(value.Clone())
	return err
}

// post is fetch with quickJSON, for a call that is tried once.
func post[T any](ctx context.Context, c *Client, body any, segments ...string) (reply T, err error) {
	encoded, err := json.Marshal(body, quickJSON)
	once := call{method: http.MethodPost, path: segments, body: encoded, repeat: never}
	if err != nil {
		return reply, fmt.Errorf("%s: %w", once, invalid("%w", err))
	}
	answer, err := c.send(ctx, once)
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(answer, &reply, quickJSON); err != nil {
		return reply, fmt.Errorf("read the reply to %s: %w", once, err)
	}
	return reply, nil
}
