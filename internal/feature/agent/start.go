package agent

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Start deploys a config that the request brings. The run gets its own copy, whatever is deployed under that name meanwhile.
func (s *Service) Start(ctx context.Context, request *model.AgentRequest, createdBy string) (*model.AgentReceipt, error) {
	start, workers, err := s.prepare(ctx, request, s.Deploy)
	if err != nil {
		return nil, err
	}
	start.CreatedBy = createdBy
	id, _, err := s.host.StartWithEntries(ctx, start, state.Origin{}, func(string) []state.EntryWrite { return nil })
	return &model.AgentReceipt{ExecutionID: id, AgentName: start.Name, RequiredWorkers: workers}, err
}

// prepare returns the start that a request stands for, and the names of its workers. It calls register for an inline config.
func (s *Service) prepare(ctx context.Context, request *model.AgentRequest, register func(context.Context, *agent.Compiled) error) (*model.StartWorkflowRequest, []string, error) {
	start, err := agent.StartRequest(request)
	if err != nil {
		return nil, nil, err
	}
	var def *model.WorkflowDef
	workers := []string{}
	switch {
	case !request.AgentConfig.Empty():
		compiled, err := s.Compile(ctx, request)
		if err == nil {
			err = register(ctx, compiled)
		}
		if err != nil {
			return nil, nil, err
		}
		def, workers, start.WorkflowDef = compiled.Def, compiled.WorkerNames(), compiled.Def
	case start.Name == "":
		return nil, nil, fault.Invalid("the request needs the name of a deployed agent, or an agentConfig")
	default:
		if def, err = s.deployed(ctx, start.Name, start.Version); err != nil {
			return nil, nil, err
		}
		if compiled, err := agent.Compile(agent.ConfigOf(def)); err == nil { // another server may have compiled what this one cannot
			workers = compiled.WorkerNames()
		}
	}
	start.Name, start.Version = def.Name, new(def.Version)
	if request.Model != "" || request.TimeoutSeconds != 0 {
		start.WorkflowDef, err = overridden(*def, request)
	}
	return start, workers, err
}

// overridden returns a definition with the request's model and timeout.
func overridden(def model.WorkflowDef, request *model.AgentRequest) (*model.WorkflowDef, error) {
	if request.Model != "" {
		config, _ := jsonv.AsObject(jsonv.NewDoc(agent.ConfigOf(&def)))
		compiled, err := agent.Compile(jsonv.Encode(config.Clone().SetAll(jsonv.NewObject("model", request.Model))))
		if err != nil {
			return nil, err
		}
		def.Tasks, def.OutputParameters, def.Metadata = compiled.Def.Tasks, compiled.Def.OutputParameters, compiled.Def.Metadata
	}
	if request.TimeoutSeconds != 0 {
		def.TimeoutSeconds, def.TimeoutPolicy = request.TimeoutSeconds, model.TimeoutWorkflow
	}
	return &def, nil
}
