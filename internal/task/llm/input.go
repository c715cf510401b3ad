package llm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

const (
	defaultMaxTokens = 8192
	// maxPromptBytes bounds what promptVariables may add to the texts.
	maxPromptBytes = 64 << 20
	followPrompt   = "Follow the instructions above, and reply with the result."
)

// dialogue is the part of an input that decides what the conversation is.
type dialogue struct {
	Model              string            `json:"model"`
	Instructions       model.Raw         `json:"instructions"`
	UserInput          model.Raw         `json:"userInput"`
	Messages           []inputMessage    `json:"messages"`
	PromptName         model.Raw         `json:"promptName"`
	Prompt             model.Raw         `json:"prompt"`
	PromptVariables    model.Object      `json:"promptVariables"`
	Participants       map[string]string `json:"participants"`
	History            *bool             `json:"history"`
	PreviousResponseID string            `json:"previousResponseId"`
	JSONOutput         bool              `json:"jsonOutput"`
	MaxTokens          int64             `json:"maxTokens"`
	ContextWindow      int64             `json:"contextWindow"`
	Tools              []tool            `json:"tools"`
}

// input is that of either task type.
type input struct {
	dialogue
	Provider string `json:"llmProvider"`
	BaseURL  string `json:"baseUrl"`

	// These are strings so that a number may be written as one.
	Temperature      string   `json:"temperature"`
	TopP             string   `json:"topP"`
	TopK             string   `json:"topK"`
	FrequencyPenalty string   `json:"frequencyPenalty"`
	PresencePenalty  string   `json:"presencePenalty"`
	StopWords        []string `json:"stopWords"`

	OutputSchema       *model.Schema `json:"outputSchema"`
	ThinkingTokenLimit int64         `json:"thinkingTokenLimit"`
	ReasoningEffort    string        `json:"reasoningEffort"`
	ReasoningSummary   string        `json:"reasoningSummary"`
	WebSearch          bool          `json:"webSearch"`
	GoogleSearch       bool          `json:"googleSearchRetrieval"`
	CodeInterpreter    bool          `json:"codeInterpreter"`
	VectorStoreIDs     []string      `json:"fileSearchVectorStoreIds"`
}

type inputMessage struct {
	Role      string    `json:"role"`
	Message   model.Raw `json:"message"`
	Media     []string  `json:"media"`
	MimeType  string    `json:"mimeType"`
	ToolCalls []struct {
		Ref             string       `json:"taskReferenceName"`
		Name            string       `json:"name"`
		InputParameters model.Object `json:"inputParameters"`
		Output          model.Raw    `json:"output"`
	} `json:"toolCalls"`
}

type tool struct {
	Name             string       `json:"name"`
	Description      string       `json:"description"`
	Type             string       `json:"type"`
	InputSchema      model.Object `json:"inputSchema"`
	IntegrationNames model.Object `json:"integrationNames"`
}

// schema has what every protocol insists on.
func (t tool) schema() *jsonv.Object {
	schema := objectOf(jsonv.Raw(t.InputSchema))
	if schema.Len() == 0 {
		schema.Set("properties", jsonv.NewObject())
	}
	if at(schema, "type") == nil {
		schema.Set("type", "object")
	}
	return schema
}

func parseInput(value any) (*input, error) {
	in := new(input)
	if err := wire.Decode(jsonv.Encode(value), in); err != nil {
		return nil, err
	}
	for _, given := range [][2]string{
		{"temperature", in.Temperature}, {"topP", in.TopP}, {"topK", in.TopK}, {"frequencyPenalty", in.FrequencyPenalty}, {"presencePenalty", in.PresencePenalty},
	} {
		if given[1] != "" && number(given[1]) == nil {
			return nil, fmt.Errorf("%s must be a number, but is %.40q", given[0], given[1])
		}
	}
	if nameless := slices.IndexFunc(in.Tools, func(t tool) bool { return t.Name == "" }); nameless >= 0 {
		return nil, fmt.Errorf("tools[%d] has no name", nameless)
	}
	switch schema := in.OutputSchema; {
	case in.MaxTokens < 0:
		return nil, errors.New("maxTokens must not be negative")
	case schema != nil && (schema.Data.Empty() || schema.Type != "" && schema.Type != model.SchemaJSON):
		return nil, errors.New("outputSchema must have a JSON Schema in its data")
	}
	return in, nil
}

// number returns nil for a text that is none.
func number(text string) any {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return jsonv.Int(whole)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return jsonv.Float(f)
	}
	return nil
}

func (d *dialogue) maxTokens() int64 { return cmp.Or(d.MaxTokens, defaultMaxTokens) }

// opening returns the messages that the input itself gives.
func (d *dialogue) opening(isChat bool) ([]message, error) {
	variables := &filler{values: objectOf(jsonv.Raw(d.PromptVariables))}
	if !isChat {
		prompt := variables.fill(cmp.Or(rawText(d.PromptName), rawText(d.Prompt)))
		if strings.TrimSpace(prompt) == "" {
			return nil, cmp.Or(variables.err, errors.New("it needs a prompt"))
		}
		return []message{{role: roleSystem, text: prompt}, {role: roleUser, text: followPrompt}}, variables.err
	}
	messages := []message{{role: roleSystem, text: variables.fill(rawText(d.Instructions))}}
	if len(d.Messages) == 0 {
		messages = append(messages, message{role: roleUser, text: variables.fill(rawText(d.UserInput))})
	}
	asked := map[string]toolCall{}
	for i, given := range d.Messages {
		m := message{role: cmp.Or(strings.ToLower(given.Role), roleUser), text: variables.fill(rawText(given.Message))}
		switch m.role {
		case roleSystem:
		case roleUser:
			m.media, m.mimeType = slices.DeleteFunc(given.Media, func(entry string) bool { return entry == "" }), given.MimeType
		case roleAssistant, roleToolCall:
			m.role = roleAssistant
			for _, call := range given.ToolCalls {
				asked[call.Ref] = toolCall{id: call.Ref, original: call.Ref, name: call.Name, arguments: argumentsOf(call.Name, jsonv.Raw(call.InputParameters), nil)}
				m.calls = append(m.calls, asked[call.Ref])
			}
		case roleTool:
			messages = append(messages, given.results(m.text, asked)...)
			continue
		default:
			return nil, fmt.Errorf("messages[%d].role must be system, user, assistant, tool_call or tool, but is %.40q", i, given.Role)
		}
		messages = append(messages, m)
	}
	return messages, variables.err
}

// results reads a message whose role is tool.
func (m inputMessage) results(text string, asked map[string]toolCall) (results []message) {
	if len(m.ToolCalls) == 0 && text != "" {
		return []message{unprompted("a tool", text)}
	}
	for _, given := range m.ToolCalls {
		var value any = text
		if given.Output != nil {
			value = jsonv.Raw(given.Output)
		}
		if call, found := asked[given.Ref]; found {
			results = append(results, message{role: roleTool, text: textOf(value), value: value, answers: call})
		} else {
			results = append(results, unprompted(cmp.Or(given.Name, "a tool"), value))
		}
	}
	return results
}

func rawText(raw model.Raw) string {
	if raw == nil {
		return ""
	}
	return textOf(jsonv.Raw(raw))
}

var placeholder = regexp.MustCompile(`\$\{[^{}]+\}`)

// filler puts promptVariables into texts. What it puts in is not looked at again.
type filler struct {
	values *jsonv.Object
	added  int
	err    error
}

func (f *filler) fill(text string) string {
	if f.values.Len() == 0 {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		value, known := f.values.Get(strings.TrimSpace(match[2 : len(match)-1]))
		if !known || f.err != nil {
			return match
		}
		filling := textOf(value)
		if f.added += len(filling); f.added > maxPromptBytes {
			f.err = fmt.Errorf("its promptVariables add more than %d MB to its texts", maxPromptBytes>>20)
		}
		return filling
	})
}
