package http

import (
	"net/http"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// FuzzRequest only builds requests. None is sent.
func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"http_request":{"uri":"http://a.test/b c?d=%zz","method":"POST","headers":{"a":["b",1]},"body":{"c":1},"readTimeOut":"5"}}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		value, err := jsonv.Decode(input)
		if err != nil {
			return
		}
		if c, err := parseCall(value); err == nil && (c.url.Scheme != "http" && c.url.Scheme != "https" || c.readTimeout < 0) {
			t.Errorf("accepted %s with the timeout %v", c.url, c.readTimeout)
		}
	})
}

func FuzzAnyReplyBecomesJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1e400]}`), "application/json")
	f.Add([]byte("\xff\xfea\x00"), "text/plain; charset=utf-16")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		text, err := asUTF8(body, contentType)
		if err != nil {
			return
		}
		output := reply{Response: &http.Response{StatusCode: http.StatusOK}}.render(text)
		if _, err := jsonv.Decode(output); err != nil {
			t.Errorf("the output %q: %v", output, err)
		}
	})
}
