package decider

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// A secret's expression stays in a payload until a task is handed out. One that an outsider wrote into data would be
// filled in too, so it is disarmed as it arrives: it becomes text that names no secret.

func disarmText(text string) string { return string(expr.DisarmSecrets([]byte(text))) }

// disarmJSON disarms every expression, for data that crosses between namespaces.
func disarmJSON(data []byte) []byte { return expr.DisarmSecrets(unescaped(data)) }

// unescaped undoes the escapes that could hide an expression.
func unescaped(data []byte) []byte {
	if !bytes.Contains(data, []byte(`\u00`)) {
		return data
	}
	value := jsontext.Value(bytes.Clone(data))
	if err := value.Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		abort("a payload cannot be read: %v", err)
	}
	return value
}

// disarmNamed returns the same bytes unless they name one of the secrets.
func disarmNamed(data []byte, isNamed func(secret string) bool) []byte {
	plain := unescaped(data)
	if disarmed := expr.DisarmNamed(plain, isNamed); len(disarmed) != len(plain) {
		return disarmed
	}
	return data
}

// isShared reports whether the run works for another namespace. Only its inherited label tells that to a run further down.
func (d *Decision) isShared() bool {
	return d.run.Caller.Namespace != "" || d.run.Root != 0 && d.run.Labels[callerLabel] != ""
}

// disarm is for what an outsider sends or answers. It leaves the secrets that the run would not reveal anyway.
func (d *Decision) disarm(data []byte) []byte {
	if d.isShared() || d.run.Skills.Total > 0 { // each skill has secrets of its own
		return disarmNamed(data, func(string) bool { return true })
	}
	if own := exposedBy(d.Plan(d.run.Plan)); len(own)+len(d.run.Secrets) > 0 {
		return disarmNamed(data, expr.Granted(slices.Concat(d.run.Secrets, own)))
	}
	return data
}

// exposedBy returns the secrets that a plan reveals to any task. An agent reveals its own only in headers, which hold no data.
func exposedBy(p *plan.Plan) []string {
	if p.IsAgent {
		return nil
	}
	return p.Secrets
}

// disarmIfShared is for what a worker or a script returns. Those may write an expression for a dynamic task, unless
// it could be another namespace's text, joined or decoded.
func (d *Decision) disarmIfShared(output []byte) []byte {
	if d.isShared() {
		return d.disarm(output)
	}
	return output
}

// disarmResult is for the output that an attempt is given from outside the server.
func (d *Decision) disarmResult(t *state.Task, output []byte) []byte {
	if d.node(t).Class == kind.Worker {
		return d.disarmIfShared(output)
	}
	return d.disarm(output)
}

// disarmInput leaves what the run's starter may have meant: the secrets that it inherits, and the defaults of
// its definition, which come back when a run is started with another's input.
func (d *Decision) disarmInput(p *plan.Plan) {
	if len(exposedBy(p)) == 0 {
		return
	}
	own, inherited := expr.Granted(p.Secrets), expr.Granted(d.run.Secrets)
	sent := d.run.Input.Data
	disarmed := disarmNamed(sent, func(secret string) bool { return own(secret) && !inherited(secret) })
	if bytes.Equal(disarmed, sent) {
		return
	}
	input := asObject(jsonv.Raw(disarmed))
	for key, value := range asObject(jsonv.Raw(p.Def.InputTemplate)).All() {
		if bytes.Equal(jsonv.Encode(value), jsonv.Encode(jsonv.Get(jsonv.Raw(sent), key))) {
			input.Set(key, value)
		}
	}
	d.run.Input = d.payloads.encode(input, "the workflow's input")
}
