package workers

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/attacca-engine/attacca/client"
)

func redo(ctx context.Context, c *client.Client, name, partition string) (redone []struct{ WorkflowID string }, err error) {
	request := fmt.Appendf(nil, `{"workflowName": %q, "partition": %q, "downstream": true}`, name, partition)
	reply, err := c.Do(ctx, http.MethodPost, []string{"partitions", "redo"}, nil, request)
	if err == nil {
		err = json.Unmarshal(reply, &redone)
	}
	return redone, err
}
