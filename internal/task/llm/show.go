package llm

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

const stars = "***"

// Show returns what a chat or text attempt sends its model, and then the reply, as a reader may see them.
// It works from the stored input, where secrets are still expressions, and hides masked fields before any text is made of them.
// Use it only under graph.Catch.
func Show(source graph.Source, run *state.Run, t *state.Task) (*model.Conversation, error) {
	if !isChat(t) && t.Type != model.TypeLLMTextComplete {
		return nil, fault.Invalid("task %s is a %.100s, and has no conversation", t.ID(), t.Type)
	}
	stored := jsonv.Mask(jsonv.OpenAll(source.Open(t.Input)), run.Masked)
	var d dialogue
	err := wire.Decode(jsonv.Encode(decodable(stored)), &d)
	var opening []message
	if err == nil {
		opening, err = d.opening(isChat(t))
	}
	if err != nil {
		return nil, fault.Invalid("the input of task %s describes no conversation: %v", t.ID(), err)
	}
	h := &history{source: source, chat: t, masked: run.Masked}
	var turns []turn
	if isChat(t) {
		turns = h.turns(&d)
	}
	talk, _ := d.converse(opening, turns) // one that lacks a user is shown as far as it goes
	return &model.Conversation{
		TaskID: t.ID(), Provider: jsonv.Text(stored, "llmProvider"), Model: d.Model, Condensed: talk.condensed,
		Messages: slice.Map(talk.messages, shown), Reply: shownReply(t, h.output(t)),
	}, nil
}

// decodable leaves out the settings that masking has turned into text, and keeps a masked list of messages as one.
func decodable(value any) any {
	members, isObject := jsonv.AsObject(value)
	if !isObject {
		return value
	}
	kept := members.Clone()
	for key, member := range members.All() {
		switch list, isList := jsonv.AsList(member); {
		case isList && slices.Contains([]string{"messages", "toolCalls", "tools"}, key):
			kept.Set(key, slice.Map(list, decodable))
		case member != stars || slices.Contains([]string{"model", "instructions", "userInput", "prompt", "promptName", "message", "output", "name", "previousResponseId"}, key):
		case key == "messages":
			kept.Set(key, []any{object("message", stars)})
		default:
			kept.Delete(key)
		}
	}
	return kept
}

func shown(m message) model.ConversationMessage {
	return model.ConversationMessage{
		Role: m.role, Text: m.text, TaskID: m.source, CallID: m.answers.id, Name: m.answers.name, Failed: m.failed,
		Media: slice.Map(m.media, shownMedia),
		ToolCalls: slice.Map(m.calls, func(c toolCall) model.ConversationCall {
			return model.ConversationCall{ID: c.id, Name: c.name, Arguments: jsonv.Encode(c.arguments)}
		}),
	}
}

// shownMedia clips data, which the task's input has in full.
func shownMedia(entry string) string {
	const longest = 2048
	if len(entry) > longest {
		return fmt.Sprintf("%.64s...", entry)
	}
	return entry
}

func shownReply(t *state.Task, output any) *model.ConversationMessage {
	result, has := jsonv.Member(output, "result")
	if !has {
		return nil
	}
	reply := message{role: roleAssistant, text: textOf(result), source: t.ID(), failed: t.Status != model.TaskCompleted}
	if calls := listAt(output, "toolCalls"); len(calls) > 0 {
		reply.text, reply.calls = jsonv.Text(output, "text"), slice.Map(calls, callIn)
	}
	return new(shown(reply))
}
