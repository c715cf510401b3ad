package step

import (
	"errors"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// The finishReasons that are not the model's own.
const (
	Rejected = "rejected"
	stopped  = "STOPPED"
	maxTurns = "MAX_TURNS"
)

// ToolCalls is the finishReason of a chat that has called tools.
const ToolCalls = "TOOL_CALLS"

// turn says whether the loop goes on. Its result is what the model is told next, as a user's message.
// The outputs of a branch that this pass did not take are an earlier pass's, so the finishReason decides which are read.
func turn(in input) (*jsonv.Object, error) {
	before, reason := in.at("before"), in.text("finishReason")
	state := in.object("context").SetAll(before.get("state"))
	var answer, partial any
	var feedback string
	var notes []string
	switch reason {
	case ToolCalls:
		for _, updates := range in.list("updates") {
			state.SetAll(updates)
		}
	default:
		answer, feedback = replyIn(in), in.text("feedback")
		if feedback != "" {
			// A run that fails shows its output too, so a reply that was turned down must never be the answer.
			answer, notes = nil, append(notes, feedback+"\nReply again, and keep to this.")
		} else if reason == "MAX_TOKENS" || reason == "LENGTH" {
			partial = answer
		}
	}
	signals, shown := signalsIn(in)
	notes = append(notes, signals...)
	again := reason == ToolCalls || partial != nil || len(notes) > 0
	if ending := endingIn(in); again && ending != "" {
		if feedback != "" {
			return nil, errors.New(feedback + " The agent has no turn left to reply again.")
		}
		if again = false; reason == ToolCalls {
			reason = ending
		}
	}
	return jsonv.NewObject("again", again, "result", strings.Join(notes, "\n\n"), "answer", answer, "finishReason", reason,
		"state", state, "signalsShown", shown, "partial", partial), nil
}

// signalsIn returns the signals that the model has yet to be shown, and the count of all. A run's list of them only grows.
func signalsIn(in input) (fresh []string, all any) {
	signals := in.list("signal")
	if text, isText := jsonv.AsString(in.get("signal")); isText && text != "" { // a client has set the variable itself
		signals = []any{text}
	}
	shown := max(in.at("before").number("signalsShown"), in.number("signalsShown"), 0)
	return slice.Map(signals[min(shown, int64(len(signals))):], Text), jsonv.Int(int64(len(signals)))
}

// endingIn says why no further pass may begin, or is empty.
func endingIn(in input) string {
	switch {
	case in.is("stop") || slices.ContainsFunc(in.list("shouldContinue"), func(answer any) bool { return Text(answer) == "false" }):
		return stopped
	case in.number("iteration") >= in.number("maxTurns"):
		return maxTurns
	}
	return ""
}

// replyIn returns the model's reply, after the part of it that was cut off in earlier passes.
func replyIn(in input) any {
	if !in.has("partial") {
		return in.get("content")
	}
	return in.text("partial") + " " + in.text("content")
}
