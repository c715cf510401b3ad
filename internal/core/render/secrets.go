package render

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	stars = "***"
	// ellipsis is how jq marks a value that it has cut short.
	ellipsis = "..."
	// shortestTelling is the fewest bytes of a masked value, or of the start of any, that are hidden: less matches by chance.
	shortestTelling = 4
	// Looking for values that were cut short is bounded, in places and in bytes before each.
	maxCuts, maxCutBytes = 8, 4096
)

// Redact takes the revealed secrets, and the values of the input's masked fields, out of an error's text.
func (r *Revealed) Redact(text string) string {
	if text == "" {
		return ""
	}
	values := slices.Clone(r.values)
	if len(r.Masked) > 0 {
		eachMasked(r.Input, r.Masked, func(member any) {
			eachLeaf(member, func(value string) {
				if len(value) >= shortestTelling {
					values = appendSpellings(values, value)
				}
			})
		})
	}
	if len(values) == 0 {
		return text
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	values = slices.Compact(values)
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, stars)
	}
	replacer := strings.NewReplacer(pairs...)
	pieces := strings.SplitN(replacer.Replace(text), ellipsis, maxCuts)
	for i, piece := range pieces {
		pieces[i] = hideCutValue(piece, values)
	}
	return strings.Join(pieces, ellipsis)
}

// hideCutValue hides the end of a text if one of the values starts that way.
func hideCutValue(text string, values []string) string {
	longest := shortestTelling - 1
	for _, value := range values {
		for n := min(len(value), len(text), maxCutBytes); n > longest; n-- {
			if strings.HasSuffix(text, value[:n]) {
				longest = n
			}
		}
	}
	if longest < shortestTelling {
		return text
	}
	return text[:len(text)-longest] + stars
}

// appendSpellings adds the ways in which an error may quote a value.
func appendSpellings(values []string, value string) []string {
	if value == "" {
		return values
	}
	quoted := jsonv.AppendString(nil, value)
	return append(values, slices.Compact([]string{value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1 : len(quoted)-1])})...)
}

// eachLeaf visits the texts and numbers in a value.
func eachLeaf(value any, visit func(string)) {
	switch value := jsonv.OpenAll(value).(type) {
	case string:
		visit(value)
	case jsonv.Number:
		visit(string(value))
	case []any:
		for _, item := range value {
			eachLeaf(item, visit)
		}
	case *jsonv.Object:
		for _, member := range value.All() {
			eachLeaf(member, visit)
		}
	}
}

// eachMasked visits the outermost members with the keys, at any depth.
func eachMasked(value any, keys []string, visit func(member any)) {
	switch value := jsonv.OpenAll(value).(type) {
	case []any:
		for _, item := range value {
			eachMasked(item, keys, visit)
		}
	case *jsonv.Object:
		for key, member := range value.All() {
			if slices.Contains(keys, key) {
				visit(member)
			} else {
				eachMasked(member, keys, visit)
			}
		}
	}
}

// KeysIn returns those of the keys that a value holds, at any depth.
func KeysIn(value any, keys []string) []string {
	opened := jsonv.OpenAll(value)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		found := false
		eachMasked(opened, []string{key}, func(any) { found = true })
		return !found
	})
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// MaskViolation rewrites a schema's complaint, such as "at '/pin': maximum: got 11, want 10", if it is about a masked field.
func MaskViolation(violation string, keys []string) string {
	place, complaint, found := strings.Cut(violation, "': ")
	if !found || !strings.HasPrefix(place, "at '/") {
		return violation
	}
	segments := strings.Split(place, "/")
	at := slices.IndexFunc(segments, func(segment string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return pointerEscapes.Replace(key) == segment })
	})
	// These two quote only the schema.
	harmless := strings.HasPrefix(complaint, "missing propert") || strings.HasPrefix(complaint, "got ")
	if at < 0 || harmless && at == len(segments)-1 {
		return violation
	}
	return strings.Join(segments[:at+1], "/") + "': the masked value does not fit"
}

// MentionsSecrets reports whether a stored input may hold secret expressions.
func MentionsSecrets(input []byte) bool { return bytes.Contains(input, []byte(expr.SecretOpening)) }

// Revealed is an input with its secrets filled in.
type Revealed struct {
	Input any
	// Masked are the keys whose values Redact hides too.
	Masked []string
	values []string
}

// RevealMembers is Reveal for an object whose members have grants of their own.
func RevealMembers(input any, grants func(key string) []string, secret func(name string) (string, bool)) *Revealed {
	members, _ := jsonv.AsObject(input)
	revealed := members.Clone()
	r := &Revealed{Input: revealed}
	for key, value := range members.All() {
		member := Reveal(value, grants(key), secret)
		revealed.Set(key, member.Input)
		r.values = append(r.values, member.values...)
	}
	return r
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
