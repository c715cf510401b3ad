package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/model"
)

// The finish reasons that all protocols share.
const (
	finishStop      = "STOP"
	finishToolCalls = "TOOL_CALLS"
	finishMaxTokens = "MAX_TOKENS"
	finishFiltered  = "CONTENT_FILTER"
)

var finishReasons = map[string]string{
	"": finishStop, "END_TURN": finishStop, "COMPLETED": finishStop, "TOOL_USE": finishToolCalls,
	"LENGTH": finishMaxTokens, "MODEL_LENGTH": finishMaxTokens, "MAX_OUTPUT_TOKENS": finishMaxTokens, "MODEL_CONTEXT_WINDOW_EXCEEDED": finishMaxTokens,
	"REFUSAL": finishFiltered, "SAFETY": finishFiltered, "BLOCKLIST": finishFiltered, "PROHIBITED_CONTENT": finishFiltered, "SPII": finishFiltered,
}

// Reply is what a model has said, in no protocol's form.
type Reply struct {
	Text  string
	Calls []ToolCall
	// FinishReason is the provider's word, in any case. None stands for an ordinary end.
	FinishReason string
	Tokens       model.TokenUsage

	id, reasoning   string
	reasoningTokens int64
	// parts are the reply as the provider wants it back in a tool loop, if hasState says that text and calls would not do.
	parts    []any
	hasState bool
}

// ToolCall is a model's call of a tool. Arguments is the JSON of an object, and an empty ID is made up.
type ToolCall struct{ ID, Name, Arguments string }

// addCall notes the call's place among the parts, and what else must go back with it.
// Its arguments are not kept there: they are in the output already, where masked fields can be found.
func (r *Reply) addCall(call ToolCall, with *jsonv.Object) {
	r.parts = append(r.parts, jsonv.NewObject("toolCall", jsonv.Int(int64(len(r.Calls))), "with", with))
	r.Calls = append(r.Calls, call)
}

// keep notes a part that only the provider can read, such as signed thinking.
func (r *Reply) keep(part any) { r.parts, r.hasState = append(r.parts, part), true }

// prompt is one request, before it has a protocol's form.
type prompt struct {
	*input
	messages []message
	endpoint *ai.Endpoint
}

type protocol struct {
	// request returns the path and the body.
	request func(p *prompt) (string, *jsonv.Object, error)
	// reply may return tokens with an error.
	reply func(body any) (Reply, error)
	// features are the inputs that it has, of those that are refused by name where they are lacking.
	features []string
}

var protocols = map[ai.Protocol]protocol{
	ai.Responses:       {responsesRequest, responsesReply, []string{"webSearch", "codeInterpreter", "fileSearchVectorStoreIds", "previousResponseId"}},
	ai.ChatCompletions: {chatRequest, chatReply, nil},
	ai.Messages:        {messagesRequest, messagesReply, []string{"webSearch", "codeInterpreter"}},
	ai.Gemini:          {geminiRequest, geminiReply, []string{"webSearch", "codeInterpreter", "googleSearchRetrieval"}},
}

var errNoReply = errors.New("it holds no reply of a model")

// ask makes the request. sent is true if the provider may have acted on it.
func (p *prompt) ask(ctx context.Context) (reply Reply, sent bool, err error) {
	spoken := protocols[p.endpoint.Protocol]
	for _, feature := range p.features() {
		if !slices.Contains(spoken.features, feature) {
			return reply, false, p.lacks(feature)
		}
	}
	path, body, err := spoken.request(p)
	if err != nil {
		return reply, false, err
	}
	answer, err := p.endpoint.Post(ctx, path, jsonv.Raw(jsonv.Encode(body)))
	if err != nil {
		_, refused := errors.AsType[*ai.StatusError](err)
		return reply, !refused, err
	}
	decoded, err := jsonv.Decode([]byte(strings.ToValidUTF8(string(answer.Body), "\uFFFD")))
	if err == nil {
		reply, err = spoken.reply(decoded)
	}
	if failure := at(decoded, "error"); failure != nil {
		err = errors.New(ai.Clip(p.endpoint.Redact(textOf(failure))))
	}
	if err != nil {
		err = fmt.Errorf("the provider %s answered 200, but not as the protocol %s should: %w", p.endpoint.Name, p.endpoint.Protocol, err)
	}
	return reply, true, err
}

func (p *prompt) features() (asked []string) {
	for name, given := range map[string]bool{
		"webSearch":             p.WebSearch && p.endpoint.Preset != "perplexity", // which always searches
		"googleSearchRetrieval": p.GoogleSearch, "codeInterpreter": p.CodeInterpreter,
		"fileSearchVectorStoreIds": len(p.VectorStoreIDs) > 0, "previousResponseId": p.PreviousResponseID != "",
	} {
		if given {
			asked = append(asked, name)
		}
	}
	slices.Sort(asked)
	return asked
}

func (p *prompt) lacks(what string) error {
	return fmt.Errorf("the provider %s speaks the protocol %s, for which %s is not supported", p.endpoint.Name, p.endpoint.Protocol, what)
}

var reasoningModel = regexp.MustCompile(`^(.*/)?(o[134]|gpt-[5-9])`)

// sampling is nil for OpenAI's reasoning models, which refuse such settings.
func (p *prompt) sampling(value string) any {
	if reasoningModel.MatchString(p.Model) {
		return nil
	}
	return number(value)
}

func (p *prompt) system() string {
	var texts []string
	for _, m := range p.messages {
		if m.role == roleSystem {
			texts = append(texts, m.text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// assistantParts returns an assistant's message as a list. If this provider made it, what it asked to have back is in its place.
func (p *prompt) assistantParts(m message, text func(string) any, call func(toolCall) *jsonv.Object) (parts []any) {
	stored := listAt(m.state, "parts")
	if len(m.calls) == 0 || jsonv.Text(m.state, "provider") != p.endpoint.Name || jsonv.Text(m.state, "model") != p.Model {
		stored = nil
	}
	if stored == nil {
		if m.text != "" {
			parts = append(parts, text(m.text))
		}
		return append(parts, slice.Map(m.calls, func(c toolCall) any { return call(c) })...)
	}
	for _, part := range stored {
		id, isCall := jsonv.Member(part, "toolCall")
		if !isCall {
			parts = append(parts, part)
			continue
		}
		with := at(part, "with")
		for _, c := range m.calls {
			if c.original == textOf(id) {
				parts, with = append(parts, call(c).SetAll(objectOf(with))), nil // a retry's attempt is no call that the provider knows
			}
		}
	}
	return parts
}

// contentOf returns a user's message as a text or, if it has attachments, as a list.
func contentOf(m message, textType string, attached func(attachment) (any, error)) (any, error) {
	if len(m.attachments) == 0 {
		return m.text, nil
	}
	var parts []any
	for _, a := range m.attachments {
		part, err := attached(a)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if m.text != "" {
		parts = append(parts, object("type", textType, "text", m.text))
	}
	return parts, nil
}

// usage counts as completion whatever a total has beyond the prompt, since some providers leave reasoning out of the former.
func usage(prompt, completion, total int64) model.TokenUsage {
	completion = max(completion, total-prompt)
	return model.TokenUsage{PromptTokens: prompt, CompletionTokens: completion, TotalTokens: prompt + completion}
}

func (r *Reply) finishReason() string {
	word := strings.ToUpper(r.FinishReason)
	return cmp.Or(finishReasons[word], word)
}

func texts(list []string) []any { return slice.Map(list, func(text string) any { return text }) }

// nonEmpty returns nil in place of an empty object, so that object leaves it out.
func nonEmpty(o *jsonv.Object) any {
	if o.Len() == 0 {
		return nil
	}
	return o
}
