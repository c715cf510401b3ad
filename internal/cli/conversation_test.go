package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAConversationShowsAnEmptyReply(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices": [{"message": {"role": "assistant", "content": ""}, "finish_reason": "stop"}]}`)
	}))
	defer provider.Close()
	n := serve(t, "--provider", "local=chat-completions:"+provider.URL)
	n.apply(`{name: w, tasks: [{name: a, taskReferenceName: a, type: LLM_CHAT_COMPLETE, inputParameters: {llmProvider: local, model: m, userInput: Hello}}]}`)
	id := n.start("w")
	n.expect(id, "COMPLETED a:COMPLETED")
	n.call("conversation", id).exits(0, `^user: Hello\nassistant says nothing$`)
}
