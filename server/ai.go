package server

import (
	"context"
	"os"

	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/model"
)

// aiCalls has a line for each outgoing type with the trait AI. A node serves them even under --no-ai, for the runs that others began.
func (n *space) aiCalls() task.Registry {
	chat := llm.New(n.providers, llm.NewCache())
	return task.Registry{
		model.TypeLLMChatComplete: chat,
		model.TypeLLMTextComplete: chat,
	}
}

func (s *Server) prepareProviders() (err error) {
	s.providers, err = ai.New(ai.Options{
		Settings: ai.Settings(s.config.AI), Outbound: s.outbound, MaxReplyBytes: s.config.limits().HTTPResponse, LookupEnv: os.LookupEnv,
		Secret: func(ctx context.Context, name string) (string, bool, error) { return s.home.secret(ctx, name) },
	})
	return err
}

func (n *space) newProviders() *ai.Providers {
	if n.isDefault() {
		return n.node.providers
	}
	return n.node.providers.Restricted(n.secret, func(name string) error { return n.grants().Provider(name) })
}

func (n *space) secret(ctx context.Context, name string) (string, bool, error) {
	view, err := n.options.Catalog.Fresh(ctx)
	if err != nil {
		return "", false, err
	}
	return view.Secret(ctx, name)
}
