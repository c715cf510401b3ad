package explain

import (
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func (s *walk) waitForDelivery(source graph.Source, t *state.Task) (wait, error) {
	matches, _ := jsonv.Member(jsonv.Raw(render.NewWriter(source, nil).Input(t)), "matches")
	w := because(model.CauseSignal, "it waits for a delivery that matches %.500s", jsonv.Encode(matches)).ending(t.Webhook.Deadline)
	if s.WebhooksOf == nil {
		return w, nil
	}
	names, err := s.WebhooksOf(s.ctx, t.Workflow)
	if len(names) == 0 {
		w.detail += fmt.Sprintf(", but no webhook has %s in its receiverWorkflowNamesToVersions", t.Workflow)
	} else {
		w.detail += fmt.Sprintf(", to the webhook %.300s", strings.Join(names, " or "))
	}
	return w, err
}
