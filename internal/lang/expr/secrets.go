package expr

import (
	"bytes"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// SecretNames lists, sorted and once each, the secrets that a template names. Where a nested
// expression completes a name, the entry is the fixed start and a star: ${workflow.secrets.db_${x}}
// gives "db_*". [Granted] understands both.
func SecretNames(v any) []string {
	var names []string
	eachExpression(v, nil, func(_ []byte, e *expression) {
		if e.lookup != nil {
			if e.lookup.origin == fromSecret && e.lookup.name != "" && !strings.Contains(e.lookup.name, "*") {
				names = append(names, e.lookup.name)
			}
			return
		}
		if start, ok := e.secretStart(); ok {
			if end := strings.IndexAny(start, ".["); end >= 0 {
				names = append(names, start[:end])
			} else {
				names = append(names, start+"*")
			}
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// secretStart returns the fixed start of the name, if the template itself says that a computed expression reads a secret.
func (e *expression) secretStart() (start string, readsSecret bool) {
	return strings.CutPrefix(strings.TrimLeft(e.computed[0].literal, blanks), secretPrefix)
}

// DestinationSecrets is SecretNames for the URL and the headers of a callback or an alert rule.
func DestinationSecrets(url string, headers map[string]string) []string {
	texts := []any{url}
	for _, value := range headers {
		texts = append(texts, value)
	}
	return SecretNames(texts)
}

// Granted turns the result of SecretNames into the test that Reveal takes.
func Granted(names []string) func(name string) bool {
	return func(name string) bool {
		return slices.ContainsFunc(names, func(granted string) bool {
			start, open := strings.CutSuffix(granted, "*")
			return name == granted || open && strings.HasPrefix(name, start)
		})
	}
}

// Reveal resolves the secret expressions that Expand left in v, if their names are granted. A
// missing secret is null, or "" inside a longer string. All other text stays as it is, and so do
// the expressions that remain once the bounds of one expansion are passed. v is not changed.
func Reveal(v any, granted func(name string) bool, secret func(name string) (string, bool)) any {
	// Asking once gives every use of a secret the same value, even while it is being replaced.
	type answer struct {
		value string
		found bool
	}
	answers := map[string]answer{}
	r := revealer{ev: newEvaluator(nil), granted: granted, secret: func(name string) (string, bool) {
		a, asked := answers[name]
		if !asked {
			a.value, a.found = secret(name)
			answers[name] = a
		}
		return a.value, a.found
	}}
	revealed, _ := r.value(v)
	return revealed
}

type revealer struct {
	ev      *evaluator
	granted func(name string) bool
	secret  func(name string) (string, bool)
}

// value copies only the lists and objects that hold a secret.
func (r *revealer) value(v any) (revealed any, changed bool) {
	if data, ok := jsonv.Encoded(v); ok && !bytes.Contains(data, []byte(SecretOpening)) {
		return v, false
	}
	switch opened := jsonv.OpenAll(v).(type) {
	case string:
		return r.text(opened)
	case []any:
		var list []any
		for i, item := range opened {
			if item, changed := r.value(item); changed {
				if list == nil {
					list = slices.Clone(opened)
				}
				list[i] = item
			}
		}
		if list != nil {
			return list, true
		}
	case *jsonv.Object:
		var object *jsonv.Object
		for key, member := range opened.All() {
			if member, changed := r.value(member); changed {
				if object == nil {
					object = opened.Clone()
				}
				object.Set(key, member)
			}
		}
		if object != nil {
			return object, true
		}
	}
	return v, false
}

// text does not parse s as a template: its escapes are already undone, and the values
// substituted around a secret may hold anything.
func (r *revealer) text(s string) (revealed any, changed bool) {
	var out []byte
	copied := 0
	for from := 0; r.ev.err == nil; {
		start := strings.Index(s[from:], SecretOpening)
		if start < 0 {
			break
		}
		start += from
		from = start + len(SecretOpening)
		// Stopping at the next opening keeps the search linear in the length of s.
		candidate, _, _ := strings.Cut(s[from:], SecretOpening)
		inside, _, closed := cutBraces(candidate)
		name := inside[:strings.IndexAny(inside+".", ".[")]
		if !closed || !r.granted(name) || !r.ev.spend(len(inside)) {
			continue
		}
		from += len(inside) + len("}")
		v, many := parseLookup(secretPrefix+inside).readNamed(r.ev, r.secret)
		// Rendering also counts a secret that stands alone against the bound on text.
		var rendered []byte
		if many {
			rendered = r.ev.appendText(nil, v, jsonStyle)
		} else if v != nil {
			rendered = r.ev.appendText(nil, v, javaStyle)
		}
		if r.ev.err != nil {
			break
		}
		if start == 0 && from == len(s) {
			return v, true
		}
		out = append(append(out, s[copied:start]...), rendered...)
		copied = from
	}
	if copied == 0 {
		return s, false
	}
	return string(out) + s[copied:], true
}
