package llm

import (
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Anthropic's Messages: a message is a list of blocks, and the results of tools are a user's.

func messagesRequest(p *prompt) (string, *jsonv.Object, error) {
	var messages, results []any
	for i, m := range p.messages {
		switch m.role {
		case roleUser:
			content, err := contentOf(m, "text", p.messagesAttachment)
			if err != nil {
				return "", nil, err
			}
			messages = append(messages, object("role", roleUser, "content", content))
		case roleAssistant:
			messages = append(messages, object("role", roleAssistant, "content", p.assistantParts(m,
				func(text string) any { return object("type", "text", "text", text) },
				func(c toolCall) *jsonv.Object {
					return object("type", "tool_use", "id", c.id, "name", c.name, "input", c.arguments)
				})))
		case roleTool:
			results = append(results, object("type", "tool_result", "tool_use_id", m.answers.id, "content", m.text, "is_error", m.failed))
			if p.endsResults(i) {
				messages, results = append(messages, object("role", roleUser, "content", results)), nil
			}
		}
	}
	body := object(
		"model", p.Model, "system", p.system(), "messages", messages, "max_tokens", jsonv.Int(p.maxTokens()), "stop_sequences", texts(p.StopWords),
		"tools", p.messagesTools(), "output_config", nonEmpty(object("effort", p.ReasoningEffort)),
	)
	if p.ThinkingTokenLimit <= 0 {
		return "/messages", body.SetAll(object("temperature", number(p.Temperature), "top_p", number(p.TopP), "top_k", number(p.TopK))), nil
	}
	// Thinking allows no sampling but the default, and its budget is a part of max_tokens.
	thinking := object("type", "enabled", "budget_tokens", jsonv.Int(p.ThinkingTokenLimit))
	if p.ReasoningSummary != "" {
		thinking.Set("display", "summarized")
	}
	body.Set("thinking", thinking)
	if p.maxTokens() <= p.ThinkingTokenLimit {
		body.Set("max_tokens", jsonv.Int(p.maxTokens()+p.ThinkingTokenLimit))
	}
	return "/messages", body, nil
}

// endsResults reports whether a tool's message is the last of several.
func (p *prompt) endsResults(i int) bool {
	return i+1 == len(p.messages) || p.messages[i+1].role != roleTool
}

func (p *prompt) messagesAttachment(a attachment) (any, error) {
	source := object("type", "base64", "media_type", a.mimeType, "data", a.base64())
	switch {
	case a.isImage():
		return object("type", "image", "source", source), nil
	case a.isPDF():
		return object("type", "document", "source", source), nil
	}
	return nil, p.lacks("media of the type " + a.mimeType)
}

func (p *prompt) messagesTools() (tools []any) {
	for _, t := range p.Tools {
		tools = append(tools, object("name", t.Name, "description", t.Description, "input_schema", t.schema()))
	}
	if p.WebSearch {
		tools = append(tools, object("type", "web_search_20250305", "name", "web_search"))
	}
	if p.CodeInterpreter {
		tools = append(tools, object("type", "code_execution_20250825", "name", "code_execution"))
	}
	return tools
}

func messagesReply(body any) (Reply, error) {
	used := at(body, "usage")
	prompt := countAt(used, "input_tokens") + countAt(used, "cache_creation_input_tokens") + countAt(used, "cache_read_input_tokens")
	r := Reply{
		id: jsonv.Text(body, "id"), FinishReason: jsonv.Text(body, "stop_reason"),
		Tokens: usage(prompt, countAt(used, "output_tokens"), 0), reasoningTokens: countAt(used, "output_tokens_details", "thinking_tokens"),
	}
	if _, has := jsonv.Member(body, "content"); !has {
		return r, errNoReply
	}
	for _, block := range listAt(body, "content") {
		switch text := jsonv.Text(block, "text"); jsonv.Text(block, "type") {
		case "tool_use":
			r.addCall(ToolCall{jsonv.Text(block, "id"), jsonv.Text(block, "name"), textOf(at(block, "input"))}, object())
		case "text":
			if r.Text += text; text != "" { // an empty block would be refused
				r.parts = append(r.parts, block)
			}
		case "thinking":
			r.keep(block)
			r.reasoning = paragraphs(r.reasoning, jsonv.Text(block, "thinking"))
		default:
			r.keep(block)
		}
	}
	return r, nil
}
