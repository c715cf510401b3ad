package llm

import (
	"cmp"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// OpenAI's Responses: a conversation is a flat list of items.

func responsesRequest(p *prompt) (string, *jsonv.Object, error) {
	var items []any
	for _, m := range p.messages {
		switch m.role {
		case roleUser:
			content, err := contentOf(m, "input_text", p.responsesAttachment)
			if err != nil {
				return "", nil, err
			}
			items = append(items, object("role", roleUser, "content", content))
		case roleAssistant:
			items = append(items, p.assistantParts(m,
				func(text string) any { return object("type", "message", "role", roleAssistant, "content", text) },
				func(c toolCall) *jsonv.Object {
					return object("type", "function_call", "call_id", c.id, "name", c.name, "arguments", c.argumentText())
				})...)
		case roleTool:
			items = append(items, jsonv.NewObject("type", "function_call_output", "call_id", m.answers.id, "output", m.text))
		}
	}
	body := object(
		"model", p.Model, "instructions", p.system(), "input", items, "max_output_tokens", jsonv.Int(p.maxTokens()),
		"temperature", p.sampling(p.Temperature), "top_p", p.sampling(p.TopP), "tools", p.responsesTools(),
		"reasoning", nonEmpty(object("effort", p.ReasoningEffort, "summary", p.ReasoningSummary)), "previous_response_id", p.PreviousResponseID,
	)
	if p.JSONOutput {
		body.Set("text", object("format", object("type", "json_object")))
	}
	if len(p.Tools) > 0 && reasoningModel.MatchString(p.Model) { // an account that stores nothing can take reasoning back only so
		body.Set("include", []any{"reasoning.encrypted_content"})
	}
	return "/responses", body, nil
}

func (p *prompt) responsesAttachment(a attachment) (any, error) {
	switch {
	case a.isImage():
		return object("type", "input_image", "image_url", a.dataURL(), "detail", "auto"), nil
	case a.isPDF():
		return object("type", "input_file", "filename", "document.pdf", "file_data", a.dataURL()), nil
	}
	return nil, p.lacks("media of the type " + a.mimeType)
}

func (p *prompt) responsesTools() (tools []any) {
	for _, t := range p.Tools { // strict would make every property required
		tools = append(tools, object("type", "function", "name", t.Name, "description", t.Description, "parameters", t.schema(), "strict", false))
	}
	if p.WebSearch {
		tools = append(tools, object("type", "web_search"))
	}
	if p.CodeInterpreter {
		tools = append(tools, object("type", "code_interpreter", "container", object("type", "auto")))
	}
	if len(p.VectorStoreIDs) > 0 {
		tools = append(tools, object("type", "file_search", "vector_store_ids", texts(p.VectorStoreIDs)))
	}
	return tools
}

func responsesReply(body any) (Reply, error) {
	r := Reply{
		id: jsonv.Text(body, "id"), FinishReason: cmp.Or(textOf(at(body, "incomplete_details", "reason")), jsonv.Text(body, "status")),
		Tokens:          usage(countAt(body, "usage", "input_tokens"), countAt(body, "usage", "output_tokens"), countAt(body, "usage", "total_tokens")),
		reasoningTokens: countAt(body, "usage", "output_tokens_details", "reasoning_tokens"),
	}
	if _, has := jsonv.Member(body, "output"); !has || r.FinishReason == "failed" {
		return r, errNoReply
	}
	for _, item := range listAt(body, "output") {
		switch jsonv.Text(item, "type") {
		case "function_call": // a reasoning item is taken back only before the item, by its id, that followed it
			r.addCall(ToolCall{jsonv.Text(item, "call_id"), jsonv.Text(item, "name"), textOf(at(item, "arguments"))}, object("id", at(item, "id")))
		case "message":
			r.parts, r.Text = append(r.parts, item), paragraphs(r.Text, "")
			for _, part := range listAt(item, "content") {
				r.Text += jsonv.Text(part, "text") + jsonv.Text(part, "refusal")
				if jsonv.Text(part, "type") == "refusal" {
					r.FinishReason = finishFiltered
				}
			}
		case "reasoning":
			r.keep(item)
			for _, part := range append(listAt(item, "summary"), listAt(item, "content")...) {
				r.reasoning = paragraphs(r.reasoning, jsonv.Text(part, "text"))
			}
		default:
			r.keep(item)
		}
	}
	return r, nil
}

// paragraphs starts a new one, unless there is no text yet.
func paragraphs(text, next string) string {
	if text == "" {
		return next
	}
	return text + "\n\n" + next
}
