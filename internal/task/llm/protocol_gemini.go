package llm

import (
	"regexp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/ai"
)

// Gemini's generateContent: a message is a list of parts, and the results of tools are a user's.

// unsigned is what Gemini takes in place of a thought signature, for a call that it did not make itself.
const unsigned = "skip_thought_signature_validator"

// Later models refuse a first call without a signature.
var needsNoSignature = regexp.MustCompile(`gemini-[12]\.`)

func geminiRequest(p *prompt) (string, *jsonv.Object, error) {
	var contents, results []any
	add := func(role string, parts []any) { contents = append(contents, object("role", role, "parts", parts)) }
	for i, m := range p.messages {
		switch m.role {
		case roleUser:
			parts := slice.Map(m.attachments, func(a attachment) any {
				return object("inlineData", object("mimeType", a.mimeType, "data", a.base64()))
			})
			if m.text != "" {
				parts = append(parts, object("text", m.text))
			}
			add(roleUser, parts)
		case roleAssistant:
			add("model", p.geminiParts(m))
		case roleTool:
			response := jsonv.NewObject("output", m.value)
			if m.failed {
				response = jsonv.NewObject("error", m.value)
			}
			if results = append(results, object("functionResponse", object("id", m.answers.id, "name", m.answers.name, "response", response))); p.endsResults(i) {
				add(roleUser, results)
				results = nil
			}
		}
	}
	body := object("contents", contents, "generationConfig", p.geminiConfig(), "tools", p.geminiTools())
	if system := p.system(); system != "" {
		body.Set("systemInstruction", object("parts", []any{object("text", system)}))
	}
	return ai.ModelPath(p.Model, "generateContent"), body, nil
}

func (p *prompt) geminiParts(m message) []any {
	parts := p.assistantParts(m,
		func(text string) any { return object("text", text) },
		func(c toolCall) *jsonv.Object {
			return object("functionCall", object("id", c.id, "name", c.name, "args", c.arguments))
		})
	first := slices.IndexFunc(parts, func(part any) bool { return at(part, "functionCall") != nil })
	if first >= 0 && at(parts[first], "thoughtSignature") == nil && !needsNoSignature.MatchString(p.Model) {
		parts[first] = objectOf(parts[first]).SetAll(object("thoughtSignature", unsigned))
	}
	return parts
}

func (p *prompt) geminiConfig() *jsonv.Object {
	thinking := object()
	if p.ThinkingTokenLimit != 0 {
		thinking.Set("thinkingBudget", jsonv.Int(p.ThinkingTokenLimit))
	}
	if p.ReasoningSummary != "" {
		thinking.Set("includeThoughts", true)
	}
	config := object(
		"maxOutputTokens", jsonv.Int(p.maxTokens()), "temperature", number(p.Temperature), "topP", number(p.TopP), "topK", number(p.TopK),
		"frequencyPenalty", number(p.FrequencyPenalty), "presencePenalty", number(p.PresencePenalty), "stopSequences", texts(p.StopWords),
		"thinkingConfig", nonEmpty(thinking),
	)
	if p.JSONOutput && len(p.geminiTools()) == 0 { // most models refuse the two together
		config.Set("responseMimeType", "application/json")
	}
	return config
}

func (p *prompt) geminiTools() (tools []any) {
	if len(p.Tools) > 0 { // "parameters" would take only a subset of JSON Schema
		tools = append(tools, object("functionDeclarations", slice.Map(p.Tools, func(t tool) any {
			return object("name", t.Name, "description", t.Description, "parametersJsonSchema", t.schema())
		})))
	}
	if p.WebSearch || p.GoogleSearch {
		tools = append(tools, object("googleSearch", object()))
	}
	if p.CodeInterpreter {
		tools = append(tools, object("codeExecution", object()))
	}
	return tools
}

func geminiReply(body any) (Reply, error) {
	used := at(body, "usageMetadata")
	r := Reply{id: jsonv.Text(body, "responseId"), reasoningTokens: countAt(used, "thoughtsTokenCount")}
	prompt := countAt(used, "promptTokenCount") + countAt(used, "toolUsePromptTokenCount")
	r.Tokens = usage(prompt, countAt(used, "candidatesTokenCount")+r.reasoningTokens, countAt(used, "totalTokenCount"))
	candidates := listAt(body, "candidates")
	if len(candidates) == 0 {
		if at(body, "promptFeedback", "blockReason") == nil {
			return r, errNoReply
		}
		r.FinishReason = finishFiltered
		return r, nil
	}
	if r.FinishReason = jsonv.Text(candidates[0], "finishReason"); r.FinishReason == "MALFORMED_FUNCTION_CALL" {
		return r, errMalformedCall
	}
	for _, part := range listAt(candidates[0], "content", "parts") {
		signature := at(part, "thoughtSignature")
		r.hasState = r.hasState || signature != nil
		switch call := at(part, "functionCall"); {
		case call != nil:
			r.addCall(ToolCall{jsonv.Text(call, "id"), jsonv.Text(call, "name"), textOf(at(call, "args"))}, object("thoughtSignature", signature))
		case at(part, "thought") == true:
			r.keep(part)
			r.reasoning = paragraphs(r.reasoning, jsonv.Text(part, "text"))
		case at(part, "text") != nil:
			r.parts, r.Text = append(r.parts, part), r.Text+jsonv.Text(part, "text")
		default:
			r.keep(part)
		}
	}
	return r, nil
}
