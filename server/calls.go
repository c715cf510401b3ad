package server

import (
	"github.com/attacca-engine/attacca/internal/task"
	httptask "github.com/attacca-engine/attacca/internal/task/http"
	"github.com/attacca-engine/attacca/internal/task/jdbc"
	"github.com/attacca-engine/attacca/internal/task/kafka"
	"github.com/attacca-engine/attacca/internal/task/mcp"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

// newCalls has a line for each outgoing type in the table of kinds.
func (s *Server) newCalls(rules outbound.Rules) task.Registry {
	tools := mcp.New(rules, Version())
	http := httptask.New(httptask.Options{Outbound: rules, MaxResponseBytes: s.config.limits().HTTPResponse})
	return task.Registry{
		model.TypeListMCPTools: tools,
		model.TypeCallMCPTool:  tools,
		model.TypeHTTP:         http,
		model.TypeHTTPPoll:     httptask.Poll{HTTP: http},
		model.TypeJDBC:         jdbc.Call{Connections: s.connections, Limits: s.config.limits()},
		model.TypeKafkaPublish: kafka.New(s.brokers.Kafka, rules),
	}
}
