package llm

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// The roles. In an input, roleToolCall is an assistant's message that calls tools.
const (
	roleSystem    = "system"
	roleUser      = "user"
	roleAssistant = "assistant"
	roleToolCall  = "tool_call"
	roleTool      = "tool"
)

// message is one of a conversation, in no protocol's form.
type message struct {
	role, text string
	// source is the id of the task that it comes from, and value is the JSON that its text was made of, if any.
	source string
	value  any

	// media and mimeType are a user's, and attachments are those once loaded.
	media       []string
	mimeType    string
	attachments []attachment

	// calls are an assistant's, and state is the providerState of the reply that made them.
	calls []toolCall
	state any

	// answers is the call of which a tool's message is the result.
	answers toolCall
	failed  bool
}

type toolCall struct {
	id, name string
	// original is the id that the model gave. Each attempt of the call's task has an id of its own.
	original  string
	arguments any
}

func (c toolCall) argumentText() string { return string(jsonv.Encode(c.arguments)) }

func (m message) empty() bool {
	return strings.TrimSpace(m.text) == "" && len(m.media) == 0 && len(m.calls) == 0 && m.role != roleTool
}

// bytes is about what the message adds to a request, without its media.
func (m message) bytes() int {
	size := len(m.text)
	for _, call := range m.calls {
		size += len(call.name) + len(call.argumentText())
	}
	return size
}

// unprompted shows a result that answers no call, which protocols take only from a user.
func unprompted(name string, result any) message {
	return message{role: roleUser, text: "The result of " + name + ": " + textOf(result), value: result}
}

// textOf is a string as it is, nothing for null, and JSON for the rest.
func textOf(value any) string {
	if text, isString := jsonv.AsString(value); isString || jsonv.IsNull(value) {
		return text
	}
	return string(jsonv.Encode(value))
}

// at follows keys down through objects.
func at(value any, keys ...string) any {
	for _, key := range keys {
		value, _ = jsonv.Member(value, key)
	}
	return value
}

func listAt(value any, keys ...string) []any {
	list, _ := jsonv.AsList(at(value, keys...))
	return list
}

// countAt bounds a count, so that sums of them cannot overflow.
func countAt(value any, keys ...string) int64 {
	count, _ := jsonv.AsInt(at(value, keys...))
	return min(max(count, 0), 1<<32)
}

// objectOf returns a copy of an object that may be changed, or an empty one.
func objectOf(value any) *jsonv.Object {
	object, _ := jsonv.AsObject(value)
	return object.Clone()
}

// object is jsonv.NewObject without the members that are null, an empty string or an empty list.
func object(pairs ...any) *jsonv.Object {
	o := jsonv.NewObjectSize(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		list, isList := pairs[i+1].([]any)
		if text, isText := pairs[i+1].(string); pairs[i+1] != nil && (!isText || text != "") && (!isList || len(list) > 0) {
			o.Set(pairs[i].(string), pairs[i+1])
		}
	}
	return o
}
