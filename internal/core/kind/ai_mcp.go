package kind

import "github.com/attacca-engine/attacca/model"

var (
	mcpServerInput  = Input{Key: "mcpServer", Label: "MCP server", Required: true, Example: "https://…/mcp"}
	mcpHeadersInput = Input{Key: "headers", Label: "Headers", Control: "members"}
)

var mcpKinds = []*Kind{
	{Type: model.TypeCallMCPTool, Class: Outgoing, Since: 1, Traits: AI | Retried, Form: &Form{
		Title: "Call an MCP tool", Summary: "Calls a tool of an MCP server", Ref: "tool",
		Inputs: []Input{
			mcpServerInput,
			{Key: "method", Label: "Tool", Required: true},
			{Key: "arguments", Label: "Arguments", Control: "members"},
			mcpHeadersInput,
			{Key: "idempotent", Label: "Safe to call twice", Control: "toggle"},
		},
		Outputs: []string{"content", "structuredContent", "isError"},
	}},
	{Type: model.TypeListMCPTools, Class: Outgoing, Since: 1, Traits: AI | Retried, Form: &Form{
		Title: "List MCP tools", Summary: "Lists the tools of an MCP server", Ref: "tools", Advanced: true,
		Inputs: []Input{mcpServerInput, mcpHeadersInput}, Outputs: []string{"tools"},
	}},
}
