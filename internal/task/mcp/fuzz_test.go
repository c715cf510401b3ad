package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/spool"
)

// canned is a server that knows no handshake, and has one reply to any tool call.
type canned struct {
	contentType, reply string
	calls              int
}

func (c *canned) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Context().Value(methodKey{}) != methodCall {
		return &http.Response{StatusCode: http.StatusBadRequest, Body: http.NoBody}, nil
	}
	c.calls++
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {c.contentType}}, Body: io.NopCloser(strings.NewReader(c.reply))}, nil
}

// output is nil if the task fails.
func (c *canned) output(t *testing.T) []byte {
	in := input{server: &url.URL{}, tool: "look", arguments: jsonv.Raw("{}"), idempotent: true}
	request := task.Request{Task: &state.Task{}, Redact: func(text string) string { return text }}
	result, _ := new(Call).converse(t.Context(), newLink(c, spool.NewBudget().Share(t.Context()), in), in, request)
	if c.calls != 1 {
		t.Errorf("the tool was called %d times", c.calls)
	}
	return result.Output
}

func FuzzAToolsResultIsKeptWhole(f *testing.F) {
	for _, result := range []string{
		`{"content":[{"type":"text","text":" {\"n\": 9007199254740993}"},{"type":"image","data":"AA=="},7],"structuredContent":{"b":1,"a":2}}`,
		`{"isError":true,"content":[{"text":"no\r\n\r\ndata: \ud800"}]}`, `{"resultType":"input_required"}`, `null`,
		`{"content":[{"text":"` + strings.Repeat("[", jsonv.MaxDepth) + strings.Repeat("]", jsonv.MaxDepth) + `"}]}`,
	} {
		f.Add([]byte(result))
	}
	f.Fuzz(func(t *testing.T, result []byte) {
		var line bytes.Buffer
		if json.Compact(&line, result) != nil {
			return
		}
		message := `{"jsonrpc":"2.0","id":1,"result":` + line.String() + `}`
		output := (&canned{contentType: "application/json", reply: message}).output(t)
		if streamed := (&canned{contentType: "text/event-stream", reply: ": hello\r\n\r\ndata: " + message + "\r\n\r\n"}).output(t); !bytes.Equal(streamed, output) {
			t.Errorf("as an event it gives %s, and as a body %s", streamed, output)
		}
		given, _ := jsonv.Decode(result)
		sent, _ := jsonv.AsList(member(given, "content"))
		if output == nil {
			if len(sent) > 0 && !jsonv.DeeperThan(line.Bytes(), maxReplyDepth) && member(given, "resultType") == nil {
				t.Error("the result is lost")
			}
			return
		}
		stored, err := jsonv.Decode(output)
		kept, _ := jsonv.AsList(member(stored, "content"))
		if err != nil || len(kept) != len(sent) {
			t.Fatalf("%d items give %s: %v", len(sent), output, err)
		}
		for i := range sent {
			if got, want := jsonv.Text(kept[i], "text"), jsonv.Text(sent[i], "text"); got != want {
				t.Errorf("the text %q is kept as %q", want, got)
			}
		}
	})
}
