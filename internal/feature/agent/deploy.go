package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// Compile stores nothing.
func (s *Service) Compile(ctx context.Context, request *model.AgentRequest) (*agent.Compiled, error) {
	if err := agent.CheckRequest(request); err != nil {
		return nil, err
	}
	if request.AgentConfig.Empty() {
		return nil, fault.Invalid("agentConfig: is required")
	}
	compiled, err := agent.Compile(request.AgentConfig)
	if err != nil {
		return nil, err
	}
	return compiled, s.host.Catalog.ValidateWorkflow(ctx, compiled.Def)
}

// Deploy stores an agent as version 1, with the task definitions of its workers. It writes nothing that is there already.
func (s *Service) Deploy(ctx context.Context, compiled *agent.Compiled) error {
	def := compiled.Def
	return s.edit(ctx, store.WorkflowDefs, def.Name, func(ctx context.Context, view *catalog.View) error {
		var stored *model.WorkflowDef
		for _, version := range []*int{nil, &def.Version} {
			var err error
			if stored, err = view.Workflow(ctx, def.Name, version); err != nil && !errors.Is(err, fault.ErrNotFound) {
				return err
			}
			if stored != nil && !agent.Is(stored) {
				return fault.Conflict("the workflow %s exists and is no agent: give the agent another name, or delete the workflow", def.Name)
			}
		}
		if err := s.registerWorkers(ctx, compiled); err != nil || stored != nil && sameDefinition(*stored, *def) {
			return err
		}
		return s.host.Catalog.SaveWorkflow(ctx, def, true)
	})
}

func sameDefinition(a, b model.WorkflowDef) bool {
	a.Audit, b.Audit = model.Audit{}, model.Audit{}
	return bytes.Equal(entries.Encode(a), entries.Encode(b))
}

// registerWorkers leaves the settings of a task definition that exists, and only adds the credentials that it lacks.
func (s *Service) registerWorkers(ctx context.Context, compiled *agent.Compiled) error {
	for _, wanted := range compiled.Workers {
		err := s.edit(ctx, store.TaskDefs, wanted.Name, func(ctx context.Context, view *catalog.View) error {
			stored, err := view.TaskDef(ctx, wanted.Name)
			if err != nil {
				return err
			}
			def := *wanted
			if stored != nil {
				lacking := slices.DeleteFunc(slices.Clone(wanted.RuntimeMetadata), func(name string) bool { return slices.Contains(stored.RuntimeMetadata, name) })
				if len(lacking) == 0 {
					return nil
				}
				def = *stored
				def.RuntimeMetadata = slices.Concat(stored.RuntimeMetadata, lacking)
			}
			return s.host.Catalog.SaveTaskDefs(ctx, []*model.TaskDef{&def})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// edit calls change, whose write holds only if the named definitions are still as its view shows them, until it does.
func (s *Service) edit(ctx context.Context, kind store.Kind, name string, change func(context.Context, *catalog.View) error) error {
	for {
		tag, err := s.host.Catalog.ETag(ctx, kind, name)
		if err != nil {
			return err
		}
		view, err := s.host.Catalog.Fresh(ctx)
		if err != nil {
			return err
		}
		unchanged := etag.Condition{Match: tag}
		if tag == etag.Absent {
			unchanged.NoneMatch = "*"
		}
		if err := change(etag.With(ctx, unchanged), view); !errors.Is(err, fault.ErrChanged) {
			return err
		}
	}
}

func (s *Service) deployed(ctx context.Context, name string, version *int) (*model.WorkflowDef, error) {
	view, err := s.host.Catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return agent.Deployed(ctx, view, name, version)
}

func (s *Service) config(ctx context.Context, name string, version *int) (model.Object, error) {
	def, err := s.deployed(ctx, name, version)
	if err != nil {
		return nil, err
	}
	return agent.ConfigOf(def), nil
}

func (s *Service) delete(ctx context.Context, name string, version *int) error {
	return s.edit(ctx, store.WorkflowDefs, name, func(ctx context.Context, view *catalog.View) error {
		def, err := agent.Deployed(ctx, view, name, version)
		if err != nil {
			return err
		}
		return s.host.Catalog.DeleteWorkflow(ctx, name, def.Version)
	})
}

func (s *Service) list(ctx context.Context) ([]model.AgentSummary, error) {
	documents, err := s.host.Catalog.Workflows(ctx, agent.Classifier)
	agents := []model.AgentSummary{}
	for _, document := range documents {
		def := model.NewWorkflowDef()
		if err := wire.DecodeStored(document, def); err != nil {
			return nil, err
		}
		if !agent.Is(def) {
			continue
		}
		if last := len(agents) - 1; last >= 0 && agents[last].Name == def.Name { // versions come in rising order
			agents = agents[:last]
		}
		sum := sha256.Sum256(agent.ConfigOf(def))
		agents = append(agents, model.AgentSummary{
			Name: def.Name, Version: def.Version, Type: "conductor", Tags: []string{}, Description: model.Value(def.Description),
			Checksum: hex.EncodeToString(sum[:]), CreateTime: def.CreateTime, UpdateTime: def.UpdateTime,
		})
	}
	return agents, err
}
