package files

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

func TestAnOutgoingTaskReadsOnlyItsOwnRunsFiles(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	const image = "\x89PNG\r\n\x1a\nparcel"
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), base64.StdEncoding.EncodeToString([]byte(image))) {
			t.Errorf("the model was not shown the file: %s", body)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"choices": [{"message": {"role": "assistant", "content": "a parcel"}, "finish_reason": "stop"}]}`)
	}))
	defer provider.Close()
	p := inFolder(t)
	p.config.Access.OutboundAllow, p.config.AI.Providers = []string{"127.0.0.1"}, map[string]string{"local": "chat-completions:" + provider.URL}
	r := serve(t, p)
	r.Register(`{"name": "look", "tasks": [{"name": "given", "taskReferenceName": "given", "type": "WAIT"},
		{"name": "ask", "taskReferenceName": "ask", "type": "LLM_CHAT_COMPLETE", "inputParameters": {"llmProvider": "local", "model": "m",
			"messages": [{"role": "user", "message": "What is it?", "mimeType": "image/png", "media": ["${given.output.photo}"]}]}}]}`)
	owner, stranger := r.MustStart("look", nil), r.MustStart("look", nil)
	photo := map[string]string{"photo": r.write(owner, []byte(image))}
	look := func(id string) harness.Workflow {
		r.Must("POST", "/tasks/"+id+"/given/COMPLETED", photo, nil)
		return r.AwaitEnd(id)
	}
	if run := look(owner); run.Output["result"] != "a parcel" {
		t.Errorf("the file's own run ends with %+v", run)
	}
	if run := look(stranger); !strings.Contains(run.ReasonForIncompletion, "cannot access") {
		t.Errorf("another run ends with %+v", run)
	}
}
