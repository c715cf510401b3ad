package render

import (
	"bytes"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// MentionsSecrets reports whether a stored input may hold secret expressions.
func MentionsSecrets(input []byte) bool { return bytes.Contains(input, []byte("${workflow.secrets.")) }

// Grants lists the secrets that a run may reveal to a task: those that definitions, or its skill, name.
// An expression that arrives as data, in a run's input or a worker's output, stays text.
func Grants(source Source, run *state.Run, t *state.Task) []string {
	template := jsonv.Raw(NodeOf(source, t).Def.InputTemplate)
	return slices.Concat(run.Secrets, source.Plan(run.Plan).Secrets, SkillSecrets(source, t), expr.SecretNames(template))
}

// Revealed is an input with its secrets filled in.
type Revealed struct {
	Input any
	// Masked are the keys whose values Redact hides too.
	Masked []string
	values []string
}

// Reveal fills in the granted secrets.
func Reveal(input any, grants []string, secret func(name string) (string, bool)) *Revealed {
	r := new(Revealed)
	remember := func(value string) { r.values = appendSpellings(r.values, value) }
	r.Input = expr.Reveal(input, expr.Granted(grants), func(name string) (string, bool) {
		value, found := secret(name)
		remember(value)
		if parts, err := jsonv.Decode([]byte(value)); err == nil {
			eachLeaf(parts, remember)
		}
		return value, found
	})
	return r
}
