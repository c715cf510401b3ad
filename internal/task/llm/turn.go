package llm

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// turn is what one attempt adds to a conversation: a message, or the calls of tools and their results. It is never changed.
type turn struct {
	n        int
	messages []message
	bytes    int
	// own is true for an earlier pass of the chat itself.
	own        bool
	cutOff     bool
	responseID string
}

// turnOf also reports whether the turn is whole: no task may yet add to it.
func (h *history) turnOf(t *state.Task, s strand, next int) (_ turn, whole bool) {
	output, node := h.output(t), graph.NodeOf(h.source, t)
	added, whole := turn{n: t.N, own: t.Ref == h.chat.Ref, responseID: jsonv.Text(output, "responseId")}, true
	switch calls := listAt(output, "toolCalls"); {
	case len(calls) > 0 && t.Status == model.TaskCompleted:
		added.messages, whole = h.exchange(t, output, calls, next)
	case node.Class == kind.Worker && !kind.Of(t.Type).Is(kind.AI), node.Kind == model.TypeHTTP, node.Kind == model.TypeCallMCPTool:
		result, _ := h.resultOf(t)
		added.messages = []message{unprompted(t.DefName, result)}
	case node.Kind != model.TypeSubWorkflow && t.Status == model.TaskCompleted:
		reason := jsonv.Text(output, "finishReason")
		added.cutOff = reason == finishMaxTokens || reason == "LENGTH"
		added.messages = []message{said(at(output, "result"), s.role, added.cutOff)}
	}
	added.messages = slices.DeleteFunc(added.messages, message.empty)
	for i := range added.messages {
		added.messages[i].source = cmp.Or(added.messages[i].source, t.ID())
		added.bytes += added.messages[i].bytes()
	}
	return added, whole
}

// output is a copy, since the cache must not hold on to a larger payload that it is a part of.
func (h *history) output(t *state.Task) any {
	return jsonv.Mask(jsonv.OpenAll(jsonv.Raw(jsonv.Encode(graph.NewAssembler(h.source).Output(t)))), h.masked)
}

func said(result any, role string, cutOff bool) message {
	if response, has := jsonv.Member(result, "response"); has {
		result = response
	}
	m := message{role: role, text: textOf(result), value: result}
	if list, isList := jsonv.AsList(result); isList && len(list) == 0 {
		m.text = ""
	}
	if cutOff && m.text != "" {
		m.role, m.text = roleUser, "Your last reply was cut off. It read:\n\n"+m.text+"\n\nGo on from exactly where it ends."
	}
	return m
}

// exchange returns a reply's calls and their results. Each attempt of a call's task counts as a call, and one that ran none is left out.
func (h *history) exchange(reply *state.Task, output any, calls []any, next int) (_ []message, whole bool) {
	ids := slice.Map(calls, func(call any) string { return jsonv.Text(call, "taskReferenceName") })
	attempts := h.toolAttempts(reply, ids, next)
	asking := message{role: roleAssistant, text: jsonv.Text(output, "text"), state: at(output, "providerState")}
	var results []message
	// Until its task has run again, another's reply may yet get more of its tools run.
	whole, used := true, map[string]bool{}
	for i, given := range calls {
		asked := callIn(given)
		whole = whole && (attempts[ids[i]] != nil || reply.Ref == h.chat.Ref || next != h.chat.N)
		for _, t := range attempts[ids[i]] {
			whole = whole && t.Settled && h.endedInTime(t)
			if !h.endedInTime(t) || t.Rewound {
				continue
			}
			call := asked
			call.id = t.LocalRef()
			if t.RetryCount > 0 {
				call.id += "_retry" + strconv.Itoa(t.RetryCount)
			}
			if used[call.id] {
				call.id += "_" + strconv.Itoa(t.N)
			}
			used[call.id] = true
			result, failed := h.resultOf(t)
			asking.calls = append(asking.calls, call)
			results = append(results, message{role: roleTool, text: textOf(result), value: result, failed: failed, answers: call, source: t.ID()})
		}
	}
	return append([]message{asking}, results...), whole
}

// callIn reads an entry of an output's toolCalls.
func callIn(entry any) toolCall {
	id, name := jsonv.Text(entry, "taskReferenceName"), jsonv.Text(entry, "name")
	return toolCall{id: id, original: id, name: name, arguments: argumentsOf(name, expr.FromLiteral(at(entry, "inputParameters")), at(entry, "ownMethod"))}
}

// argumentsOf takes out of a call's inputParameters the method that was added to them.
func argumentsOf(name string, parameters, ownMethod any) any {
	arguments := objectOf(parameters)
	if ownMethod != nil {
		arguments.Set("method", ownMethod)
	} else if jsonv.Text(arguments, "method") == name {
		arguments.Delete("method")
	}
	return arguments
}

// resultOf is what the model is told of a tool's attempt.
func (h *history) resultOf(t *state.Task) (result any, failed bool) {
	if t.Status != model.TaskCompleted {
		return jsonv.NewObject("status", string(model.TaskFailed), "error", cmp.Or(t.Reason, string(t.Status))), true
	}
	output := objectOf(h.output(t))
	output.Delete("_state_updates") // that is for an agent's state
	if t.Type == model.TypeSubWorkflow {
		if answer, has := output.Get("result"); has {
			return jsonv.NewObject("result", answer), false
		}
		output.Delete("subWorkflowId")
	}
	return output, false
}
