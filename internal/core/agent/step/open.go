package step

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// open gives the conversation's first messages, the tools as the model is offered them, and by name the tasks that they become.
func open(in input) (*jsonv.Object, error) {
	prompt, context := in.text("prompt"), in.object("context")
	message := prompt
	if context.Len() > 0 {
		message = strings.TrimSpace("Context: " + Text(context) + "\n\n" + prompt)
	}
	if strings.TrimSpace(message) == "" && len(in.list("media")) == 0 {
		return nil, errors.New("the agent has no prompt, media or context")
	}
	first := jsonv.NewObject("role", "user", "message", message)
	if media := in.list("media"); len(media) > 0 {
		first.Set("media", media)
	}
	output := jsonv.NewObject("prompt", prompt, "context", context, "messages", slices.Concat(in.list("memory"), []any{first}))
	if !in.has("tools") {
		return output, nil
	}
	offered, tools := []any{}, jsonv.NewObject()
	for _, entry := range in.list("tools") {
		tool := input{entry}
		described, err := describedBy(tool)
		if err != nil {
			return nil, err
		}
		for _, one := range described {
			name := one.text("name")
			if _, taken := tools.Get(name); taken {
				return nil, fmt.Errorf("two of the agent's tools are named %.80q: leave one out with the MCP tool's tool_names", name)
			}
			tools.Set(name, jsonv.NewObject("approvalRequired", tool.is("approvalRequired"), "task", tool.get("task")))
			offered = append(offered, jsonv.NewObject(
				"name", name, "description", one.text("description"), "inputSchema", one.get("inputSchema"), "type", tool.at("task").get("type")))
		}
	}
	output.Set("offered", offered)
	output.Set("tools", tools)
	return output, nil
}

// describedBy returns a tool itself, or those that its MCP server has listed.
func describedBy(tool input) (described []input, err error) {
	if _, isServer := jsonv.Member(tool.value, "listed"); !isServer {
		return []input{tool}, nil
	}
	for _, listed := range tool.list("listed") {
		one := input{listed}
		if !tool.has("only") || slices.ContainsFunc(tool.list("only"), func(name any) bool { return Text(name) == one.text("name") }) {
			described = append(described, one)
		}
	}
	for _, name := range tool.list("only") {
		if !slices.ContainsFunc(described, func(one input) bool { return one.text("name") == Text(name) }) {
			return nil, fmt.Errorf("the MCP server of %s has no tool %.80q", tool.text("name"), Text(name))
		}
	}
	if most := tool.number("most"); int64(len(described)) > most {
		return nil, fmt.Errorf("the MCP server of %s has %d tools, and max_tools is %d: raise that, or choose some with tool_names", tool.text("name"), len(described), most)
	}
	return described, nil
}
