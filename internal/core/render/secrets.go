package render

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// MentionsSecrets reports whether a stored input may hold secret expressions.
func MentionsSecrets(input []byte) bool { return bytes.Contains(input, []byte("${workflow.secrets.")) }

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
