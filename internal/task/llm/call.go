package llm

import (
	"context"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/model"
)

// Call implements task.Call, for both types.
type Call struct {
	providers *ai.Providers
	cache     *Cache
}

// New returns the Call of one namespace.
func New(providers *ai.Providers, cache *Cache) *Call { return &Call{providers, cache} }

// Run asks a model once.
func (c *Call) Run(ctx context.Context, request task.Request) task.Result {
	in, err := parseInput(request.Input)
	if err != nil {
		return invalid(err)
	}
	opening, err := in.opening(isChat(request.Task))
	if err != nil {
		return invalid(err)
	}
	endpoint, err := c.providers.Endpoint(ctx, in.Provider, in.BaseURL)
	if err != nil {
		return failure(err)
	}
	if strings.TrimSpace(in.Model) == "" {
		return invalid(errors.New("it names no model"))
	}
	turns, err := c.turns(request, &in.dialogue)
	if errors.Is(err, state.ErrDamaged) || fault.IsRefusal(err) {
		return failure(err)
	} else if err != nil {
		return task.Result{Requeue: err}
	}
	talk, err := in.converse(opening, turns)
	if err != nil {
		return task.Refuse(sentence(err))
	}
	media := &loader{endpoint: endpoint, files: request.Files, memory: mediaMemory}
	defer media.release()
	if err := media.attach(ctx, talk.messages); err != nil {
		return failure(err)
	}
	reply, sent, err := (&prompt{in, talk.messages, endpoint}).ask(ctx)
	if err != nil {
		return task.Result{Failed: true, InDoubt: sent, Reason: hideMasked(sentence(err), talk.messages, request.Task.Masked), Tokens: reply.Tokens}
	}
	return answer{request, in, reply, endpoint.Name, talk.condensed}.result(ctx)
}

func isChat(t *state.Task) bool { return t.Type == model.TypeLLMChatComplete }

// turns reads nothing for a task that can have no history.
func (c *Call) turns(request task.Request, d *dialogue) (turns []turn, _ error) {
	if t := request.Task; !isChat(t) || len(t.Scope) == len(t.Scope.Batches()) && len(d.Participants) == 0 {
		return nil, nil
	}
	run, err := request.Header()
	if err != nil {
		return nil, err
	}
	err = request.Read(func(source graph.Source) {
		turns = (&history{source: source, chat: request.Task, cache: c.cache, generation: run.Generation}).turns(d)
	})
	return turns, err
}

// hideMasked takes the history's masked values out of an error that quotes the request.
func hideMasked(text string, messages []message, masked []string) string {
	var values []any
	for _, m := range messages {
		values = append(values, m.value)
		for _, call := range m.calls {
			values = append(values, call.arguments)
		}
	}
	return (&render.Revealed{Input: values, Masked: masked}).Redact(text)
}

func failure(err error) task.Result { return task.Result{Failed: true, Reason: sentence(err)} }

func invalid(err error) task.Result {
	return task.Result{Failed: true, Reason: "Invalid input of a model's task: " + err.Error()}
}
