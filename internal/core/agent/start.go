package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Is reports whether a definition is an agent's, whichever server has compiled it.
func Is(def *model.WorkflowDef) bool { return ConfigOf(def) != nil }

// Definitions gives the stored ones. A nil version is the latest.
type Definitions interface {
	Workflow(ctx context.Context, name string, version *int) (*model.WorkflowDef, error)
}

// Deployed returns an agent's definition, and refuses that of any other workflow.
func Deployed(ctx context.Context, stored Definitions, name string, version *int) (*model.WorkflowDef, error) {
	def, err := stored.Workflow(ctx, name, version)
	if err == nil && !Is(def) {
		return nil, fault.NotFound("the workflow %s is no agent", name)
	}
	return def, err
}

// CheckRequest refuses what no agent here can be asked for.
func CheckRequest(request *model.AgentRequest) error {
	switch {
	case request.Framework != "":
		return fault.Invalid("framework: %.80q is not supported: send an agentConfig", request.Framework)
	case request.StaticPlan != nil:
		return fault.Invalid("static_plan: the strategy plan_execute is not supported")
	case request.TimeoutSeconds < 0:
		return fault.Invalid("timeoutSeconds: must not be negative")
	}
	return nil
}

// StartRequest returns the start of the agent that a request names. A known idempotency key leads to the earlier run.
func StartRequest(request *model.AgentRequest) (*model.StartWorkflowRequest, error) {
	if err := CheckRequest(request); err != nil {
		return nil, err
	}
	if strings.TrimSpace(request.Prompt) == "" && request.Context.Empty() && !slices.ContainsFunc(request.Media, func(one string) bool { return one != "" }) {
		return nil, fault.Invalid("an agent needs a prompt, media or a context to start")
	}
	media := append([]any{}, slice.Map(request.Media, func(one string) any { return one })...)
	start := &model.StartWorkflowRequest{
		Name: cmp.Or(request.Name, request.AgentName), Version: request.Version,
		Input: jsonv.Encode(object("prompt", request.Prompt, "media", media, "context", jsonv.NewDoc(request.Context), "session_id", request.SessionID, "cwd", ".")),
	}
	if key := request.IdempotencyKey; key != "" {
		start.IdempotencyKey, start.IdempotencyStrategy, start.CorrelationID = key, model.IdempotencyReturnExisting, &key
	}
	if request.RunID != "" {
		start.TaskToDomain = map[string]string{"*": request.RunID}
	}
	return start, nil
}
