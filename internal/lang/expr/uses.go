package expr

import (
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxPlaceBytes keeps many uses below one huge key from each holding a copy of it.
const maxPlaceBytes = 512

// Use is one expression in a value.
type Use struct {
	// At is the place of its string inside the value, such as headers.tags[0].
	At string
	// Expression is the text between ${ and }.
	Expression string
	// Root is the expression's text before its first dot.
	Root string
	// Names are the members that its path starts with, as far as they are written out.
	Names []string
	// UnknownFunction is true if its path calls one, and so never has a value.
	UnknownFunction bool
	// Err is set if it is not a valid JSONPath. One that holds another expression is not checked.
	Err error
}

// Uses lists the expressions in v, outer before inner. It leaves out one whose root is itself
// given by an expression, as nothing can be said of that before it runs.
func Uses(v any) []Use {
	var uses []Use
	eachExpression(v, nil, func(place []byte, e *expression) {
		root, _, _ := strings.Cut(strings.TrimSpace(e.source), ".")
		if e.computed != nil && strings.Contains(root, "${") {
			return
		}
		use := Use{At: spell(place), Expression: e.source, Root: root, Names: e.names()}
		if e.lookup != nil {
			use.Err, use.UnknownFunction = e.lookup.err, e.lookup.path != nil && e.lookup.path.broken
		}
		uses = append(uses, use)
	})
	return uses
}

func (e *expression) names() []string {
	l := e.lookup
	if l == nil {
		fixed, _, _ := strings.Cut(e.source, "${")
		l = parseLookup(fixed[:max(strings.LastIndexAny(fixed, ".["), 0)])
	}
	if l.origin != fromRoot || l.err != nil {
		return nil
	}
	return l.path.names
}

// Unclosed lists each ${ in v that no brace closes. Its Expression is the rest of the string.
func Unclosed(v any) []Use {
	var uses []Use
	eachString(v, nil, func(place []byte, s string) {
		for start := findOpening(s); start >= 0; start = findOpening(s) {
			_, rest, closed := cutBraces(s[start+len("${"):])
			if !closed {
				uses = append(uses, Use{At: spell(place), Expression: s[start+len("${"):]})
			}
			s = rest
		}
	})
	return uses
}

// WithStandIn returns s as it is expanded if each expression gives standIn, and whether it has any.
func WithStandIn(s, standIn string) (expanded string, varies bool) {
	var out strings.Builder
	for _, p := range parseText(s, 0) {
		if out.WriteString(p.literal); p.expression != nil {
			out.WriteString(standIn)
			varies = true
		}
	}
	return out.String(), varies
}

func spell(place []byte) string { return strings.ToValidUTF8(string(place), "") }

func eachExpression(v any, place []byte, visit func(place []byte, e *expression)) {
	eachString(v, place, func(place []byte, s string) {
		parseText(s, 0).each(func(e *expression) { visit(place, e) })
	})
}

func eachString(v any, place []byte, visit func(place []byte, s string)) {
	place = place[:min(len(place), maxPlaceBytes)]
	switch v := jsonv.OpenAll(v).(type) {
	case string:
		visit(place, v)
	case []any:
		for i, item := range v {
			eachString(item, append(strconv.AppendInt(append(place, '['), int64(i), 10), ']'), visit)
		}
	case *jsonv.Object:
		if len(place) > 0 {
			place = append(place, '.')
		}
		for key, member := range v.All() {
			eachString(member, append(place, key...), visit)
		}
	}
}

func (t text) each(visit func(*expression)) {
	for _, p := range t {
		if p.expression != nil {
			visit(p.expression)
			p.expression.computed.each(visit)
		}
	}
}
