package event

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// startAgent starts only a deployed agent, as it is deployed, since the message may have filled in any of the details.
func (s *Service) startAgent(ctx context.Context, row logRow, details model.Object, m *message) error {
	var request model.AgentRequest
	if err := wire.Decode(details, &request); err != nil {
		return fault.Invalid("start_agent: %v", err)
	}
	start, err := agent.StartRequest(&request)
	switch {
	case err != nil:
		return err
	case start.Name == "":
		return fault.Invalid("start_agent needs the name of a deployed agent")
	case !request.AgentConfig.Empty() || request.Model != "" || request.TimeoutSeconds != 0:
		return fault.Invalid("start_agent takes no agentConfig, model or timeoutSeconds: deploy the agent with them")
	}
	view, err := s.host.Catalog.Fresh(ctx)
	if err != nil {
		return err
	}
	def, err := agent.Deployed(ctx, view, start.Name, start.Version)
	if err != nil {
		return err
	}
	start.Version = &def.Version
	if err := s.log.maskStart(ctx, &row, &model.EventAction{StartWorkflow: start}); err != nil {
		return err
	}
	return s.start(ctx, row, start, m)
}
