package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

// Answer returns the result of a chat or text task whose model has given a reply. It is for tests that stand in for a model.
func Answer(ctx context.Context, request task.Request, reply Reply) task.Result {
	in, err := parseInput(request.Input)
	if err != nil {
		return invalid(err)
	}
	return answer{request: request, in: in, reply: reply}.result(ctx)
}

// answer is a reply on its way to becoming a result.
type answer struct {
	request task.Request
	in      *input
	reply   Reply
	// provider is the one that gave it, and condensed counts the turns that it was sent a summary of.
	provider  string
	condensed int
}

// maxOutputDepth leaves room for the payloads that an output is put into.
const maxOutputDepth = jsonv.MaxDepth - 100

// copies names the members of an output that repeat others, and must be masked with them.
var copies = map[string]string{"text": "providerState", "reasoning": "providerState", "method": "ownMethod"}

// result counts the tokens even of a reply that fails its checks.
func (a answer) result(ctx context.Context) task.Result {
	output, err := a.output()
	encoded := jsonv.Encode(output)
	if jsonv.DeeperThan(encoded, maxOutputDepth) {
		encoded, err = jsonv.Encode(a.counts()), fmt.Errorf("the model's reply is nested more than %d levels deep", maxOutputDepth)
	}
	if err == nil && at(output, "toolCalls") == nil {
		err = a.check(ctx, at(output, "result"))
	}
	if len(a.request.Task.Masked) > 0 && err != nil { // in a text, masked fields cannot be found
		encoded = jsonv.Encode(a.counts())
	}
	result := task.Result{Output: encoded, Tokens: a.reply.Tokens}
	for _, key := range a.request.Task.Masked {
		if copied := copies[key]; copied != "" {
			result.Masked = append(result.Masked, copied)
		}
	}
	if err != nil {
		result.Failed, result.InDoubt, result.Reason = true, true, sentence(err)
	}
	return result
}

func (a answer) counts() *jsonv.Object {
	tokens := a.reply.Tokens
	return jsonv.NewObject("promptTokens", jsonv.Int(tokens.PromptTokens), "completionTokens", jsonv.Int(tokens.CompletionTokens), "tokenUsed", jsonv.Int(tokens.TotalTokens))
}

func (a answer) output() (*jsonv.Object, error) {
	reply, text := a.reply, strings.TrimSpace(a.reply.Text)
	output := jsonv.NewObject("result", resultOf(text), "finishReason", reply.finishReason(), "media", []any{}).SetAll(a.counts())
	output.SetAll(object("responseId", reply.id, "reasoning", strings.TrimSpace(reply.reasoning)))
	if reply.reasoningTokens > 0 {
		output.Set("reasoningTokens", jsonv.Int(reply.reasoningTokens))
	}
	if a.condensed > 0 {
		output.Set("_condensation", jsonv.NewObject("exchangesCondensed", jsonv.Int(int64(a.condensed))))
	}
	// A call that was cut off may lack some of its arguments, and must not run.
	if reason := reply.finishReason(); len(reply.Calls) == 0 || reason == finishMaxTokens || reason == finishFiltered {
		if reason == finishToolCalls {
			output.Set("finishReason", finishStop)
		}
		return output, nil
	}
	tasks, err := tasksOf(reply.Calls, a.in.Tools, a.request)
	if err != nil {
		return output, err
	}
	output.SetAll(jsonv.NewObject("result", []any{}, "finishReason", finishToolCalls, "toolCalls", tasks)).SetAll(object("text", text))
	if reply.hasState {
		output.Set("providerState", jsonv.NewObject("provider", a.provider, "model", a.in.Model, "parts", slice.Map(reply.parts, func(part any) any {
			if index, isCall := jsonv.AsInt(at(part, "toolCall")); isCall && index >= 0 && int(index) < len(reply.Calls) {
				return objectOf(part).SetAll(object("toolCall", reply.Calls[index].ID))
			}
			return part
		})))
	}
	return output, nil
}

// resultOf returns the object that a text is, and otherwise the text.
func resultOf(text string) any {
	if object, isObject := jsonv.AsObject(jsonIn(text)); isObject {
		return object
	}
	return text
}

// jsonIn returns the JSON that is all of a text, or all of its code fence, or else the text.
func jsonIn(text string) any {
	inner := text
	if fenced, found := strings.CutPrefix(text, "```"); found {
		inner = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(fenced, "json"), "JSON"), "```")
	}
	if decoded, err := jsonv.Decode([]byte(inner)); err == nil {
		return decoded
	}
	return text
}

func (a answer) check(ctx context.Context, result any) error {
	if text, isText := result.(string); isText && a.in.JSONOutput {
		return fmt.Errorf("jsonOutput is set, but the model's reply is no JSON object (it ended with %s)", a.reply.finishReason())
	} else if isText {
		result = jsonIn(text)
	}
	if a.in.OutputSchema == nil {
		return nil
	}
	found, err := a.request.Eval(ctx, eval.Request{Language: eval.Schema, Source: string(a.in.OutputSchema.Data), Input: jsonv.Raw(jsonv.Encode(result))})
	if err != nil {
		return fmt.Errorf("the model's reply cannot be checked against outputSchema: %w", err)
	}
	if violations := listAt(found); len(violations) > 0 {
		return errors.New("the model's reply breaks outputSchema: " + strings.Join(slice.Map(violations, func(violation any) string {
			return render.MaskViolation(textOf(violation), a.request.Task.Masked)
		}), "; "))
	}
	return nil
}

// sentence makes a task's reason of an error.
func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}
