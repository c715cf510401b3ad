package kind

import "github.com/attacca-engine/attacca/model"

var agentTypeInput = Input{Key: "agentType", Label: "Kind of agent", Control: "select", Options: []string{"conductor"}, Initial: "conductor", Required: true}

var agentKinds = []*Kind{
	{Type: model.TypeAgent, Class: System, Since: 1, Traits: AI | Retried | Templated, Form: &Form{
		Title: "Agent", Summary: "Runs an agent, until it ends or asks something", Ref: "agent",
		Inputs: []Input{
			agentTypeInput,
			{Key: "name", Label: "Agent"},
			{Key: "prompt", Label: "Prompt", Required: true},
			{Key: "context", Label: "Context", Control: "members"},
			{Key: "executionId", Label: "Run to answer"},
		},
		Outputs: []string{"text", "state", "executionId", "output", "pendingTool"},
	}},
	{Type: model.TypeCancelAgent, Class: System, Since: 1, Traits: AI | Templated, Form: &Form{
		Title: "Cancel an agent", Summary: "Terminates an agent's run", Ref: "cancel_agent", Advanced: true,
		Inputs: []Input{agentTypeInput, {Key: "executionId", Label: "Agent's run", Required: true}, {Key: "reason", Label: "Reason"}},
	}},
}
