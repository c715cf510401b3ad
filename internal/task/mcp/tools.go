package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

const maxPages = 1000

var errInterrupted = errors.New("an earlier call was interrupted, so the tool may have run. It is not called again, " +
	"since it does not declare itself read-only or idempotent; set the task's input idempotent to true if it is")

// allTools reads every page.
func allTools(ctx context.Context, s *session) (tools []any, err error) {
	cursors, size := map[string]bool{}, 0
	for cursor := ""; ; {
		page, err := s.list(ctx, cursor)
		if err != nil {
			return nil, err
		}
		listed, ok := jsonv.AsList(member(page, "tools"))
		if !ok {
			return nil, errors.New("its result has no list of tools")
		}
		tools, size = append(tools, listed...), size+len(jsonv.Encode(listed))
		cursor = jsonv.Text(page, "nextCursor")
		switch {
		case size > maxReplyBytes:
			return nil, errTooLarge
		case cursor == "":
			return tools, nil
		case cursors[cursor] || len(cursors) == maxPages:
			return nil, fmt.Errorf("its list of tools repeats a page, or has more than %d", maxPages)
		}
		cursors[cursor] = true
	}
}

func listTools(ctx context.Context, s *session) (task.Result, error) {
	tools, err := allTools(ctx, s)
	if err != nil {
		return task.Result{}, err
	}
	shown := make([]any, len(tools))
	for i, tool := range tools {
		shown[i] = pick(tool, "name", "description", "inputSchema", "title", "outputSchema", "annotations")
	}
	return task.Result{Output: jsonv.Encode(jsonv.NewObject("tools", shown))}, nil
}

// checkRepeatable fails unless the server says that a second call of a tool does no harm.
func checkRepeatable(ctx context.Context, s *session, name string) error {
	tools, err := allTools(ctx, s)
	for _, tool := range tools {
		hints := member(tool, "annotations")
		if jsonv.Text(tool, "name") == name && (member(hints, "readOnlyHint") == true || member(hints, "idempotentHint") == true) {
			return nil
		}
	}
	return errors.Join(errInterrupted, err)
}

func callTool(ctx context.Context, s *session, in input, request task.Request) (outcome task.Result, _ error) {
	result, err := s.call(ctx, in.tool, in.arguments)
	if err != nil {
		return outcome, err
	}
	if member(result, "isError") == true { // an error may quote the request
		result = redacted(result, request.Redact)
	}
	items, _ := jsonv.AsList(member(result, "content"))
	content := make([]any, len(items))
	for i, item := range items {
		shown := pick(item, "type", "text", "data", "mimeType", "resource", "uri", "name", "description")
		if text, ok := jsonv.AsString(member(item, "text")); ok {
			value := parsed(text)
			shown.Set("parsed", value)
			if masked := request.Task.Masked; len(masked) > 0 && len(render.KeysIn(value, masked)) > 0 {
				outcome.Masked = []string{"text"} // which spells out what parsed hides
			}
		}
		content[i] = shown
	}
	outcome.Output = jsonv.Encode(jsonv.NewObject("content", content).SetAll(pick(result, "structuredContent", "isError")))
	return outcome, nil
}

// redacted applies redact to each text in a value.
func redacted(value any, redact func(string) string) any {
	switch value := jsonv.OpenAll(value).(type) {
	case string:
		return redact(value)
	case []any:
		return slice.Map(value, func(item any) any { return redacted(item, redact) })
	case *jsonv.Object:
		hidden := value.Clone()
		for key, member := range value.All() {
			hidden.Set(key, redacted(member, redact))
		}
		return hidden
	}
	return value
}

// parsed is the object or list that a text holds, or else the text.
func parsed(text string) any {
	trimmed := strings.TrimSpace(text)
	if !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return text
	}
	value, err := jsonv.Decode([]byte(trimmed))
	if err != nil || jsonv.DeeperThan([]byte(trimmed), maxReplyDepth) {
		return text
	}
	return value
}

func member(object any, key string) any { return jsonv.Open(jsonv.Get(object, key)) }

// pick copies some members of an object, but for those that are null.
func pick(object any, keys ...string) *jsonv.Object {
	picked := jsonv.NewObject()
	for _, key := range keys {
		if value := member(object, key); value != nil {
			picked.Set(key, value)
		}
	}
	return picked
}
