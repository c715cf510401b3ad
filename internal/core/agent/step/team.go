package step

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Done is what a router says when no further agent is needed.
const Done = "DONE"

func quoted(agent string, reply input) string { return "[" + agent + "]: " + reply.text("result") }

// brief gives the request with the latest reply of each agent, and no earlier one, so that it does not grow with the turns.
func brief(in input) *jsonv.Object {
	parts := []string{in.text("prompt")}
	for agent, reply := range in.object("replies").All() {
		if !jsonv.IsNull(reply) {
			parts = append(parts, quoted(agent, input{reply}))
		}
	}
	return jsonv.NewObject("prompt", strings.Join(parts, "\n\n"), "context", in.object("context").SetAll(in.get("state")))
}

// choose gives no agent once the router is done, or names again the one that has just replied and has had no signal since.
func choose(in input) (*jsonv.Object, error) {
	agents := slice.Map(in.list("agents"), Text)
	choice := cmp.Or(in.at("choice").text("selected_agent"), in.at("choice").text("agent"), in.text("choice"))
	words := strings.FieldsFunc(choice, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
	var agent string
	for _, word := range words {
		if word == Done {
			break
		}
		if agent = slice.Find(agents, func(name string) bool { return strings.EqualFold(name, word) }); agent != "" {
			break
		}
	}
	if in.is("fromWorker") && !slices.Contains(agents, choice) && !strings.EqualFold(choice, Done) {
		return nil, fmt.Errorf("the router chose %.80q, which is neither %s nor one of %s", choice, Done, strings.Join(agents, ", "))
	}
	var direct any // what the router has said in place of a choice
	if agent == "" && !slices.Contains(words, Done) {
		direct = in.get("choice")
	}
	if agent == in.text("last") && !in.is("signalled") {
		agent = ""
	}
	return jsonv.NewObject("agent", agent, "direct", direct), nil
}

// hear gives as its result what the router is told next.
func hear(in input) *jsonv.Object {
	agent, before := in.text("agent"), in.at("before")
	signals, shown := signalsIn(in)
	if agent == "" {
		answer := before.get("answer")
		if !before.has("agent") {
			answer = in.get("direct")
		}
		// A router that was done before a signal came is asked once more.
		return jsonv.NewObject("again", len(signals) > 0 && endingIn(in) == "", "result", strings.Join(signals, "\n\n"), "agent", before.get("agent"),
			"answer", answer, "finishReason", cmp.Or(before.text("finishReason"), "STOP"), "state", in.object("context"),
			"signalsShown", shown, "signalled", len(signals) > 0)
	}
	reply := in.at("replies").at(agent)
	note := strings.Join(append([]string{quoted(agent, reply)}, signals...), "\n\n")
	return jsonv.NewObject("again", endingIn(in) == "" && reply.text("finishReason") != Rejected, "result", note, "agent", agent,
		"answer", reply.get("result"), "finishReason", reply.get("finishReason"), "state", in.object("context").SetAll(reply.get("context")),
		"signalsShown", shown, "signalled", len(signals) > 0)
}

func gather(in input) *jsonv.Object {
	var parts []string
	results, context, reason := jsonv.NewObject(), in.object("context"), "STOP"
	for agent, value := range in.object("replies").All() {
		reply := input{value}
		parts = append(parts, quoted(agent, reply))
		results.Set(agent, reply.get("result"))
		for key, changed := range reply.object("context").All() { // an agent that left a key alone must not undo another's change
			if Text(changed) != in.at("context").text(key) {
				context.Set(key, changed)
			}
		}
		if reply.text("finishReason") == Rejected {
			reason = Rejected
		}
	}
	return jsonv.NewObject("result", strings.Join(parts, "\n\n"), "subResults", results, "context", context, "finishReason", reason)
}
