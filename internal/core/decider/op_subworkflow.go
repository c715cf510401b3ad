package decider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// subWorkflow asks for a child run, and then follows that run's reports.
type subWorkflow struct{ ordinary }

func (subWorkflow) input(d *Decision, t *state.Task, node *plan.Node) *jsonv.Object {
	if node.Extra == nil {
		return d.expressions.parameters(t, node)
	}
	param := d.expressions.expand(node.Extra, t, "", "the subWorkflowParam of task "+t.Ref)
	name, version, definition := jsonv.Get(param, "name"), jsonv.Get(param, "version"), jsonv.Get(param, "workflowDefinition")
	if inline := node.Task.SubWorkflowParam.WorkflowDefinition; inline != nil && inline.Definition != nil {
		definition = jsonv.Get(jsonv.Get(jsonv.Raw(node.JSON()), "subWorkflowParam"), "workflowDefinition")
	}
	if _, isObject := jsonv.AsObject(definition); isObject {
		name, version = jsonv.Get(definition, "name"), jsonv.Get(definition, "version")
	}
	input := jsonv.NewObject(
		"subWorkflowName", name, "subWorkflowVersion", version, "subWorkflowTaskToDomain", jsonv.Get(param, "taskToDomain"),
		"subWorkflowDefinition", definition, "priority", jsonv.Get(param, "priority"),
		"idempotencyKey", jsonv.Get(param, "idempotencyKey"), "idempotencyStrategy", jsonv.Get(param, "idempotencyStrategy"),
		"workflowInput", d.expressions.parameters(t, node))
	if labels := textLabels(jsonv.Get(param, "labels")); labels.Len() > 0 {
		input.Set("subWorkflowLabels", labels)
	}
	if namespace := text(param, "namespace"); namespace != "" {
		input.Set("subWorkflowNamespace", namespace)
	}
	return input
}

func (subWorkflow) act(d *Decision, t *state.Task, _ *plan.Node) {
	if t.Child.ID != "" {
		return
	}
	if d.run.Depth >= d.Limits.WorkflowDepth {
		d.fail(t, model.TaskFailed, fmt.Sprintf("Sub-workflows are nested past the greatest depth of %d (--max-workflow-depth)", d.Limits.WorkflowDepth))
		return
	}
	given := d.Open(t.Input)
	input := asObject(jsonv.Get(given, "workflowInput"))
	if input.Len() == 0 {
		// The child's tasks may pass this on, and it holds the child's definition.
		input = asObject(jsonv.Raw(conceal.Within(given.Bytes())))
	}
	request := jsonv.NewObject("name", text(given, "subWorkflowName"), "input", input, "priority", jsonv.Get(given, "priority"))
	if version, _ := jsonv.AsInt(jsonv.Get(given, "subWorkflowVersion")); version != 0 {
		request.Set("version", jsonv.Int(version))
	}
	if domains := asObject(jsonv.Get(given, "subWorkflowTaskToDomain")); domains.Len() > 0 {
		request.Set("taskToDomain", domains)
	}
	if d.run.Partition != "" {
		request.Set("partition", d.run.Partition)
	}
	if d.run.FairnessKey != "" {
		request.Set("fairnessKey", d.run.FairnessKey)
	}
	if labels := jsonv.Get(given, "subWorkflowLabels"); !jsonv.IsNull(labels) {
		request.Set("labels", labels)
	}
	owner := d.children.ownerOf(given)
	if definition := jsonv.Get(given, "subWorkflowDefinition"); !jsonv.IsNull(definition) {
		if owner != "" {
			d.fail(t, model.TaskFailed, fmt.Sprintf("A workflowDefinition cannot run in the namespace %.100s: only a workflow that is shared can", owner))
			return
		}
		request.Set("workflowDef", definition)
		input.Set("_systemMetadata", jsonv.NewObject("dynamic", true))
	}
	if owner != "" {
		if flaw := d.screen("The input", jsonv.Encode(input)); flaw != "" {
			d.fail(t, model.TaskFailed, flaw)
			return
		}
	}
	d.children.launchFor(t, state.Child, "subworkflow", owner, request)
}

// startWorkflow asks for a run that it does not wait for, and completes once that exists.
type startWorkflow struct{ ordinary }

func (startWorkflow) act(d *Decision, t *state.Task, _ *plan.Node) {
	if t.Child.ID != "" {
		return
	}
	request, given := jsonv.AsObject(jsonv.Get(d.Open(t.Input), "startWorkflow"))
	if !given {
		d.fail(t, model.TaskFailed, "The input 'startWorkflow' must hold a start request")
		return
	}
	d.children.launchFor(t, state.Detached, "startworkflow", "", request.Clone())
}

// launchFor sends for an attempt's run, to the namespace owner unless that is empty.
func (c *children) launchFor(t *state.Task, relation state.Relation, purpose, owner string, request *jsonv.Object) {
	name := fmt.Sprintf("%s:%s:%s:%d", purpose, c.d.run.ID, t.ID(), t.RetryCount)
	if t.Resets > 0 {
		name += fmt.Sprintf(":%d", t.Resets)
	}
	launch := c.newLaunch(state.DerivedID(name), relation, t.N, t.Span(), request)
	if owner == "" {
		c.launch(launch, request)
	} else {
		c.launchForeign(owner, launch, request)
	}
	t.Child = state.ChildState{ID: launch.ID, Namespace: owner}
}

func (c *children) launch(launch *state.Launch, request *jsonv.Object) {
	launch.Request = c.encodeRequest(request)
	c.d.send(&state.Message{Launch: launch})
}

func (c *children) encodeRequest(request *jsonv.Object) []byte {
	return c.d.payloads.encode(request, "the request for workflow "+clip(text(request, "name"), 100)).Data
}

// newLaunch returns a launch without its request, which inherits the correlation id, domains and labels unless it has its own.
func (c *children) newLaunch(id string, relation state.Relation, from int, trace *state.Trace, request *jsonv.Object) *state.Launch {
	if text(request, "correlationId") == "" {
		request.Set("correlationId", jsonv.OrNull(c.d.run.CorrelationID))
	}
	if asObject(jsonv.Get(request, "taskToDomain")).Len() == 0 {
		request.Set("taskToDomain", render.TextMap(c.d.run.Domains))
	}
	if labels := jsonv.Get(request, "labels"); !jsonv.IsNull(labels) {
		request.Set("labels", textLabels(labels))
	}
	launch := &state.Launch{
		ID: id, Relation: relation, From: state.TaskAddress{Run: c.d.run.Key, N: from}, FromID: c.d.run.ID, EventDepth: c.d.run.Origin.EventDepth,
		Root: cmp.Or(c.d.run.Root, c.d.run.Key), Trace: trace,
		Vetted: c.d.run.Vetted, Labels: c.d.run.Labels, Masked: c.d.run.Masked,
	}
	named := c.d.plan().Secrets
	if t := c.d.attempts.find(from); t != nil {
		named = slices.Concat(graph.SkillSecrets(c.d, t), graph.VersionSecrets(c.d, &c.d.run, t))
	}
	launch.Secrets = sortedSet(slices.Concat(c.d.run.Secrets, named))
	if relation == state.Child {
		launch.Mocked, launch.Fair = c.mockedIn(from), c.d.sharedKey(c.d.attempts.get(from))
	}
	if relation != state.Detached {
		launch.Depth = c.d.run.Depth + 1
	}
	return launch
}
