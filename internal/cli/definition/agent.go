package definition

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Agent is the kind whose values are *model.Object, each an agent's config. A server stores one as a workflow of its name.
var Agent = &Kind{
	Noun:      "agent",
	folder:    "agents",
	marks:     []string{"model", "agents", "instructions"},
	matches:   looksLikeAgent,
	empty:     func() any { return new(model.Object) },
	identify:  func(value any) (string, *int) { return jsonv.Text(jsonv.NewDoc(*value.(*model.Object)), "name"), nil },
	unstamped: func(value any) any { return value },
	check: func(value any, _ []byte, _ validate.Options) (fault.Violations, []validate.Warning) {
		_, err := agent.Compile(*value.(*model.Object))
		violations, _ := errors.AsType[fault.Violations](err)
		for i := range violations {
			violations[i].Path = strings.TrimPrefix(strings.TrimPrefix(violations[i].Path, "agentConfig"), ".")
		}
		return violations, nil
	},
	dryRun: func(value any, _ map[string]*model.TaskDef) connect.Request { return agentRequest("compile", value) },
	adapt:  func(save *connect.Request, change Change) { *save = agentRequest("deploy", change.Value) },
}

// agentVersion is that of an agent's workflow.
const agentVersion = 1

func agentRequest(verb string, config any) connect.Request {
	return connect.Request{Method: http.MethodPost, Path: []string{"agent", verb}, Body: model.AgentRequest{AgentConfig: *config.(*model.Object)}}
}

// asWorkflow returns the workflow that an agent is stored as, and any other definition as it is.
func (d *Definition) asWorkflow() *Definition {
	if d.Kind != Agent {
		return d
	}
	if d.workflow != nil {
		return d.workflow
	}
	def := &model.WorkflowDef{Name: d.Name, Version: agentVersion}
	if compiled, err := agent.Compile(*d.Value.(*model.Object)); err == nil { // check reports the error
		def = compiled.Def
	}
	return &Definition{Kind: Workflow, Name: d.Name, Version: &def.Version, Value: def, agent: d}
}

// asWritten is the reverse of asWorkflow.
func (d *Definition) asWritten() *Definition {
	if d.agent != nil {
		return d.agent
	}
	return d
}

// config returns the agent that a workflow was compiled from, or nil.
func (d *Definition) config() *Definition {
	def, isWorkflow := d.Value.(*model.WorkflowDef)
	if !isWorkflow || !agent.Is(def) {
		return nil
	}
	config, _ := Agent.Decode(agent.ConfigOf(def))
	config.workflow = d
	return config
}

// findAgents replaces each stored workflow that is just what its config compiles to. One that has been edited since,
// or that another release has compiled, stays a workflow, or an export would lose the difference.
func findAgents(ctx context.Context, server *connect.Server, stored []*Definition) error {
	return askEach(ctx, len(stored), func(ctx context.Context, i int) error {
		d, config := stored[i], stored[i].config()
		if config == nil {
			return nil
		}
		var compiled struct {
			WorkflowDef model.Raw `json:"workflowDef"`
		}
		err := server.Ask(ctx, &compiled, agentRequest("compile", config.Value))
		if refusal, ok := errors.AsType[*client.Error](err); ok && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusNotFound) {
			return nil
		}
		def := model.NewWorkflowDef()
		if err == nil {
			err = wire.DecodeStored(compiled.WorkflowDef, def)
		}
		if err != nil {
			return fmt.Errorf("compile %s: %w", config, err)
		}
		def.Audit = d.Value.(*model.WorkflowDef).Audit
		if d.equal(&Definition{Kind: Workflow, Value: def}) {
			d.agent, stored[i] = config, config
		}
		return nil
	})
}

// compareAgent is Plan.compare for an agent, given the stored workflows of its name.
func compareAgent(d *Definition, versions []*Definition) (change Change, _ error) {
	change = Change{Definition: d, Action: Created}
	for i, stored := range versions {
		isReplaced := *stored.Version == agentVersion
		if (isReplaced || i == len(versions)-1) && stored.config() == nil {
			return change, fmt.Errorf("the %s is no agent: give the agent another name, or delete the workflow", stored)
		}
		if isReplaced {
			change.Old, change.Action = stored.config(), Updated
		}
	}
	err := d.adopt(change.Old)
	switch {
	case change.Old == nil || !d.equal(change.Old):
	case change.Old.workflow.agent == nil:
		change.Reason = "its workflow is not what the config compiles to"
	default:
		change.Action = Unchanged
	}
	return change, err
}

// lendCredentials gives task definitions the secrets that a deployment of the agents would add, so that the next apply does not take them away.
func lendCredentials(definitions []*Definition) {
	tasks := taskDefs(definitions)
	for _, d := range definitions {
		if d.Kind != Agent {
			continue
		}
		compiled, _ := agent.Compile(*d.Value.(*model.Object))
		for _, worker := range model.Value(compiled).Workers {
			for _, secret := range worker.RuntimeMetadata {
				if task := tasks[worker.Name]; task != nil && !slices.Contains(task.RuntimeMetadata, secret) {
					task.RuntimeMetadata = append(task.RuntimeMetadata, secret)
				}
			}
		}
	}
}
