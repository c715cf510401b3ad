package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// OpenAI's Chat Completions, which most other providers and local servers offer too.

const mistral = "mistral"

func chatRequest(p *prompt) (string, *jsonv.Object, error) {
	var messages []any
	for i, m := range p.messages {
		if m.role == roleUser && i > 0 && p.messages[i-1].role == roleTool && p.endpoint.Preset == mistral { // which takes no user after a tool
			if m.text == askToContinue && i == len(p.messages)-1 {
				break
			}
			messages = append(messages, object("role", roleAssistant, "content", "I have the results."))
		}
		encoded, err := p.chatMessage(m)
		if err != nil {
			return "", nil, err
		}
		messages = append(messages, encoded)
	}
	limit, stop := "max_tokens", texts(p.StopWords)
	if reasoningModel.MatchString(p.Model) {
		limit, stop = "max_completion_tokens", nil
	}
	return "/chat/completions", object(
		"model", p.Model, "messages", messages, limit, jsonv.Int(p.maxTokens()), "temperature", p.sampling(p.Temperature), "top_p", p.sampling(p.TopP),
		"frequency_penalty", p.sampling(p.FrequencyPenalty), "presence_penalty", p.sampling(p.PresencePenalty), "stop", stop, "reasoning_effort", p.ReasoningEffort,
		"tools", slice.Map(p.Tools, func(t tool) any {
			return object("type", "function", "function", object("name", t.Name, "description", t.Description, "parameters", t.schema()))
		}),
	), nil
}

func (p *prompt) chatMessage(m message) (*jsonv.Object, error) {
	encoded := jsonv.NewObject("role", m.role, "content", m.text)
	switch m.role {
	case roleUser:
		content, err := contentOf(m, "text", p.chatAttachment)
		encoded.Set("content", content)
		return encoded, err
	case roleTool:
		encoded.Set("tool_call_id", p.chatID(m.answers.id))
	case roleAssistant:
		var calls []any
		for _, part := range p.assistantParts(m, func(text string) any { return object("content", text) }, p.chatCall) {
			if at(part, "function") != nil {
				calls = append(calls, part)
			} else {
				encoded.SetAll(part)
			}
		}
		encoded.SetAll(object("tool_calls", calls))
	}
	return encoded, nil
}

func (p *prompt) chatCall(c toolCall) *jsonv.Object {
	return object("id", p.chatID(c.id), "type", "function", "function", object("name", c.name, "arguments", c.argumentText()))
}

var mistralID = regexp.MustCompile(`^[A-Za-z0-9]{9}$`)

// chatID stands in for an id that the provider would refuse: Mistral's have nine letters and digits, and OpenAI's at most 40.
func (p *prompt) chatID(id string) string {
	const longest = 40
	if len(id) <= longest && (p.endpoint.Preset != mistral || mistralID.MatchString(id)) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])[:9]
}

var audioFormats = map[string]string{"audio/wav": "wav", "audio/wave": "wav", "audio/x-wav": "wav", "audio/mpeg": "mp3", "audio/mp3": "mp3"}

func (p *prompt) chatAttachment(a attachment) (any, error) {
	switch format := audioFormats[a.mimeType]; {
	case a.isImage():
		return object("type", "image_url", "image_url", object("url", a.dataURL())), nil
	case a.isPDF():
		return object("type", "file", "file", object("filename", "document.pdf", "file_data", a.dataURL())), nil
	case format != "":
		return object("type", "input_audio", "input_audio", object("data", a.base64(), "format", format)), nil
	}
	return nil, p.lacks("media of the type " + a.mimeType)
}

func chatReply(body any) (Reply, error) {
	r := Reply{
		id:              jsonv.Text(body, "id"),
		Tokens:          usage(countAt(body, "usage", "prompt_tokens"), countAt(body, "usage", "completion_tokens"), countAt(body, "usage", "total_tokens")),
		reasoningTokens: countAt(body, "usage", "completion_tokens_details", "reasoning_tokens"),
	}
	choices := listAt(body, "choices")
	if len(choices) == 0 || jsonv.Text(choices[0], "finish_reason") == "error" {
		return r, errNoReply
	}
	said := at(choices[0], "message")
	r.Text, r.FinishReason = jsonv.Text(said, "content"), jsonv.Text(choices[0], "finish_reason")
	for _, part := range listAt(said, "content") {
		r.Text += jsonv.Text(part, "text")
	}
	if refusal := jsonv.Text(said, "refusal"); refusal != "" {
		r.Text, r.FinishReason = r.Text+refusal, finishFiltered
	}
	r.reasoning = jsonv.Text(said, "reasoning_content") + jsonv.Text(said, "reasoning")
	// Those who add these members want them back in a tool loop, as Gemini does a call's extra_content.
	if thinking := object("reasoning_content", at(said, "reasoning_content"), "reasoning_details", at(said, "reasoning_details")); thinking.Len() > 0 {
		r.keep(thinking)
	}
	for _, call := range listAt(said, "tool_calls") {
		with := object("extra_content", at(call, "extra_content"))
		r.hasState = r.hasState || with.Len() > 0
		r.addCall(ToolCall{jsonv.Text(call, "id"), textOf(at(call, "function", "name")), textOf(at(call, "function", "arguments"))}, with)
	}
	return r, nil
}
