package render

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/expr"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/state"
)

// MentionsSecrets reports whether a stored input may hold secret expressions.
func MentionsSecrets(input []byte) bool { return bytes.Contains(input, []byte("${workflow.secrets.")) }

// Grants lists the secrets that a run may reveal to a task: those that definitions name.
// An expression that arrives as data, in a run's input or a worker's output, stays text.
func Grants(run *state.Run, runPlan *plan.Plan, node *plan.Node) []string {
	return slices.Concat(run.Secrets, runPlan.Secrets, expr.SecretNames(jsonv.Raw(node.Def.InputTemplate)))
}

// Revealed is an input with its secrets filled in.
type Revealed struct {
	Input  any
	values []string
}

// Reveal fills in the granted secrets.
func Reveal(input any, grants []string, secret func(name string) (string, bool)) *Revealed {
	r := new(Revealed)
	r.Input = expr.Reveal(input, expr.Granted(grants), func(name string) (string, bool) {
		value, found := secret(name)
		r.remember(value)
		if parts, err := jsonv.Decode([]byte(value)); err == nil {
			r.remember(parts)
		}
		return value, found
	})
	return r
}

func (r *Revealed) remember(value any) {
	switch value := value.(type) {
	case string:
		if value != "" {
			quoted := jsonv.AppendString(nil, value)
			r.values = append(r.values, value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1:len(quoted)-1]))
		}
	case jsonv.Number:
		r.remember(string(value))
	case []any:
		for _, item := range value {
			r.remember(item)
		}
	case *jsonv.Object:
		for _, member := range value.All() {
			r.remember(member)
		}
	}
}

// Redact takes the revealed values out of an error's text.
func (r *Revealed) Redact(text string) string {
	slices.SortFunc(r.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, value := range r.values {
		text = strings.ReplaceAll(text, value, "***")
	}
	return text
}
