package aitest

import (
	"cmp"
	"encoding/json"
)

type object = map[string]any

// protocols encode a reply, by the end of the request's path.
var protocols = map[string]func(Reply) object{
	"/responses": responses, "/chat/completions": chatCompletions, "/messages": messages, ":generateContent": gemini,
}

func (c Call) arguments() json.RawMessage { return json.RawMessage(cmp.Or(c.Arguments, "{}")) }

func (r Reply) ending(stop, calls, cutOff string) string {
	switch {
	case r.CutOff:
		return cutOff
	case len(r.Calls) > 0:
		return calls
	}
	return stop
}

func responses(r Reply) object {
	var output []object
	if r.Text != "" {
		output = append(output, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": r.Text}}})
	}
	for _, call := range r.Calls {
		output = append(output, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": string(call.arguments())})
	}
	reply := object{
		"id": "resp_1", "status": r.ending("completed", "completed", "incomplete"), "output": output,
		"usage": object{"input_tokens": PromptTokens, "output_tokens": CompletionTokens, "total_tokens": TotalTokens},
	}
	if r.CutOff {
		reply["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	return reply
}

func chatCompletions(r Reply) object {
	var calls []object
	for _, call := range r.Calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(call.arguments())}})
	}
	message := object{"role": "assistant", "content": r.Text, "tool_calls": calls}
	return object{
		"id": "chatcmpl_1", "choices": []object{{"message": message, "finish_reason": r.ending("stop", "tool_calls", "length")}},
		"usage": object{"prompt_tokens": PromptTokens, "completion_tokens": CompletionTokens, "total_tokens": TotalTokens},
	}
}

func messages(r Reply) object {
	content := []object{}
	if r.Text != "" {
		content = append(content, object{"type": "text", "text": r.Text})
	}
	for _, call := range r.Calls {
		content = append(content, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": call.arguments()})
	}
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "content": content, "stop_reason": r.ending("end_turn", "tool_use", "max_tokens"),
		"usage": object{"input_tokens": PromptTokens, "output_tokens": CompletionTokens},
	}
}

func gemini(r Reply) object {
	var parts []object
	if r.Text != "" {
		parts = append(parts, object{"text": r.Text})
	}
	for _, call := range r.Calls {
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": call.arguments()}})
	}
	return object{
		"responseId": "gemini_1", "candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": r.ending("STOP", "STOP", "MAX_TOKENS")}},
		"usageMetadata": object{"promptTokenCount": PromptTokens, "candidatesTokenCount": CompletionTokens, "totalTokenCount": TotalTokens},
	}
}
