// Package definition finds definitions in files, tells their kinds apart by
// shape, checks them, and compares them with what a server holds.
package definition

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Definition is one workflow, task definition, agent, event handler, webhook, schedule or alert rule.
type Definition struct {
	Kind    *Kind
	Name    string
	Version *int // nil for a kind without versions
	// Value is a pointer to the kind's model type.
	Value any
	// Source is nil for a definition that came from a server.
	Source *document.Document

	written []byte
	// workflow is what a stored agent is stored as, and agent is what a workflow is compiled from.
	workflow, agent *Definition
}

// Decode reads one definition of the kind.
func (k *Kind) Decode(data []byte) (*Definition, error) {
	value := k.empty()
	if err := wire.DecodeStored(data, value); err != nil {
		return nil, err
	}
	name, version := k.identify(value)
	return &Definition{Kind: k, Name: name, Version: version, Value: value, written: data}, nil
}

// key is unique to what a server stores the definition as.
func (d *Definition) key() string {
	if d.Kind == Agent {
		return (&Definition{Kind: Workflow, Name: d.Name, Version: new(agentVersion)}).String()
	}
	return d.String()
}

func (d *Definition) String() string {
	if d.Version == nil {
		return fmt.Sprintf("%s %q", d.Kind.Noun, d.Name)
	}
	return fmt.Sprintf("%s %q version %d", d.Kind.Noun, d.Name, *d.Version)
}

// save creates or replaces the definition on a server.
func (c Change) save(ctx context.Context, server *connect.Server) error {
	request := connect.Request{Method: http.MethodPost, Path: c.Kind.path, Query: url.Values{"whole": {"true"}}, Body: c.Value}
	if c.Kind.adapt != nil {
		c.Kind.adapt(&request, c)
	}
	if _, err := server.Send(ctx, request); err != nil {
		return fmt.Errorf("save %s: %w", c.Definition, err)
	}
	return nil
}

// equal reports whether saving one over the other would change nothing. The order
// of a payload's keys counts, because runs show it; the spelling of a string does not.
func (d *Definition) equal(other *Definition) bool {
	a, b := d.canonical(), other.canonical()
	return a != nil && bytes.Equal(a, b)
}

func (d *Definition) canonical() []byte {
	data, err := wire.Encode(d.Kind.unstamped(d.Value))
	if err != nil {
		return nil
	}
	if value, err := jsonv.Decode(data); err == nil {
		return jsonv.Encode(value)
	}
	return data
}

// taskDefs returns the task definitions among some definitions, by name. A later one wins.
func taskDefs(definitions []*Definition) map[string]*model.TaskDef {
	tasks := map[string]*model.TaskDef{}
	for _, d := range definitions {
		if task, ok := d.Value.(*model.TaskDef); ok {
			tasks[d.Name] = task
		}
	}
	return tasks
}

// workflowDefs returns the workflows among some definitions. A later one replaces an earlier of its name and version.
func workflowDefs(definitions []*Definition) (workflows []*model.WorkflowDef) {
	seen := map[string]bool{}
	for _, d := range slices.Backward(definitions) {
		if workflow, ok := d.asWorkflow().Value.(*model.WorkflowDef); ok && !seen[d.key()] {
			seen[d.key()], workflows = true, append(workflows, workflow)
		}
	}
	return workflows
}

// sinks returns the events that webhooks, alert rules, and the callbacks of schedules' runs, publish to.
func sinks(definitions []*Definition) (events []string) {
	var rules []*model.AlertRule
	var schedules []*model.Schedule
	for _, d := range definitions {
		switch value := d.Value.(type) {
		case *model.AlertRule:
			rules = append(rules, value)
		case *model.Schedule:
			schedules = append(schedules, value)
		case *model.Webhook:
			events = append(events, value.Event())
		}
	}
	return append(events, validate.Sinks(rules, schedules)...)
}
