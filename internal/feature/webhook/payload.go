package webhook

import (
	"bytes"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// notAnObject is the key under which a payload has any other body.
const notAnObject = "request"

// readPayload makes an object of a body. The query is laid over it, unless the verifier vouches only for the body.
func (s *Service) readPayload(w *model.Webhook, delivery Delivery, body []byte) (*jsonv.Object, error) {
	value, err := s.readBody(strings.ToLower(delivery.Header.Get("Content-Type")), body)
	if err != nil {
		return nil, err
	}
	payload, isObject := value.(*jsonv.Object)
	if !isObject {
		payload = jsonv.NewObject(notAnObject, value)
	}
	if w.Verifier == model.VerifierHeaders {
		err = setFields(payload, "the query", delivery.Query)
	}
	return payload, err
}

// readBody tries JSON whatever the content type, since senders often leave that at their library's default.
func (s *Service) readBody(contentType string, body []byte) (any, error) {
	body = bytes.ToValidUTF8(bytes.TrimPrefix(body, []byte("\uFEFF")), []byte("\uFFFD"))
	if len(bytes.TrimSpace(body)) == 0 {
		return jsonv.NewObject(), nil
	}
	value, notJSON := jsonv.Decode(body)
	saysJSON := strings.Contains(contentType, "json")
	switch depth := s.host.Limits.JSONDepth; {
	case (notJSON == nil || saysJSON) && jsonv.DeeperThan(body, depth):
		return nil, fault.Invalid("the JSON is nested past the depth limit of %d (--max-json-depth)", depth)
	case notJSON == nil:
		return value, nil
	case saysJSON:
		return nil, fault.Invalid("the body is not JSON: %v", notJSON)
	case strings.HasPrefix(contentType, "application/x-www-form-urlencoded"):
		form := jsonv.NewObject()
		return form, setFields(form, "the form", string(body))
	}
	return string(body), nil
}

// setFields sets each field of a form or a query as a text, or as a list of texts if it is repeated.
func setFields(object *jsonv.Object, what, encoded string) error {
	// A semicolon is no separator, and net/url would refuse it.
	fields, err := url.ParseQuery(strings.ReplaceAll(encoded, ";", "%3B"))
	if err != nil {
		return fault.Invalid("%s cannot be read: %v", what, err)
	}
	text := func(value string) any { return strings.ToValidUTF8(value, "\uFFFD") }
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var value any = slice.Map(fields[name], text)
		if len(fields[name]) == 1 {
			value = text(fields[name][0])
		}
		object.Set(strings.ToValidUTF8(name, "\uFFFD"), value)
	}
	return nil
}
