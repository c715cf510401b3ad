package decider

import (
	"cmp"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// expressions evaluates templates, scripts and schemas against the run.
type expressions struct {
	d *Decision
	// resolving is the attempt that a withheld variable fails. Without one, such a variable aborts the step.
	resolving *state.Task
}

// inputOf resolves an attempt's input. If that uses a variable which the namespace is not granted, opening the attempt fails it.
// An operator has no failure of its own, so there the step aborts.
func (e *expressions) inputOf(t *state.Task, node *plan.Node) *jsonv.Object {
	if node.Class != kind.Operator || node.Kind == model.TypeDynamic {
		e.resolving, t.Withheld = t, ""
		defer func() { e.resolving = nil }()
	}
	return operatorOf(node).input(e.d, t, node)
}

// expand evaluates a template against the run, as seen from an attempt or, if that is nil, from outside all.
// Its result is good only until the run changes.
func (e *expressions) expand(template *expr.Template, from *state.Task, taskID, what string) any {
	return e.expandAt(&root{d: e.d, from: cmp.Or(from, &atTop), assembler: graph.NewAssembler(e.d)}, template, taskID, what)
}

// expandAgain evaluates the result of an attempt's template as a template of its own, which gains no secret by that.
func (e *expressions) expandAgain(result any, from *state.Task, what string) any {
	return e.expandAt(&root{d: e.d, from: from, assembler: graph.NewAssembler(e.d), ofData: true}, expr.Compile(result), from.ID(), what)
}

func (e *expressions) expandAt(r *root, template *expr.Template, taskID, what string) any {
	value, err := template.Expand(&expr.Env{
		Root: r, TaskID: taskID, Disarmed: r.disarmedFor(template), FromData: r.ofData || r.from.OwnParams && template != e.d.node(r.from).Defaults,
		Stored: e.storedEnv, Process: e.serverVariable, MaxBytes: MaxPayloadBytes, Effort: &e.d.budget.effort,
	})
	if err != nil {
		abort("the expressions of %s cannot be evaluated: %v", what, err)
	}
	return value
}

func (e *expressions) storedEnv(name string) (string, bool) { return e.found(e.d.world.Env(name)) }

func (e *expressions) serverVariable(name string) (string, bool) {
	return e.found(e.d.world.ServerVariable(name))
}

func (e *expressions) found(value string, ok bool, err error) (string, bool) {
	if !errors.Is(err, fault.ErrInvalid) {
		return must(value, err), ok
	}
	if e.resolving == nil {
		abort("%v", err)
	}
	e.resolving.Withheld = cmp.Or(e.resolving.Withheld, err.Error())
	return "", false
}

// checkSecrets keeps a task from going out with a null in place of a secret that the namespace is not granted.
func (e *expressions) checkSecrets(t *state.Task, node *plan.Node) {
	if t.OwnParams && render.MentionsSecrets(e.d.Open(t.Params).Bytes()) {
		revealed := expr.Granted(graph.Grants(e.d, &e.d.run, t))
		for _, name := range expr.SecretNames(e.d.Open(t.Params)) {
			if revealed(name) {
				e.found("", false, e.d.world.CheckSecret(name))
			}
		}
	}
	if node.Class == kind.Worker {
		e.checkRuntimeMetadata(node.Def.RuntimeMetadata)
	}
	for _, name := range node.Plan.Secrets {
		err := e.d.world.CheckSecret(name)
		if err != nil && slices.Contains(expr.SecretNames(jsonv.Raw(node.JSON())), name) {
			e.found("", false, err)
		}
	}
}

// reveal fills in the secrets of an attempt's input, and notes one whose grant has been withdrawn since.
func (e *expressions) reveal(t *state.Task) *render.Revealed {
	e.resolving = t
	defer func() { e.resolving = nil }()
	return render.Reveal(e.d.Open(t.Input), graph.Grants(e.d, &e.d.run, t), func(name string) (string, bool) {
		e.found("", false, e.d.world.CheckSecret(name))
		return e.found(e.d.world.Secret(name))
	})
}

// WithheldError keeps a claimed attempt from going out with a null, because a grant was withdrawn while it was queued.
type WithheldError struct{ Refusal error }

func (e *WithheldError) Error() string { return e.Refusal.Error() }

// Failure returns the command that ends the attempt. An earlier claim of it may have had its effect.
func (e *WithheldError) Failure(claim *state.Task) *Called {
	return &Called{Claim: claim, Failed: true, Terminal: true, InDoubt: claim.StartTime != claim.UpdateTime, Reason: e.Error(), KeepOutput: true}
}

// checkRuntimeMetadata is checkSecrets for names that are looked up as secrets, and then as environment values.
func (e *expressions) checkRuntimeMetadata(names []string) {
	for _, name := range names {
		e.found("", false, e.d.world.CheckSecret(name))
		if _, _, err := e.d.world.Env(name); err != nil {
			if _, isSecret := e.found(e.d.world.Secret(name)); !isSecret {
				e.found("", false, err)
			}
		}
	}
}

// parameters evaluates a task's inputParameters, filled up from its definition's inputTemplate.
func (e *expressions) parameters(t *state.Task, node *plan.Node) *jsonv.Object {
	if isQueued(node) || node.Class == kind.System {
		e.checkSecrets(t, node)
	}
	params := node.Params
	switch {
	case t.OwnParams:
		params = expr.Compile(e.d.Open(t.Params))
	case t.Forked():
		params = nil
	}
	var taskID string
	if !node.Is(kind.NoTaskID) {
		taskID = t.ID()
	}
	var input *jsonv.Object
	if params == nil {
		input = e.d.payloads.object(t.Input) // a child's parameters held no expression
	} else {
		input = e.expand(params, t, taskID, "task "+t.Ref).(*jsonv.Object)
	}
	if takesTemplate := isQueued(node) || node.Is(kind.Templated); node.Defaults == nil || !takesTemplate {
		return input
	}
	evaluated := e.expand(node.Defaults, t, taskID, "the inputTemplate of task "+t.Ref)
	for key, raw := range asObject(jsonv.Raw(node.Def.InputTemplate)).All() {
		value, given := input.Get(key)
		if !given {
			value = jsonv.Get(evaluated, key)
		}
		if jsonv.IsNull(value) {
			value = raw
		}
		input.Set(key, value)
	}
	return input
}

// fillAbsent gives the absent and null keys of an input their defaults.
func fillAbsent(input *jsonv.Object, defaults model.Object) *jsonv.Object {
	for key, value := range asObject(jsonv.Raw(defaults)).All() {
		if jsonv.IsNull(jsonv.Get(input, key)) {
			input.Set(key, value)
		}
	}
	return input
}
