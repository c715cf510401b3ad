package server

import (
	"context"
	"maps"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/kafka"
	"github.com/attacca-engine/attacca/model"
)

// grants is asked at each use, so that one which is withdrawn stops at once.
func (n *space) grants() grant.Set { return grant.Of(n.settings()) }

func (n *space) quota() state.Quota { return n.node.directory.Quota(n.name) }

func (n *space) brokers() broker.Providers {
	if n.isDefault() {
		return n.node.brokers
	}
	return broker.Restricted{Providers: n.node.brokers, Namespace: n.name, Check: n.checkEvent, Changed: n.node.directory.Changed}
}

func (n *space) checkEvent(event string) error { return n.grants().Event(event) }

func (n *space) calls() task.Registry {
	calls := n.aiCalls()
	if n.isDefault() {
		maps.Copy(calls, n.node.calls)
		return calls
	}
	maps.Copy(calls, n.node.anonymousCalls)
	calls[model.TypeKafkaPublish] = calls[model.TypeKafkaPublish].(*kafka.Call).Restricted(n.checkEvent)
	return calls
}

// grantedScripts runs Python only for a namespace that is granted it.
type grantedScripts struct {
	engine.Evaluator
	grants func() grant.Set
}

func (s grantedScripts) Eval(ctx context.Context, request eval.Request) (jsonv.Raw, error) {
	if request.Language == eval.Python {
		if err := s.grants().Python(); err != nil {
			return nil, &eval.Error{Kind: eval.Thrown, Message: err.Error()}
		}
	}
	return s.Evaluator.Eval(ctx, request)
}
