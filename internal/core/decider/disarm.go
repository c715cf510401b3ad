package decider

import (
	"bytes"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// An expression for a secret is disarmed when a task's template reads it from data. A definition can also pass one on
// through a carrier: the run's input, its variables, a task's input or a loop's item. So a carrier is trusted for the
// secrets that were named when it was written, and an outsider's are disarmed on their way into it.

// disarmedFor returns expr.Env's Disarmed for an attempt's template, which is nil if the attempt can be handed no secret.
func (r *root) disarmedFor(template *expr.Template) func(path []string, isText bool) func(secret string) bool {
	if r.from == &atTop {
		return nil
	}
	run, node := &r.d.run, r.d.node(r.from)
	// A fork's item, or what a script makes of another namespace's text, may be a definition, which is granted whatever it names.
	// An agent's steps write no such thing, and pass its headers on in their outputs.
	all := node.Kind == model.TypeForkJoinDynamic && !describesTasks(node, template) || r.d.isShared() && !r.d.plan().IsAgent
	if !all && r.from.InSkill == 0 && run.Upgrades.Count == 0 && len(run.Secrets)+len(r.d.plan().Secrets)+len(node.Plan.Secrets) == 0 {
		return nil
	}
	return func(path []string, isText bool) func(string) bool {
		var names []string
		if !r.ofData && !r.isItems(node, template) {
			names = r.trustedAt(path, !isText && describesTasks(node, template))
		}
		granted, trusted := expr.Granted(graph.Grants(r.d, run, r.from)), expr.Granted(names)
		return func(secret string) bool { return (all || granted(secret)) && !trusted(secret) }
	}
}

// isItems reports whether a template came from an item of forkTaskInputs. The definition's own expressions there were evaluated by the fork.
func (r *root) isItems(node *plan.Node, template *expr.Template) bool {
	if !r.from.OwnParams {
		return false
	}
	item := r.d.Open(r.from.Params)
	return jsonv.Get(item, itemIndexKey) != nil && (template != node.Defaults || jsonv.Get(item, "taskDefinition") != nil)
}

// trustedAt lists the secrets whose expressions a template may take from a path.
func (r *root) trustedAt(path []string, describesTasks bool) []string {
	run := &r.d.run
	if len(path) < 2 {
		return nil
	}
	if path[0] == "workflow" {
		if path[1] == "input" || path[1] == "variables" {
			return r.d.carried()
		}
		return nil
	}
	source := r.d.expressions.resolve(path[0], r.from)
	if source == nil || source.Status == model.TaskSkipped { // a client gives a skipped task its input
		return nil
	}
	node := r.d.node(source)
	isItem := node.Is(kind.Loop) && len(path) > 2 && path[1] == "output" && path[2] == "loopItem"
	switch {
	case path[1] != "input" && !isItem:
		// What another namespace sent, a worker or script may have joined or decoded.
		if describesTasks && path[1] == "output" && (node.Class == kind.Worker || kind.Of(node.Kind).Script != "") && !r.d.isShared() {
			return []string{"*"}
		}
		return nil
	case run.Upgrades.Count > 0 && source.InSkill != 0: // it may be from before the upgrade
		return slices.Concat(run.Secrets, graph.SkillSecrets(r.d, source))
	}
	return graph.Grants(r.d, run, source)
}

// carried lists the secrets that the run's input and variables are trusted for. An agent's hold what a user or a model wrote.
func (d *Decision) carried() []string {
	if d.plan().IsAgent {
		return nil
	}
	return slices.Concat(d.run.Secrets, d.plan().Secrets)
}

// describesTasks reports whether a node's template gives the definitions of tasks to run, and not only their data.
func describesTasks(node *plan.Node, template *expr.Template) bool {
	if node.Kind == model.TypeSubWorkflow {
		return template == node.Extra
	}
	return node.Kind == model.TypeForkJoinDynamic &&
		model.Value(node.Task.DynamicForkTasksParam)+model.Value(node.Task.DynamicForkJoinTasksParam) != ""
}

// isShared reports whether the run works for another namespace. Only its inherited label tells that to a run further down.
func (d *Decision) isShared() bool {
	return d.run.Caller.Namespace != "" || d.run.Root != 0 && d.run.Labels[callerLabel] != ""
}

// exposedBy returns the secrets that a plan reveals to any task. An agent reveals its own only in headers, which hold no data.
func exposedBy(p *plan.Plan) []string {
	if p.IsAgent {
		return nil
	}
	return p.Secrets
}

// disarmed returns a payload without the expressions of the secrets that are named and not trusted.
func (d *Decision) disarmed(payload state.Payload, named, trusted []string) state.Payload {
	if len(named) == 0 || payload.Empty() {
		return payload
	}
	isNamed, isTrusted, data := expr.Granted(named), expr.Granted(trusted), d.Open(payload).Bytes()
	if disarmed := expr.Disarm(data, func(secret string) bool { return isNamed(secret) && !isTrusted(secret) }); !bytes.Equal(disarmed, data) {
		return state.Payload{Data: disarmed}
	}
	return payload
}

// disarmInput disarms a new input, but for the members that equal those of known, which a definition wrote.
func (d *Decision) disarmInput(named, trusted []string, known any) {
	sent := d.run.Input.Data
	d.run.Input = d.disarmed(d.run.Input, named, trusted)
	if bytes.Equal(d.run.Input.Data, sent) {
		return
	}
	input := d.payloads.object(d.run.Input)
	for key, value := range asObject(known).All() {
		if bytes.Equal(jsonv.Encode(value), jsonv.Encode(jsonv.Get(jsonv.Raw(sent), key))) {
			input.Set(key, value)
		}
	}
	d.run.Input = d.payloads.encode(input, "the workflow's input")
}

// disarmFirstInput spares a definition's defaults, which come back when a run is started with another's input.
func (d *Decision) disarmFirstInput(p *plan.Plan) {
	d.disarmInput(exposedBy(p), d.run.Secrets, jsonv.Raw(p.Def.InputTemplate))
}

// disarmCarriers readies the run's input and variables for a version that may name more secrets.
func (d *Decision) disarmCarriers(next *plan.Plan) {
	trusted := d.carried()
	d.run.Input, d.run.Variables = d.disarmed(d.run.Input, exposedBy(next), trusted), d.disarmed(d.run.Variables, exposedBy(next), trusted)
}
