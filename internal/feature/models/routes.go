// Package models serves what there is to read about language models: the providers, and a task's conversation.
package models

import (
	"cmp"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/model"
)

// Service implements feature.Feature.
type Service struct {
	Host      *feature.Host
	Store     store.Store
	Providers *ai.Providers
}

// Run has no work.
func (Service) Run(context.Context) error { return nil }

// Routes implements feature.Feature.
func (s Service) Routes() []route.Route {
	return []route.Route{
		route.Returns("GET /api/providers/status", route.Viewer, "List the model providers, and say which are configured",
			func(r *route.Request) (model.ProviderStatuses, error) { return s.Providers.Statuses(r.Ctx) }),
		route.Returns("GET /api/tasks/{taskId}/conversation", route.Viewer, "Get the messages that a chat or text task sends its model, and the reply",
			func(r *route.Request) (*model.Conversation, error) { return s.conversation(r.Ctx, r.Text("taskId")) }),
	}
}

func (s Service) conversation(ctx context.Context, taskID string) (shown *model.Conversation, _ error) {
	address, err := store.AddressOf(ctx, s.Store, taskID)
	if err != nil {
		return nil, err
	}
	var invalid error
	err = s.Host.Read(store.LowPriority(ctx), address.Run, func(source graph.Source) {
		run := graph.Must(s.Store.Run(ctx, address.Run))
		t := cmp.Or(source.Select(state.Select{Numbers: []int{address.N}})...)
		if t == nil || run.Removal != state.Present {
			graph.Abort(fault.ErrNotFound)
		}
		shown, invalid = llm.Show(source, run, t)
	})
	if errors.Is(err, fault.ErrNotFound) {
		return nil, engine.NoSuchTask(taskID)
	}
	return shown, cmp.Or(err, invalid)
}
