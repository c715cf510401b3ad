package server

import (
	"context"
	"os"

	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/internal/task/media"
	"github.com/attacca-engine/attacca/internal/task/vector"
	"github.com/attacca-engine/attacca/model"
)

// aiCalls has a line for each outgoing type with the trait AI. A node serves them even under --no-ai, for the runs that others began.
func (n *space) aiCalls() task.Registry {
	chat := llm.New(n.providers, n.node.histories)
	index := &vector.Call{Providers: n.providers, Connections: n.node.connections, BuiltIn: func() vector.Store { return n.vectors }}
	generate := &media.Call{Providers: n.providers}
	return task.Registry{
		model.TypeLLMChatComplete: chat,
		model.TypeLLMTextComplete: chat,

		model.TypeGenerateEmbeddings: index,
		model.TypeIndexText:          index,
		model.TypeStoreEmbeddings:    index,
		model.TypeSearchIndex:        index,
		model.TypeSearchEmbeddings:   index,
		model.TypeGetEmbeddings:      index,
		model.TypeGenerateImage:      generate,
		model.TypeGenerateAudio:      generate,
	}
}

func (s *Server) prepareProviders() (err error) {
	s.histories = llm.NewCache()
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
