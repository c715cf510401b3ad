package systask

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

// FuzzRequest only builds requests. None is sent.
func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"http_request":{"uri":"http://a.test/b c?d=%zz","method":"POST","headers":{"a":["b",1]},"body":{"c":1},"readTimeOut":"5"}}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		value, err := jsonv.Decode(input)
		if err != nil {
			return
		}
		if c, err := parseCall(value); err == nil && (c.request.URL.Scheme != "http" && c.request.URL.Scheme != "https" || c.readTimeout < 0) {
			t.Errorf("accepted %s with the timeout %v", c.request.URL, c.readTimeout)
		}
	})
}

func FuzzAnyReplyBecomesJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1e400]}`), "application/json")
	f.Add([]byte("\xff\xfea\x00"), "text/plain; charset=utf-16")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		text, err := readText(bytes.NewReader(body), contentType, 1<<20)
		if err != nil {
			return
		}
		output := renderResponse(&http.Response{Status: "200 OK", StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}}, text)
		if _, err := jsonv.Decode(output); err != nil {
			t.Errorf("the output %q: %v", output, err)
		}
	})
}
