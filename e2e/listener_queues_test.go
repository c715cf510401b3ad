package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestACallbackQueueHearsOfEachEnding(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--listener-queues"}})
	node.Register(`{"name": "doomed", "workflowStatusListenerEnabled": true, "tasks": [{"name": "end", "taskReferenceName": "end",
		"type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}]}`)
	id := node.MustStart("doomed", nil)
	node.AwaitEnd(id)
	node.Must(http.MethodPost, "/workflow/"+id+"/restart", nil, nil)
	harness.Eventually(t, func() error {
		var log struct{ TotalHits int }
		if node.Must(http.MethodGet, "/event/log?event=conductor:_callbackFailureQueue", nil, &log); log.TotalHits != 2 {
			return fmt.Errorf("%d endings were heard of", log.TotalHits)
		}
		return nil
	})
}
